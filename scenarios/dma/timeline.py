"""A written timeline of the DMA station as single steps: its names checked, and its random draws made."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from instruments.errors import InvalidValue, known_name
from instruments.streams import Streams
from scenarios.dma.setup import DmaStep, Offered
from scenarios.timeline import expanded_steps

DRAWN_WATER_PCT = (0.5, 1.5)
DRAWN_CONTAMINATION_PCT = 50


def expanded(
    timeline: Sequence[DmaStep], taught: Sequence[str], offered: Mapping[str, Offered], streams: Streams
) -> list[DmaStep]:
    """Single deliveries and faults, with names checked."""

    def steps_of(index: int, step: DmaStep) -> Iterator[DmaStep]:
        if step.draw:
            yield from _drawn(step, taught, offered, streams.generator(f"timeline.{index}"))
            return
        valid = {"deliver": taught, "holds": list(offered), "contaminant": list(offered)}
        names = {
            key: known_name(typed, among, "taught grade" if key == "deliver" else "grade", key)
            for key, among in valid.items()
            if (typed := getattr(step, key)) is not None
        }
        if step.water_pct and not offered[held := names.get("holds", names["deliver"])].takes_up_water:
            raise InvalidValue(f"{held} takes up no water in the twin; the polyamides do", "water_pct")
        yield from [step.model_copy(update=names | {"count": 1})] * step.count

    steps, lots = [], set[str]()
    for index, step in expanded_steps(timeline, steps_of):
        if step.deliver:
            if (lot := step.lot or f"D{len(lots) + 1}") in lots or re.fullmatch(r"A\d+", lot):
                raise InvalidValue(
                    f"another lot is named {lot}; the approved ones are A1, A2 and so on", "timeline", index
                )
            lots.add(lot)
            step = step.model_copy(update={"lot": lot})
        steps.append(step)
    return steps


def _drawn(
    step: DmaStep, taught: Sequence[str], offered: Mapping[str, Offered], rng: np.random.Generator
) -> Iterator[DmaStep]:
    """The groups take turns, and the grade is drawn."""

    def others(grade: str) -> list[str]:
        return [
            name
            for name in offered
            if name != grade and (step.draw == "contaminated" or offered[name].group == offered[grade].group)
        ]

    is_possible = {"wrong_grade": others, "damp": lambda grade: offered[grade].takes_up_water}.get(str(step.draw), bool)
    by_group: dict[str, list[str]] = {}
    for grade in filter(is_possible, taught):
        by_group.setdefault(offered[grade].group, []).append(grade)
    if not (groups := list(by_group.values())):
        needed = "a polyamide" if step.draw == "damp" else "a grade whose group has another"
        raise InvalidValue(f"this needs {needed} among the taught grades", "draw")
    for number in range(step.count):
        grade, flaw = str(rng.choice(groups[number % len(groups)])), dict[str, object]()
        if step.draw == "wrong_grade":
            flaw = {"holds": str(rng.choice(others(grade)))}
        elif step.draw == "damp":
            flaw = {"water_pct": rng.uniform(*DRAWN_WATER_PCT)}
        elif step.draw == "contaminated":
            share_pct = DRAWN_CONTAMINATION_PCT if step.contamination_pct is None else step.contamination_pct
            flaw = {"contaminant": str(rng.choice(others(grade))), "contamination_pct": share_pct}
        yield DmaStep(at_s=step.at_s, deliver=grade).model_copy(update=flaw)
