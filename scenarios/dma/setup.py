"""The DMA station's `teach` and `timeline` sections, and the random draws that fill them in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Percent, PlainName, Schema
from instruments.streams import Streams
from scenarios.dma import table_1
from scenarios.format import MAX_STEPS, Step
from scenarios.timeline import expanded_steps

MAX_TAUGHT_PELLETS = 15_000
DRY_PCT = 0.25
"""The most water in a good lot. Assumed."""
DRAWN_WATER_PCT = (0.5, 1.5)
DRAWN_CONTAMINATION_PCT = 50


class Offered(NamedTuple):
    group: str
    takes_up_water: bool


class TaughtLot(NamedTuple):
    grade: str
    group: str
    pellets: int


class Teach(Schema):
    grades: list[str] | None = None
    """Grades or whole groups. By default, every grade."""
    lots: Annotated[int, Field(ge=3, le=100)] = 6
    pellets: Annotated[int, Field(ge=2, le=100)] = 4
    counts: Literal["even", "paper"] = "even"
    """`paper` takes each group's count from the paper's Table 1, in place of `lots` and `pellets`."""

    @model_validator(mode="after")
    def _one_way_to_count(self) -> Self:
        if self.counts == "paper" and (given := {"lots", "pellets"} & self.model_fields_set):
            raise InvalidValue("this does not go with 'counts: paper'", min(given))
        return self


class DmaStep(Step):
    ACTIONS = ("deliver", "draw", "fault")

    deliver: str | None = None
    """A lot arrives that is declared to be of this taught grade."""
    lot: PlainName | None = None
    """Its name. By default D1, D2 and so on."""
    holds: str | None = None
    """What it really is."""
    water_pct: Annotated[float, Field(ge=0, le=10)] | None = None
    contaminant: str | None = None
    contamination_pct: Percent | None = None
    """By number of pellets."""
    draw: Literal["good", "wrong_grade", "damp", "contaminated"] | None = None
    count: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 1
    fault: Literal["stops_early", "runs_backwards", "gap", "wrong_frequency", "bad_moulding"] | None = None
    """Of the next sweep."""

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        for key in ("lot", "holds", "water_pct", "contaminant"):
            if getattr(self, key) is not None and self.deliver is None:
                raise InvalidValue(f"'{key}' goes with 'deliver'", key)
        if self.draw != "contaminated" and (self.contaminant is None) != (self.contamination_pct is None):
            raise InvalidValue("'contaminant' and 'contamination_pct' go together")
        return self

    @property
    def kind(self) -> str:
        """Of a delivery."""
        if self.holds not in (None, self.deliver):
            return "wrong_grade"
        if self.contamination_pct and self.contaminant != self.deliver:
            return "contaminated"
        return "damp" if (self.water_pct or 0) > DRY_PCT else "good"

    @property
    def truth(self) -> dict[str, object]:
        return {"kind": self.kind, **self.model_dump(exclude={"at_s", "draw", "count", "fault"})}


def taught_lots(teach: Teach, offered: Mapping[str, Offered]) -> list[TaughtLot]:
    groups = {each.group for each in offered.values()}
    typed = enumerate(offered if teach.grades is None else teach.grades)
    names = {known_name(name, [*offered, *sorted(groups)], "grade or group", "teach", "grades", i) for i, name in typed}
    if not (grades := [grade for grade, each in offered.items() if names & {grade, each.group}]):
        raise InvalidValue("name at least one grade", "teach", "grades")
    lots = []
    for grade in grades:
        group, sizes = offered[grade].group, [teach.pellets] * teach.lots
        if teach.counts == "paper":
            kin = [other for other in grades if offered[other].group == group]
            sizes = table_1.lot_sizes(group, len(kin))[kin.index(grade)].clip(2).tolist()
        lots += [TaughtLot(grade, group, size) for size in sizes]
    if sum(lot.pellets for lot in lots) > MAX_TAUGHT_PELLETS:
        raise InvalidValue(f"this makes more pellets than the limit of {MAX_TAUGHT_PELLETS}", "teach")
    return lots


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
