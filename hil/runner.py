"""Running one scenario into a recording."""

import time
from contextlib import closing
from pathlib import Path

from hil.interruption import Aborted
from hil.loading import Scenario
from hil.recording.header import header_of
from hil.running.audience import Audience as Audience
from hil.running.scenario import Run
from instruments.errors import InputError, InstrumentError, RecorderError


def record_run(scenario: Scenario, path: Path, audience: Audience) -> None:
    """How the run ended goes to the recording. Only a failure to record, or a bug, is raised."""
    started_s, run = time.perf_counter(), _new_run(scenario, path, audience)
    ending, cause = "finished", ""
    try:
        run.recorder.write("run/header", header_of(scenario))
        run.carry_out()
        audience.interruption.check()
    except Aborted as error:
        ending, cause = "aborted", str(error)
    except InputError as error:
        ending, cause = "bad input", str(error)
    except InstrumentError as error:
        ending, cause = "instrument failed", str(error)
    except BaseException as error:
        ending, cause = "crashed", str(error) if isinstance(error, RecorderError) else repr(error)
        raise
    finally:
        end = {"ending": ending, "cause": cause, "unsafe": run.unsafe, "at_s": run.ended_at_s}
        times = {"simulated_s": run.timebase.clock.now_s() + run.repeated_s, "wall_s": time.perf_counter() - started_s}
        try:
            with closing(run.recorder):
                run.recorder.write("run/ended", end | times)
        except RecorderError as error:
            raise RecorderError("; ".join([str(error), *run.unsafe])) from error


def _new_run(scenario: Scenario, path: Path, audience: Audience) -> Run:
    if not scenario.line:
        return Run(scenario, path, audience)
    from hil.running.line import LineRun  # it imports three stations' twins

    return LineRun(scenario, path, audience)
