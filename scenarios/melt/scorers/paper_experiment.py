"""The paper's experiment: every model, fitted to the calibration, on the last scans of each blend that was fed."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from algorithms.melt.estimation import BySensor, Calibration, Estimator
from algorithms.melt.paper import PaperModel
from algorithms.melt.smoothing import Smoother
from instruments.readings import Ints, RawSpectrum
from scenarios.melt.correction import corrected
from scenarios.melt.metrics import REGRESSORS, SOURCES
from scenarios.melt.scorers.history import history_of
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Progress, Record
from scenarios.references import Reference
from scenarios.scoring import Recorded

SCANS_OF_A_BLEND = 50


def run_experiment(
    calibration: Calibration,
    others: Mapping[str, Estimator],
    seed: int,
    settings: MeltSettings,
    recorded: Recorded,
    record: Record,
    progress: Progress,
) -> None:
    scans, spectra = _prediction_scans(recorded, settings)
    if not len(scans):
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
        trial = {"scans": scans, "size": size, "rmsec_pct": rmsec_pct}
        smoother, columns = Smoother(), (estimates.share_pct, estimates.half_width_pct, estimates.noise_pct)
        smoothed_pct = np.array([smoother.add(*scan)[0] for scan in zip(*columns, strict=True)])
        record("trial", {"model": key, "share_pct": smoothed_pct, **trial})
        if estimates.opinions:
            record("trial", {"model": f"{key}.single", "share_pct": estimates.share_pct, **trial})
        for sensor, opinion in estimates.opinions.items():
            record("trial", {"model": f"{key}.{sensor}", "share_pct": opinion.share_pct, **trial})


def _prediction_scans(recorded: Recorded, settings: MeltSettings) -> tuple[Ints, BySensor]:
    """The numbers of the decisions whose scans are tested, and their spectra, rebuilt from the raw readings."""
    history = history_of(recorded)
    wanted = set[int]()
    for index, step in enumerate(history.steps):
        has_settled = (history.period == index + 1) & (history.decided_s >= step.time_s + settings.settle_s)
        wanted |= set(np.flatnonzero(has_settled)[-SCANS_OF_A_BLEND:].tolist())
    stored = next(recorded.messages("references")).data
    references = {sensor: Reference(**fields) for sensor, fields in stored.items()}

    scans, rows, readings, number = [], defaultdict(list), defaultdict[str, list[RawSpectrum]](list), 0
    for topic, time_s, data in recorded.messages("decision", *(f"{sensor}/read" for sensor in references)):
        if topic == "decision":
            if number in wanted and not data["void"] and len(set(map(len, readings.values()))) == 1:
                spectra = {sensor: corrected(sensor, references[sensor], parts) for sensor, parts in readings.items()}
                if len(spectra) == len(references) and not any(fault for _, fault in spectra.values()):
                    scans.append(number)
                    for sensor, (spectrum, _) in spectra.items():
                        rows[sensor].append(spectrum)
            number, readings = number + 1, defaultdict(list)
        elif time_s > 0 and number in wanted:
            readings[topic.removesuffix("/read")].append(RawSpectrum(**data["result"]))
    return np.array(scans, int), {sensor: np.array(spectra, np.float32) for sensor, spectra in rows.items()}
