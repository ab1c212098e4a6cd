"""What went wrong or changed in a shift, and which station caught it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from scenarios.procedure import spoken_shares
from scenarios.scoring import Recorded


class Problem(NamedTuple):
    words: str
    at_s: float
    station: str
    """Empty if none caught it."""
    caught_s: float


def problems_of(recorded: Recorded) -> list[Problem]:
    actions = list(recorded.messages("action"))
    problems = []
    for words, at_s, until_s, action, key, value in _happenings(recorded):
        answers = (
            each
            for each in actions
            if at_s <= each.time_s < until_s and (each.data["action"], each.data[key]) == (action, value)
        )
        first = next(answers, None)
        problems.append(
            Problem(words, at_s, first.data["station"] if first else "", first.time_s if first else math.inf)
        )
    return sorted(problems, key=lambda problem: problem.at_s)


def is_bad(lot: Mapping[str, Any]) -> bool:
    return bool(lot["shares_pct"].keys() - {lot["label"]})


def _happenings(recorded: Recorded) -> Iterator[tuple[str, float, float, str, str, str]]:
    """Each with its span, and the action that answers it: its name, and a key with its value."""
    begun_s = {data["lot"]: time_s for _, time_s, data in recorded.messages("truth/begun")}
    for _, at_s, lot in recorded.messages("truth/lot"):
        if is_bad(lot):
            foreign = spoken_shares({name: pct for name, pct in lot["shares_pct"].items() if name != lot["label"]})
            words = f"Lot {lot['lot']} of {lot['label']} holds {foreign}"
            yield words, begun_s.get(lot["lot"], at_s), math.inf, "hold", "subject", lot["lot"]
    for _, at_s, order in recorded.messages("truth/order"):
        yield f"Change to {spoken_shares(order['feed'])}", at_s, math.inf, "confirm", "subject", str(order["order"])
    faults = list(recorded.messages("truth/fault"))
    for _, at_s, fault in faults:
        if fault["fault"] != "mended":
            ends_s = (
                each.time_s
                for each in faults
                if each.time_s > at_s and each.data == {"station": fault["station"], "fault": "mended"}
            )
            yield (
                f"At the {fault['station']} station: {fault['fault'].replace('_', ' ')}",
                at_s,
                next(ends_s, math.inf),
                "service",
                "station",
                fault["station"],
            )
