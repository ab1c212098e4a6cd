"""The conveyor station's `teach` and `timeline` sections."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.conveyor.layout import Speed
from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Percent, PlainName, Schema
from scenarios.format import Step

LEAST_TAUGHT = 5
MAX_FEED = 1_000_000
GRADED_FAULTS = ("shadows", "dim_lamp", "dirty_lens", "weak_compressor")
GRADUAL_FAULTS = ("dim_lamp", "dirty_lens")

Taught = Annotated[int, Field(ge=LEAST_TAUGHT, le=1000)]


class Teach(Schema):
    """The defaults are a quarter of the paper's items."""

    pet_items: Taught = 26
    other_items: Taught = 49


class ConveyorStep(Step):
    ACTIONS = ("feed", "speed_m_s", "fault")

    feed: Annotated[int, Field(ge=0, le=MAX_FEED)] | None = None
    """This many items join the feeder's queue. Zero empties it."""
    batch: PlainName | None = None
    """Feeds of one size with the same name hold the same items."""
    speed_m_s: Speed | None = None
    fault: (
        Literal[
            "shadows", "dim_lamp", "dirty_lens", "weak_compressor", "dead_sensor", "dropped_frames", "frozen_frames",
            "black_frames", "resized_frames", "cut_frames", "stalled_stream", "mended",
        ]
        | None
    ) = None  # fmt: skip
    by_pct: Percent | None = None
    over_s: NonNegative | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.batch and not self.feed:
            raise InvalidValue("'batch' goes with 'feed'", "batch")
        if (self.fault in GRADED_FAULTS) != (self.by_pct is not None):
            raise InvalidValue(f"'by_pct' goes with the faults {', '.join(GRADED_FAULTS)}, and they need it")
        if self.over_s is not None and self.fault not in GRADUAL_FAULTS:
            raise InvalidValue(f"'over_s' goes with the faults {', '.join(GRADUAL_FAULTS)}", "over_s")
        return self
