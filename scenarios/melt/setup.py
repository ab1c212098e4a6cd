"""The melt station's `teach` and `timeline` sections."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Percent, Positive, Schema, SharesPct
from instruments.melt.layout import SENSORS, ZONES
from scenarios.format import MAX_STEPS, Step

MIN_BLENDS, MAX_BLENDS = 5, 50
MAX_TAUGHT_SCANS = 10_000

DEVICES_OF_FAULT: Mapping[str, Sequence[str]] = {
    "window_fouling": SENSORS,
    "blocked_fibre": SENSORS,
    "unplugged": SENSORS,
    "heater_failure": ZONES,
    "sensor_break": (*ZONES, "pressure"),
}
"""The first is the default."""


class Teach(Schema):
    blend: tuple[str, str] = ("PP-EP548R", "PS-158K")
    """Estimates are of the first one's share."""
    shares_pct: Annotated[list[Percent], Field(max_length=MAX_BLENDS)] = Field(default=list(range(95, 0, -10)))
    scans: Annotated[int, Field(ge=20, le=1000)] = 50
    """Of each blend."""

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if len(set(self.shares_pct)) < MIN_BLENDS:
            raise InvalidValue(f"a calibration needs {MIN_BLENDS} or more different shares", "shares_pct")
        if max(self.shares_pct) - min(self.shares_pct) < 2:
            raise InvalidValue("these span less than 2 wt %; give per cent, not fractions", "shares_pct")
        if len(self.shares_pct) * self.scans > MAX_TAUGHT_SCANS:
            raise InvalidValue(f"this makes more scans than the limit of {MAX_TAUGHT_SCANS}", "scans")
        return self


class MeltStep(Step):
    ACTIONS = ("feed", "fault", "sweep", "draw")

    feed: SharesPct | None = None
    """Per cent by mass, as the feeders are set. The station is not told."""
    fault: (
        Literal[
            "window_fouling", "bubbles", "heater_failure", "starved_feed", "interlock_open", "blocked_die",
            "sensor_break", "blocked_fibre", "unplugged", "feeder", "mended",
        ]
        | None
    ) = None  # fmt: skip
    device: str | None = None
    by_pct: Annotated[float, Field(ge=-100, le=100)] | None = None
    """With the fault `feeder`: the first material of the feed steps by this many points, or drifts at the next."""
    rate_pct_h: float | None = None
    sweep: tuple[str, str] | None = None
    """Stands for the paper's nine prediction blends of these two, `every_s` apart."""
    draw: Literal["grades", "feeder_steps", "feeder_drifts"] | None = None
    """Stands for `count` random changes to the feed of that time, `every_s` apart."""
    count: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    every_s: Positive | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if (self.draw is None) != (self.count is None):
            raise InvalidValue("'draw' and 'count' go together")
        if (self.draw is None and self.sweep is None) != (self.every_s is None):
            raise InvalidValue("'every_s' goes with 'draw' or 'sweep', and they need it")
        if (self.fault == "feeder") == (self.by_pct is None and self.rate_pct_h is None):
            raise InvalidValue("the fault 'feeder' goes with 'by_pct', 'rate_pct_h' or both")
        if self.device is not None and self.fault not in DEVICES_OF_FAULT:
            raise InvalidValue(f"'device' goes with the faults {', '.join(DEVICES_OF_FAULT)}", "device")
        return self


def distinct(typed: Sequence[str], available: Sequence[str], *place: str) -> list[str]:
    names = [known_name(name, available, "material", *place) for name in typed]
    if len(set(names)) < len(names):
        raise InvalidValue("a material is named twice", *place)
    return names
