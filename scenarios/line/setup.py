"""A scenario's `line` section."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Percent, PlainName, Schema
from scenarios.line.settings import MAX_ENTRIES, LineSettings

STATIONS = ("dma", "granulate", "melt")
"""In the order in which the material meets them."""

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


class Chores(Schema):
    """How long the operator takes. All assumed."""

    load_s: Seconds = 60
    pull_s: Seconds = 120
    """To take a lot back out of its feeder."""
    change_s: Seconds = 120
    service_s: Seconds = 480


class LineSection(LineSettings):
    dma_grades: dict[str, str]
    """The DMA station's name for each material."""
    lots: Annotated[list[Delivery], Field(min_length=1, max_length=MAX_ENTRIES)]
    chores: Chores = Chores()
    compare: bool = True
    """Repeat the shift without each station in turn."""

    @model_validator(mode="after")
    def _lots_apart(self) -> Self:
        seen = {"start-up"}
        for index, delivery in enumerate(self.lots):
            if delivery.lot.casefold() in seen:
                raise InvalidValue("another lot has this name", "lots", index, "lot")
            seen.add(delivery.lot.casefold())
        return self

    @property
    def settings(self) -> LineSettings:
        """Without what the lots really hold."""
        return LineSettings(**{key: getattr(self, key) for key in LineSettings.model_fields})
