"""How near the estimates were to the blend in the cell, and how often an alarm was false."""

from collections import Counter

import numpy as np

from instruments.melt.layout import FRESH_GRADE_MARK
from instruments.readings import Bools, Floats
from scenarios.melt.scorers.history import History, read_history
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import exactly, median, rate, root_mean_square
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table

STEADY_AFTER = 2
"""Times `settle_s`."""
MOST_LISTED = 20


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    history = read_history(recorded)
    if not history.decisions:
        return Findings()
    errors, half_width = history.share_pct - history.truth_pct, history.column("half_width_pct")
    is_given, has_interval = np.isfinite(errors), np.isfinite(errors + half_width)
    is_clean, period = is_given & ~history.is_flagged, history.period
    widths = np.split(half_width[has_interval], np.flatnonzero(np.diff(period[has_interval])) + 1)
    is_steady = _is_steady(history, settings)
    alarms = history.scans_of("blend_change", "grade_change")
    metrics = {
        "rmsep_wt_pct": root_mean_square(errors[is_given], period[is_given]),
        "worst_error_wt_pct": exactly(np.abs(errors[is_clean]).max(initial=0), len(set(period[is_clean]))),
        "coverage": rate(np.abs(errors[has_interval]) <= half_width[has_interval], period[has_interval]),
        "half_width_wt_pct": median([np.median(each) for each in widths if len(each)]),
        "flagged": rate(history.is_flagged, period),
        "steady_h": exactly(history.column("scan_s")[is_steady].sum() / 3600, 1),
        "false_alarms": exactly(is_steady[alarms].sum(), int(is_steady.any())),
    }
    figures: list[Figure] = [_blend_plot(history), _error_plot(history, errors, half_width)]
    if trips := [[f"{message.time_s:.0f}", message.data["cause"]] for message in recorded.messages("trip")]:
        title, caption = "The screw was stopped", "There are no estimates until the operator says that it is mended."
        if settings.is_observing:
            title, caption = "The laser was switched off", "There are no estimates until the melt flows again."
        figures.append(Table(title, caption, [], ["Time (s)", "Cause"], trips[:MOST_LISTED], True))
    if history.is_flagged.any():
        figures.append(_flags_table(history))
    by_material = {}
    for name in {name.partition(FRESH_GRADE_MARK)[0] for name in history.materials}:
        own = is_given & _is_fed(history, name)
        by_material[name] = root_mean_square(errors[own], period[own])
    return Findings(metrics, figures, by_material)


def _is_fed(history: History, name: str) -> Bools:
    """For each scan. A fresh grade counts as the material that it is a grade of."""
    is_fed = [False]
    for step in history.steps:
        fed = step.data.get("shares_pct")
        is_fed.append(any(each.partition(FRESH_GRADE_MARK)[0] == name for each in fed) if fed else is_fed[-1])
    return np.array(is_fed)[history.period]


def _is_steady(history: History, settings: MeltSettings) -> Bools:
    """The first feed has already settled at time zero. While a fault stands, nothing is steady."""
    steady_from_s, has_fault = [0.0], False
    for index, step in enumerate(history.steps):
        has_fault = step.data["fault"] != "mended" if "fault" in step.data else has_fault
        steady_from_s.append(np.inf if has_fault else step.time_s + STEADY_AFTER * settings.settle_s * bool(index))
    return history.decided_s >= np.array(steady_from_s)[history.period]


def _blend_plot(history: History) -> Plot:
    minutes = history.decided_s / 60
    series = [
        Series("estimate", minutes, history.share_pct, colour=5),
        Series("in the cell" if history.cell else "fed and settled", minutes, history.truth_pct, "dashed", 6),
        history.marks("blend alarm", "blend_change", history.share_pct, 1),
        history.marks("grade alarm", "grade_change", history.share_pct, 2),
    ]
    caption, label = "A gap is a scan that gave no estimate.", f"{history.blend[0]} or its like (wt %)"
    illustrates = ["rmsep_wt_pct", "blend_change", "false_alarms", "steps.scans_to_alarm"]
    return Plot("The blend", caption, illustrates, "Time (min)", label, [each for each in series if np.size(each.x)])


def _error_plot(history: History, errors: Floats, half_width: Floats) -> Plot:
    minutes = history.decided_s / 60
    series = [Series("both sensors", minutes, np.where(history.is_flagged, np.nan, errors), "points", 0)]
    if np.isfinite(errors[history.is_flagged]).any():
        series.append(Series("one left out", minutes, np.where(history.is_flagged, errors, np.nan), "points", 1))
    if np.isfinite(half_width).any():
        series += [Series("95 % interval", minutes, half_width, colour=7), Series("", minutes, -half_width, colour=7)]
    caption = "Each scan's estimate less the true share."
    return Plot("Errors", caption, ["coverage", "worst_error_wt_pct"], "Time (min)", "Error (wt %)", series)


def _flags_table(history: History) -> Table:
    counts, first_s = Counter[str](), dict[str, float]()
    for _, time_s, decision in history.decisions:
        of_sensors = [f"{sensor}: {fault}" for sensor, fault in decision["faults"].items()]
        for flag in [decision["void"]] if decision["void"] else of_sensors:
            counts[flag] += 1
            first_s.setdefault(flag, time_s)
    rows = [[flag, str(count), f"{first_s[flag]:.0f}"] for flag, count in counts.most_common(MOST_LISTED)]
    illustrates = ["flagged", "one_sensor", "no_estimate", "outside_calibration"]
    return Table("Flags", f"Of {len(history.decisions)} scans.", illustrates, ["Flag", "Scans", "First at (s)"], rows)
