"""Feeders that step or drift out of tolerance, and when the alarm came."""

import numpy as np

from scenarios.melt.scorers.history import ARRIVED, first_after, read_history
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import exactly, shown
from scenarios.scoring import Findings, Recorded, Table

MOST_LISTED = 40
FEEDER_NOISE_PCT = 0.3
"""A step has not arrived before it stands out from the feeders' own wander."""


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    history, scans_to_alarm, off_at_alarm_pct, rows = read_history(recorded), [], [], []
    for index, step in enumerate(history.steps):
        if step.data.get("fault") != "feeder":
            continue
        by_pct, rate_pct_h, end_s = step.data["by_pct"], step.data["rate_pct_h"], history.end_s(index)
        cell = history.cell_rows(step.time_s, end_s)
        times_s, off_pct = history.cell_s[cell], np.abs(history.cell_pct[cell] - history.cell_pct[cell][:1])
        if not (off_pct > settings.tolerance_pct).any():
            continue
        alarm_s = first_after(history.events_s("blend_change"), step.time_s, end_s)
        off_then_pct = np.interp(alarm_s, times_s, off_pct) if alarm_s < np.inf else np.inf
        if rate_pct_h:
            off_at_alarm_pct.append(off_then_pct)
            rows.append([f"{step.time_s:.0f}", f"drift of {rate_pct_h:+.1f} an hour", "", shown(off_then_pct)])
        else:
            arrival_s = times_s[np.argmax(off_pct >= max(ARRIVED * abs(by_pct), FEEDER_NOISE_PCT))]
            scans_to_alarm.append(np.ceil((alarm_s - arrival_s) / settings.scan_s))
            rows.append(
                [f"{step.time_s:.0f}", f"step of {by_pct:+.1f}", shown(scans_to_alarm[-1]), shown(off_then_pct)]
            )
    metrics = {
        "steps.scans_to_alarm": exactly(max(scans_to_alarm, default=0), len(scans_to_alarm)),
        "drifts.off_at_alarm_wt_pct": exactly(max(off_at_alarm_pct, default=0), len(off_at_alarm_pct)),
    }
    columns = ["Time (s)", "Fault (wt %)", "Scans to the alarm", "Off by then (wt %)"]
    caption = f"{len(rows)} took the blend in the cell out of tolerance. Scans count from the front of a step."
    return Findings(
        metrics, [Table("Feeder faults", caption, ["drifts.off_at_alarm_wt_pct"], columns, rows[:MOST_LISTED])]
    )
