"""What the line's supervisor is told."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Schema, SharesPct

MAX_ENTRIES = 10_000


class Order(Schema):
    at_s: NonNegative
    feed: SharesPct


class LineSettings(Schema):
    orders: Annotated[list[Order], Field(min_length=1, max_length=MAX_ENTRIES)]
    tolerance_pct: Annotated[float, Field(gt=0, le=50)] = 2
    """Output is off its specification when more than this share of it is the wrong material."""
    purge_s: Annotated[float, Field(ge=10, le=86_400)] = 900
    """The die is diverted this long after a change, unless the melt station has seen it pass."""
    reserve_kg: Annotated[float, Field(gt=0, le=1e6)] = 0.5
    """A feeder with less than this is given the next lot."""
    without: Annotated[list[Literal["dma", "granulate", "melt"]], Field(max_length=3)] = Field(default_factory=list)
    """Stations whose findings the line does not get."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.orders[0].at_s:
            raise InvalidValue("the first order is at zero", "orders", 0, "at_s")
        for index in range(1, len(self.orders)):
            if self.orders[index].at_s <= self.orders[index - 1].at_s:
                raise InvalidValue("each order is later than the last", "orders", index, "at_s")
        return self
