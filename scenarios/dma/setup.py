"""The DMA station's `teach` and `timeline` sections."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Percent, PlainName, Schema
from scenarios.dma import table_1
from scenarios.format import MAX_STEPS, Step

MAX_TAUGHT_PELLETS = 15_000
DRY_PCT = 0.25
"""The most water in a good lot. Assumed."""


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
