"""Changes of grade at one blend: whether they were reported, and how much it took to purge the old one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scenarios.melt.metrics import GRADES
from scenarios.melt.scorers.history import ARRIVED, History, first_after, read_history
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import median, rate, shown, with_interval
from scenarios.scoring import Findings, Plot, Recorded, Series, Table

IN_TIME_S = 180
PURGED_BELOW_PCT = 2
MOST_LISTED = 40


@dataclass(frozen=True)
class _Change:
    at_s: float
    old: str
    new: str
    family: str
    mfi_ratio: float
    """The old grade's melt flow index over the new one's."""
    delay_s: float
    pressure_delay_s: float
    raised_blend_alarm: bool
    purge_kg: float
    purge_s: float
    arrival_s: float
    """Both from the change at the feeders."""


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    history = read_history(recorded)
    if not (changes := list(_changes(history))):
        return Findings()
    metrics = {
        "grades.reported": rate([change.delay_s <= IN_TIME_S for change in changes]),
        "grades.delay_s": median([change.delay_s for change in changes]),
        "grades.detected_s": median([change.arrival_s + change.delay_s for change in changes]),
        "grades.purge_s": median([change.purge_s for change in changes]),
        "grades.blend_alarms": rate([change.raised_blend_alarm for change in changes]),
        "grades.purge_kg": median([change.purge_kg for change in changes]),
        "grades.reported_by_pressure": rate([change.pressure_delay_s <= IN_TIME_S for change in changes]),
    }
    rows = [[GRADES[name].meaning, with_interval(metric)] for name, metric in metrics.items()]
    summary = Table("Grade changes", f"{len(changes)} in all.", ["grades.reported"], ["", "Value (95 %)"], rows, True)
    return Findings(metrics, [summary, _shift_plot(history, changes), _purge_plot(changes), _table(changes)])


def _changes(history: History) -> Iterator[_Change]:
    """Feeds that differ from the last in their materials, and not in the share of the first component."""
    before: dict[str, float] = {}
    for index, step in enumerate(history.steps):
        feed, last = step.data.get("shares_pct", before), before
        before, old, new = feed, sorted(last.keys() - feed.keys()), sorted(feed.keys() - last.keys())
        first_pct = [
            sum(pct for name, pct in each.items() if history.is_first_component(name)) for each in (last, feed)
        ]
        if not (old and new and np.ptp(first_pct) < 0.5):
            continue
        end_s = history.end_s(index)
        rows = history.cell_rows(step.time_s, end_s)
        times_s = history.cell_s[rows]
        output_kg = np.array([message.data["output_kg"] for message in history.cell[rows]])
        has_arrived = history.in_cell_pct(new, rows) >= ARRIVED * sum(feed[name] for name in new)
        if not has_arrived.any():
            continue
        arrival_s = times_s[has_arrived][0]
        is_purged = has_arrived & (history.in_cell_pct(old, rows) < PURGED_BELOW_PCT)
        grade_s, pressure_s, blend_s = (
            first_after(history.events_s(event), arrival_s, end_s) - arrival_s
            for event in ("grade_change", "pressure_change", "blend_change")
        )
        old_mfi, new_mfi = (history.materials[names[0]].get("mfi_g_10min", 1) for names in (old, new))
        yield _Change(
            at_s=step.time_s,
            old=", ".join(old),
            new=", ".join(new),
            family=history.materials[old[0]]["family"],
            mfi_ratio=old_mfi / new_mfi,
            delay_s=grade_s,
            pressure_delay_s=pressure_s,
            raised_blend_alarm=blend_s < np.inf,
            purge_kg=output_kg[is_purged].min(initial=np.inf) - output_kg[0],
            purge_s=float(times_s[is_purged].min(initial=np.inf)) - step.time_s,
            arrival_s=arrival_s - step.time_s,
        )


def _shift_plot(history: History, changes: Sequence[_Change]) -> Plot:
    minutes = history.decided_s / 60
    series = [
        Series("die pressure", minutes, history.column("pressure_shift").clip(0.1), colour=4),
        Series("spectra", minutes, history.column("grade_shift").clip(0.1), colour=0),
        Series("threshold", minutes[[0, -1]], [1, 1], "dashed", 6),
        Series("grade fed", [change.at_s / 60 for change in changes], [0.08] * len(changes), "points", 1),
    ]
    caption = "How far each has moved in the last minute or two."
    return Plot(
        "Shifts", caption, ["grades.reported", "grade_change"], "Time (min)", "Shift (threshold = 1)", series, True
    )


def _purge_plot(changes: Sequence[_Change]) -> Plot:
    series = []
    for family in dict.fromkeys(change.family for change in changes):
        own = [change for change in changes if change.family == family]
        series.append(
            Series(family, np.log2([each.mfi_ratio for each in own]), [each.purge_kg for each in own], "points")
        )
    caption = f"Output from the change at the feeders until the old grade is under {PURGED_BELOW_PCT} % of the melt."
    x_label = "Old grade's melt flow index over the new one's (log₂)"
    return Plot("Purge", caption, ["grades.purge_kg"], x_label, "Output (kg)", series)


def _table(changes: Sequence[_Change]) -> Table:
    def or_never(value: float) -> str:
        return shown(value) if np.isfinite(value) else "never"

    rows = [
        [f"{each.at_s:.0f}", each.old, each.new, *map(or_never, (each.delay_s, each.pressure_delay_s, each.purge_kg))]
        for each in changes[:MOST_LISTED]
    ]
    columns = ["Time (s)", "Old", "New", "Spectra (s)", "Die pressure (s)", "Purge (kg)"]
    caption = f"Delays count from when {100 * ARRIVED:g} % of the new grade's share is in the cell."
    return Table("Each change", caption, ["grades.reported_by_pressure"], columns, rows)
