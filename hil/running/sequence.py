"""Scenarios one after another into one folder, with reports however they end."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hil.caching import require_cache
from hil.evaluation import evaluate
from hil.folders import RECORDING, new_run_folder
from hil.interruption import Interruption
from hil.loading import NotOnBench, Scenario
from hil.reports import outputs
from hil.reports.live import LiveView
from hil.results import EXIT_FAILED, EXIT_INSTRUMENT, RunResult, ScenarioResult
from hil.runner import record_run
from hil.running.audience import Audience
from instruments.errors import InputError, RecorderError
from instruments.manual import Prompt
from scenarios.checks import Outcome
from scenarios.procedure import Progress

RESERVED_BYTES = 8 * 2**20
"""Held during a run and freed for its reports, so that they can be written when the disk is full."""


def run_in_turn(
    scenarios: Sequence[Scenario | NotOnBench],
    out: str | Path | None,
    operator: Prompt | None,
    live: bool,
    progress: Progress,
    on_result: Callable[[ScenarioResult], None],
) -> RunResult:
    require_cache()
    folder = new_run_folder(out, [scenario.name for scenario in scenarios], outputs.OUTPUTS)
    interruption, results = Interruption(), list[ScenarioResult]()
    has_devices = any(each.bench.is_real_time for each in scenarios if isinstance(each, Scenario))
    with interruption.caught(has_devices), ExitStack() as shown:
        audience = Audience(progress, interruption, operator)
        if live:
            view = shown.enter_context(LiveView())
            audience = Audience(view.progress, interruption, operator, view.watching, view.paused)
        try:
            with _reserve(folder):
                for scenario in scenarios:
                    results.append(_run_one(scenario, folder, audience, results))
                    with audience.pause(False):
                        on_result(results[-1])
        except BaseException:
            with suppress(Exception):
                outputs.write_outputs(RunResult(folder, results + _as_recorded(scenarios[len(results) :], folder)))
            raise
        audience.progress("writing the report", 0)
        outputs.write_outputs(result := RunResult(folder, results, interruption.signal_number))
    return result


@contextmanager
def _reserve(folder: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            file = held.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
            file.write(bytes(RESERVED_BYTES))
        except OSError as error:
            raise RecorderError(f"{folder}: cannot record: {error.strerror}") from error
        yield


def _not_run(scenario: Scenario | NotOnBench, reason: str) -> ScenarioResult:
    outcomes = [Outcome(check, "skipped", "the run did not finish") for check in getattr(scenario, "checks", ())]
    return ScenarioResult(scenario.name, "skipped", f"not run: {reason}", EXIT_FAILED, outcomes=outcomes)


def _as_recorded(scenarios: Sequence[Scenario | NotOnBench], folder: Path) -> list[ScenarioResult]:
    paths = {scenario.name: folder / scenario.name / RECORDING for scenario in scenarios}
    return [
        evaluate(paths[each.name]) if paths[each.name].exists() else _not_run(each, "the run crashed")
        for each in scenarios
    ]


def _run_one(
    scenario: Scenario | NotOnBench, folder: Path, audience: Audience, earlier: Sequence[ScenarioResult]
) -> ScenarioResult:
    if isinstance(scenario, NotOnBench):
        return _not_run(scenario, str(scenario))
    if audience.interruption.signal_number or any(each.verdict == "aborted" for each in earlier):
        return _not_run(scenario, "an earlier scenario was stopped")
    if scenario.bench.is_real_time and any(each.exit_status == EXIT_INSTRUMENT for each in earlier):
        return _not_run(scenario, "the rig failed in an earlier scenario")
    path = folder / scenario.name / RECORDING
    try:
        record_run(scenario, path, audience)
    except RecorderError as error:
        logging.getLogger("polytwin").error("%s", error)
        so_far = _not_run(scenario, "")
        with suppress(InputError):
            so_far = evaluate(path)
        return replace(so_far, verdict="error", reason=str(error), exit_status=EXIT_INSTRUMENT)
    audience.progress(f"{scenario.name}: scoring", 0)
    return evaluate(path)
