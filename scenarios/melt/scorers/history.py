"""A melt recording as arrays over time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from instruments.readings import Bools, Floats, Ints
from scenarios.scoring import Message, Recorded, Series

ARRIVED = 0.05
"""A change has reached the cell when this much of it is there."""


@dataclass(frozen=True, eq=False)
class History:
    blend: Sequence[str]
    materials: Mapping[str, Mapping[str, Any]]
    steps: Sequence[Message]
    """The feeds and faults from time zero on."""
    cell: Sequence[Message]
    decisions: Sequence[Message]
    events: Sequence[Message]
    declared: Sequence[Message]
    """On hardware, in place of `cell`: what the timeline says is fed, and how long that takes to settle."""

    @cached_property
    def cell_s(self) -> Floats:
        return np.array([message.time_s for message in self.cell])

    @cached_property
    def cell_pct(self) -> Floats:
        """The true share of the first component."""
        return self.in_cell_pct({name for name in self.materials if self.is_first_component(name)})

    @cached_property
    def decided_s(self) -> Floats:
        return np.array([message.time_s for message in self.decisions])

    @cached_property
    def truth_pct(self) -> Floats:
        """In the middle of each scan. NaN where it is not known."""
        if not self.cell:
            return self._declared_pct()
        return np.interp(self.decided_s - self.column("scan_s") / 2, self.cell_s, self.cell_pct)

    @cached_property
    def share_pct(self) -> Floats:
        return self.column("share_pct")

    @cached_property
    def is_flagged(self) -> Bools:
        return np.isnan(self.share_pct) | np.array([bool(message.data["faults"]) for message in self.decisions], bool)

    @cached_property
    def period(self) -> Ints:
        """For each scan, the number of the last step before it. A period is what an interval counts."""
        return np.searchsorted([step.time_s for step in self.steps], self.decided_s)

    def _declared_pct(self) -> Floats:
        known = [(np.inf, np.nan)]
        for _, time_s, data in self.declared:
            pct = sum(pct for name, pct in data["shares_pct"].items() if self.is_first_component(name))
            known.append((time_s + data["settle_s"], pct if data["shares_pct"] else np.nan))
        settled_s, pct = np.array(known)[np.searchsorted([each.time_s for each in self.declared], self.decided_s)].T
        return np.where(self.decided_s - self.column("scan_s") >= settled_s, pct, np.nan)

    def is_first_component(self, name: str) -> bool:
        """Any grade of its polymer is, unless both components are of that polymer."""
        first, second = (self.materials[component]["family"] for component in self.blend)
        material = self.materials[name]
        return material["grade_of"] == self.blend[0] or material["family"] == first != second

    def in_cell_pct(self, names: Collection[str], rows: slice = slice(None)) -> Floats:
        contents = (message.data["shares_pct"] for message in self.cell[rows])
        return np.array(
            [sum(pct for name, pct in shares_pct.items() if name in names) for shares_pct in contents], float
        )

    def column(self, key: str, sensor: str | None = None) -> Floats:
        values = (message.data[key] for message in self.decisions)
        return np.array([value.get(sensor) if sensor else value for value in values], float)

    def events_s(self, *names: str) -> Floats:
        return np.array([message.time_s for message in self.events if message.data["name"] in names])

    def scans_of(self, *events: str) -> Ints:
        """Those that raised them. On a real clock an event is written a moment after its scan's decision."""
        return np.searchsorted(self.decided_s, self.events_s(*events), "right") - 1

    def end_s(self, index: int) -> float:
        """When the step at this index is followed by another, or the run ends."""
        return self.steps[index + 1].time_s if index + 1 < len(self.steps) else float(self.cell_s[-1])

    def cell_rows(self, start_s: float, end_s: float) -> slice:
        return slice(*np.searchsorted(self.cell_s, [start_s, end_s]))

    def marks(self, label: str, event: str, values: Floats, colour: int) -> Series:
        """An event's times in minutes, on a curve that has a value for each scan."""
        return Series(label, self.events_s(event) / 60, values[self.scans_of(event)], "points", colour)


def read_history(recorded: Recorded) -> History:
    blend, materials = list[str](), dict[str, Any]()
    for message in recorded.messages("truth/blend", "truth/feed"):
        materials |= message.data["materials"]
        blend = blend or list(message.data["materials"])
    steps = [message for message in recorded.messages("truth/feed", "truth/fault") if message.time_s > -1e-6]
    topics = ("truth/cell", "decision", "event", "truth/declared")
    return History(blend, materials, steps, *(list(recorded.messages(topic)) for topic in topics))


def first_after(times_s: Floats, start_s: float, end_s: float) -> float:
    """Infinity if there is none."""
    return float(times_s[(times_s >= start_s) & (times_s <= end_s)].min(initial=np.inf))
