"""The paper's experiment: every model, fitted to the calibration, on the last scans of each blend that was fed."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from algorithms.melt.estimation import BySensor, Calibration, Estimator
from algorithms.melt.paper import PaperModel
from algorithms.melt.tracking import Tracker
from instruments.readings import Bools, Floats, Ints
from scenarios.melt.metrics import REGRESSORS, SOURCES
from scenarios.melt.recorded import judged_scans
from scenarios.melt.scorers.history import read_history
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Progress, Record
from scenarios.scoring import Recorded

SCANS_OF_A_BLEND = 50
LEAD_IN_SCANS = 70
"""Before those, and not scored. A method that follows the blend has seen them, as it would in a run."""


def run_experiment(
    calibration: Calibration,
    others: Mapping[str, Estimator],
    seed: int,
    settings: MeltSettings,
    recorded: Recorded,
    record: Record,
    progress: Progress,
) -> None:
    scans, is_scored, spectra = _prediction_scans(recorded, settings)
    if not is_scored.any():
        return
    sources = SOURCES if len(calibration.axes) > 1 else [*calibration.axes, "mid"]
    models: dict[str, Estimator] = {
        f"paper.{source}.{name}": PaperModel(source, name, seed) for source in sources for name in REGRESSORS
    }
    for done, (key, model) in enumerate((models := models | dict(others)).items()):
        progress("fitting the paper's models", done / len(models))
        estimates = model.fit(calibration).estimate(spectra)
        size = int(model.network_.size) if isinstance(model, PaperModel) else None
        rmsec_pct = np.sqrt(np.mean((model.predict(calibration.spectra) - calibration.share_pct) ** 2))
        trial = {"scans": scans[is_scored], "size": size, "rmsec_pct": rmsec_pct}
        tracker = Tracker()
        tracked_pct: Floats = np.array([tracker.add(estimates, row).share_pct for row in range(len(scans))])
        found = {key: tracked_pct}
        found |= {f"{key}.single": estimates.share_pct} if estimates.opinions else {}
        found |= {f"{key}.{sensor}": opinion.share_pct for sensor, opinion in estimates.opinions.items()}
        for name, share_pct in found.items():
            record("trial", {"model": name, "share_pct": share_pct[is_scored], **trial})


def _prediction_scans(recorded: Recorded, settings: MeltSettings) -> tuple[Ints, Bools, BySensor]:
    """The numbers of the decisions that are wanted, which are scored, and their spectra from the raw readings."""
    history = read_history(recorded)
    wanted, scored = set[int](), list[int]()
    for index, step in enumerate(history.steps):
        last = np.flatnonzero(history.period == index + 1)[-SCANS_OF_A_BLEND - LEAD_IN_SCANS :]
        wanted.update(last.tolist())
        scored.extend(last[history.decided_s[last] >= step.time_s + settings.settle_s][-SCANS_OF_A_BLEND:])
    scans, rows = [], defaultdict(list)
    for number, ((_, _, data), last_scan) in enumerate(judged_scans(recorded, settings)):
        if number in wanted and not (data["circumstances"]["void"] or data["faults"]):
            scans.append(number)
            for sensor, spectrum in last_scan.scan({}).spectra.items():
                rows[sensor].append(spectrum[0])
    return (
        np.array(scans, int),
        np.isin(scans, scored),
        {sensor: np.array(spectra, np.float32) for sensor, spectra in rows.items()},
    )
