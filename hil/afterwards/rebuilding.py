"""Reports from recordings."""

import logging
from contextlib import suppress
from pathlib import Path

from hil.afterwards import WINDOW_S
from hil.afterwards.lab import Lab
from hil.evaluation import evaluate
from hil.folders import RECORDING, recordings_of
from hil.reports import outputs
from hil.results import EXIT_FAILED, RunResult, ScenarioResult

BEFORE_HEADER_BYTES = 100
"""A recording this short was killed as it was opened."""


def report(
    run: str | Path, *, truth: str | Path | None = None, delay_s: float | None = None, window_s: float = WINDOW_S
) -> RunResult:
    """Write a run's reports again, in the folder that is named or that holds the recording, which is only read."""
    paths, lab = recordings_of(run), None if truth is None else Lab(truth, delay_s, window_s)
    folder = Path(run) if Path(run).is_dir() else Path(run).parent
    results = [
        evaluate(path, lab.score if lab else None)
        if path.stat().st_size > BEFORE_HEADER_BYTES or path.parent == folder
        else _never_begun(path.parent)
        for path in paths
    ]
    for left_over in lab.left_over() if lab else ():
        logging.getLogger("polytwin").warning("%s", left_over)
    if not (folder / RECORDING).exists() and Path(run).is_dir():
        with suppress(OSError):
            results += [
                _never_begun(each) for each in sorted(folder.iterdir()) if each.is_dir() and not any(each.iterdir())
            ]
    outputs.write_outputs(result := RunResult(folder, results))
    return result


def _never_begun(folder: Path) -> ScenarioResult:
    return ScenarioResult(folder.name, "skipped", "not run", EXIT_FAILED)
