"""Each item's truth, joined to what the station made of it."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from instruments.readings import Picture
from scenarios.conveyor.shots import Shot
from scenarios.scoring import Message, Recorded

UNWATCHED_WITHIN_S = 0.1
"""Of passing the middle of the picture. Frames arrive a little after they are taken."""
SQUARE_HIT = 0.6
"""Of the pulse that was wanted, weighted towards the item's middle. With less, the jet was mistimed."""


@dataclass(frozen=True)
class Fate:
    laid: Mapping[str, Any]
    binned: Mapping[str, Any]
    at_camera_s: float
    decision: Mapping[str, Any] | None
    pulse_s: float
    has_alarm: bool
    was_unwatched: bool
    """The station was too busy to read the frames in which it passed."""

    @property
    def is_pet(self) -> bool:
        return bool(self.laid["polymer"] == "PET")

    @property
    def is_in_pet_bin(self) -> bool:
        return bool(self.binned["bin"] == "pet")

    @property
    def probability(self) -> float:
        return self.decision["probability"] if self.decision else math.nan

    @property
    def is_misjudged(self) -> bool:
        return bool(self.decision and self.decision["is_ejected"]) != self.is_pet

    @property
    def cause(self) -> str:
        """Of its being in the wrong bin, if it is."""
        if self.is_in_pet_bin == self.is_pet:
            return ""
        if self.is_misjudged:
            return "lateness" if self.was_unwatched and not self.decision else "vision"
        was_hit = self.is_pet and self.binned["in_jet_s"] > SQUARE_HIT * self.pulse_s > 0
        return "air" if was_hit or self.binned["was_dragged"] else "lateness"

    @property
    def kind(self) -> str:
        return f"{self.laid['kind'].partition('_')[0]} {self.laid['polymer']}"


def read_fates(recorded: Recorded) -> list[Fate]:
    """Of the run's items that reached a bin, in the order in which they were laid."""
    laid = {data["item"]: data for _, _, data in recorded.messages("truth/laid") if data["feed"] >= 0}
    pulses_s = {data["decision"]: data["wanted_s"] for _, _, data in recorded.messages("pulse")}
    decisions = list(recorded.messages("decision"))
    latency_s = next((data["latency_s"] for _, _, data in recorded.messages("truth/camera")), 0)
    fronts_s = [_passed_camera_s(decision, latency_s)[0] for decision in decisions]
    unread_s = [(time_s - data["for_s"], time_s) for _, time_s, data in recorded.messages("unread") if time_s > 0]
    fates = []
    for _, time_s, binned in recorded.messages("truth/binned"):
        if binned["item"] in laid:
            at_camera_s = time_s - binned["since_camera_s"]
            index = bisect_right(fronts_s, at_camera_s) - 1
            latest = decisions[index].data if index >= 0 else {}
            is_its_own = bool(latest) and at_camera_s <= _passed_camera_s(decisions[index], latency_s)[1]
            decision, pulse_s = (latest, pulses_s.get(latest["number"], 0)) if is_its_own else (None, 0)
            gap = bisect_right(unread_s, (at_camera_s + UNWATCHED_WITHIN_S,)) - 1
            flags = latest.get("has_alarm", False), gap >= 0 and at_camera_s < unread_s[gap][1]
            fates.append(Fate(laid[binned["item"]], binned, at_camera_s, decision, pulse_s, *flags))
    return sorted(fates, key=lambda fate: fate.laid["item"])


def by_feed(recorded: Recorded) -> list[tuple[Mapping[str, Any], Sequence[Fate]]]:
    fates: dict[int, list[Fate]] = defaultdict(list)
    for fate in read_fates(recorded):
        fates[fate.laid["feed"]].append(fate)
    return [(feed, fates[feed["feed"]]) for _, _, feed in recorded.messages("truth/feed") if feed["feed"] in fates]


def read_shots(recorded: Recorded, fates: Collection[Fate]) -> dict[int, Sequence[Shot]]:
    """By the number of the decision."""
    wanted = {fate.decision["number"] for fate in fates if fate.decision}
    return {data["decision"]: data["shots"] for _, _, data in recorded.messages("frames") if data["decision"] in wanted}


def read_background(recorded: Recorded) -> Picture:
    return next(recorded.messages("background")).data["picture"]


def _passed_camera_s(decision: Message, true_latency_s: float) -> list[float]:
    """When its front and rear really did, whatever latency the station believes."""
    error_s = decision.data["camera_latency_s"] - true_latency_s
    return [decision.time_s + error_s + offset_s for offset_s in decision.data["passed_camera_s"]]
