"""Windows that foul: how wrong the estimates were before a flag said so."""

import numpy as np

from scenarios.melt.scorers.history import first_after, read_history
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import exactly, rate
from scenarios.scoring import Findings, Plot, Recorded, Series

LAST_SCANS = 10


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    history, is_flagged, errors_pct, at_end_pct = read_history(recorded), [], [], []
    fused_pct, sensors = history.share_pct - history.truth_pct, set[str]()
    for index, step in enumerate(history.steps):
        if step.data.get("fault") != "window_fouling":
            continue
        mends_s = np.array([later.time_s for later in history.steps[index:] if later.data.get("fault") == "mended"])
        end_s = first_after(mends_s, step.time_s, np.inf)
        is_foul = (history.decided_s > step.time_s) & (history.decided_s < end_s)
        sensors.add(sensor := step.data["device"])
        is_flagged.append(first_after(history.events_s("outside_calibration"), step.time_s, end_s) < np.inf)
        errors_pct.append(np.abs(fused_pct[is_foul & ~history.is_flagged]).max(initial=0))
        alone_pct = (history.column("by_sensor_pct", sensor) - history.truth_pct)[is_foul]
        if len(last_pct := alone_pct[np.isfinite(alone_pct)][-LAST_SCANS:]):
            at_end_pct.append(abs(float(last_pct.mean())))
    if not (is_flagged and history.decisions):
        return Findings()
    metrics = {
        "fouling.flagged": rate(is_flagged),
        "fouling.unflagged_error_wt_pct": exactly(max(errors_pct), len(errors_pct)),
        "fouling.sensor_error_wt_pct": exactly(min(at_end_pct, default=0), len(at_end_pct)),
    }
    minutes = history.decided_s / 60
    alone = [
        Series(f"{name} alone", minutes, history.column("by_sensor_pct", name) - history.truth_pct, colour=7)
        for name in sorted(sensors)
    ]
    errors = [
        *alone,
        Series("estimate", minutes, np.where(history.is_flagged, np.nan, fused_pct), colour=0),
        Series("estimate, flagged", minutes, np.where(history.is_flagged, fused_pct, np.nan), colour=1),
    ]
    misfits = [Series(name, minutes, history.column("misfit", name)) for name in settings.ranges]
    misfits.append(Series("threshold", minutes[[0, -1]], [1, 1], "dashed", 6))
    caption = "Once its misfit is over the threshold, a sensor is left out and each estimate says so."
    return Findings(
        metrics,
        [
            Plot(
                "Errors as a window fouls", "", ["fouling.unflagged_error_wt_pct"], "Time (min)", "Error (wt %)", errors
            ),
            Plot("Misfit", caption, ["fouling.flagged"], "Time (min)", "Misfit (threshold = 1)", misfits, True),
        ],
    )
