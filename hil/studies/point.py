"""Running one job. Its recording is scored and then thrown away."""

import tempfile
import threading
import time
from functools import cache
from pathlib import Path

from algorithms.cache import file_sha256
from algorithms.memory import release_memory
from hil.caching import require_cache
from hil.evaluation import evaluate
from hil.interruption import Interruption
from hil.recording.writer import model_name
from hil.results import EXIT_BAD_INPUT
from hil.runner import Audience, record_run
from hil.studies.job import Job, Row
from instruments.errors import InputError

RETRAINED, AS_CALIBRATED, STORED = "retrained", "as calibrated", "stored"

_one_at_a_time = threading.Lock()
"""A Dask worker may have many threads, but the emulated USB bus is the whole process's."""


def run_job(job: Job) -> Row:
    try:
        with _one_at_a_time, tempfile.TemporaryDirectory(prefix="polytwin-") as scratch:
            return _row(job, Path(scratch))
    except InputError as error:
        return Row("error", str(error))
    except (Exception, SystemExit) as error:
        return Row("error", f"it crashed: {error!r}")
    finally:
        release_memory()


def _row(job: Job, scratch: Path) -> Row:
    started_s = time.perf_counter()
    require_cache()
    for name, sha256 in job.inputs.items():
        if not (path := Path(name)).is_file() or _sha256(path, path.stat().st_mtime_ns) != sha256:
            raise InputError(f"{name}: where this run was made, the file is missing or has changed")
    models = {key: scratch / key for key in job.models}
    for key, path in models.items():
        path.write_bytes(job.models[key])
    scenario, recording = job.loaded(models), scratch / "run.mcap"
    record_run(scenario, recording, Audience(lambda activity, fraction: None, Interruption()))
    result, plans = evaluate(recording), [fit.plan for fit in scenario.fits]
    taught = {
        f"{'stations.' * bool(plan.prefix)}{plan.prefix}model": scratch / model_name(plan.prefix, plan.station.name)
        for plan in plans
        if not plan.model
    }
    is_taught = all(path.exists() for path in taught.values())
    return Row(
        result.verdict,
        result.reason,
        is_taught if job.returns_models else result.exit_status != EXIT_BAD_INPUT,
        AS_CALIBRATED if models else RETRAINED if taught else STORED,
        "; ".join(dict.fromkeys(fit.data_source for fit in scenario.fits)),
        {outcome.check.title: outcome.status for outcome in result.outcomes},
        {name: [float(each.value), float(each.low), float(each.high)] for name, each in result.metrics.items()},
        time.perf_counter() - started_s,
        {key: path.read_bytes() for key, path in taught.items() if job.returns_models and is_taught},
    )


@cache
def _sha256(path: Path, modified_ns: int) -> str:
    return file_sha256(path)
