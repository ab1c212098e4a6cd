"""A recording as feeds: what was really in the frame, and the decisions made while it was."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from instruments.readings import Spectra
from scenarios.granulate.recorded import decisions_with_scans
from scenarios.scoring import Message, Recorded


@dataclass
class Feed:
    start_s: float
    truth: Mapping[str, Any]
    """`shares_pct` for a steady feed; `to`, `elapsed_s` and `residue_pct` for a change."""
    watch: Mapping[str, Any] | None = None
    decisions: list[Message] = field(default_factory=list)
    """Those whose scan lies wholly within the feed."""

    @property
    def shares_pct(self) -> Mapping[str, float]:
        """Empty during a change, and while a person fills the frame."""
        return self.truth.get("shares_pct", {})

    @property
    def sound(self) -> list[Message]:
        return [decision for decision in self.decisions if not decision.data["fault"]]

    def is_known(self, taught: Container[str]) -> bool:
        return 0 < len(self.shares_pct) <= 2 and all(name in taught for name in self.shares_pct)


def read_feeds(recorded: Recorded) -> list[Feed]:
    feeds: list[Feed] = []
    for message in recorded.messages("truth/feed", "truth/change", "watch", "decision"):
        if message.topic.startswith("truth/"):
            feeds.append(Feed(message.time_s + message.data.get("settle_s", 0), message.data))
        elif feeds and message.topic == "watch":
            feeds[-1].watch = message.data
        elif feeds and message.time_s - message.data["scan_s"] >= feeds[-1].start_s - 1e-6:
            feeds[-1].decisions.append(message)
    return feeds


def read_taught(recorded: Recorded) -> Mapping[str, Any]:
    """The taught `names`, their mean `reflectance` and its `axis`. No names if teaching did not finish."""
    return next((message.data for message in recorded.messages("library")), {"names": []})


def spectra_at(recorded: Recorded, times_s: Container[float]) -> Iterator[Spectra]:
    """The scans behind the decisions made at these times, worked out again from the raw counts."""
    return (last.spectrum() for decision, last in decisions_with_scans(recorded) if decision.time_s in times_s)
