"""A scenario's `line` section."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Percent, PlainName, Schema, SharesPct

STATIONS = ("dma", "granulate", "melt")
"""In the order in which the material meets them."""
MAX_LOTS = 10_000

Seconds = Annotated[float, Field(ge=0, le=86_400)]


class Delivery(Schema):
    lot: PlainName
    label: str
    """The material that it is said to be."""
    kg: Annotated[float, Field(ge=0.01, le=1e6)]
    at_s: NonNegative | None = None
    """Without it, the lot was released on an earlier shift."""
    holds: str | None = None
    """What it really is."""
    contaminant: str | None = None
    contamination_pct: Percent | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.contaminant is None) != (self.contamination_pct is None):
            raise InvalidValue("'contaminant' and 'contamination_pct' go together")
        return self

    @property
    def shares(self) -> dict[str, float]:
        main, foreign = (
            self.holds or self.label,
            (self.contamination_pct or 0) / 100 * (self.contaminant != (self.holds or self.label)),
        )
        return {name: share for name, share in ((main, 1 - foreign), (str(self.contaminant), foreign)) if share}


class Order(Schema):
    at_s: NonNegative
    feed: SharesPct


class Chores(Schema):
    """How long the operator takes. All assumed."""

    load_s: Seconds = 60
    pull_s: Seconds = 120
    """To take a lot back out of its feeder."""
    change_s: Seconds = 120
    service_s: Seconds = 480


class LineSection(Schema):
    dma_grades: dict[str, str]
    """The DMA station's name for each material."""
    lots: Annotated[list[Delivery], Field(min_length=1, max_length=MAX_LOTS)]
    orders: Annotated[list[Order], Field(min_length=1, max_length=MAX_LOTS)]
    tolerance_pct: Annotated[float, Field(gt=0, le=50)] = 2
    """Output is off its specification when more than this share of it is the wrong material."""
    purge_s: Annotated[float, Field(ge=10, le=86_400)] = 900
    """The die is diverted this long after a change, unless the melt station has seen it pass."""
    reserve_kg: Annotated[float, Field(gt=0, le=1e6)] = 0.5
    """A feeder with less than this is given the next lot."""
    chores: Chores = Chores()
    without: Annotated[list[Literal["dma", "granulate", "melt"]], Field(max_length=3)] = Field(default_factory=list)
    """Stations whose findings the line does not get."""
    compare: bool = True
    """Repeat the shift without each station in turn."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.orders[0].at_s:
            raise InvalidValue("the first order is at zero", "orders", 0, "at_s")
        for index in range(1, len(self.orders)):
            if self.orders[index].at_s <= self.orders[index - 1].at_s:
                raise InvalidValue("each order is later than the last", "orders", index, "at_s")
        seen = {"start-up"}
        for index, delivery in enumerate(self.lots):
            if delivery.lot.casefold() in seen:
                raise InvalidValue("another lot has this name", "lots", index, "lot")
            seen.add(delivery.lot.casefold())
        return self
