"""The granulate station's `teach` and `timeline` sections."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Positive, Schema, SharesPct
from instruments.granulate.layout import EMPTY_FRAME
from instruments.streams import Streams
from scenarios.format import MAX_STEPS, Step

MAX_MATERIALS = 100
MAX_TAUGHT_SCANS = 50_000
RESIDUE_LEVELS_PCT = (0.0, 0.5, 1.0, 5.0)


class Teach(Schema):
    samples: Annotated[list[str], Field(min_length=2, max_length=MAX_MATERIALS)] | None = None
    count: Annotated[int, Field(ge=2, le=MAX_MATERIALS)] = 25
    """Without `samples`, the seed draws this many from the standard granulates or from the library."""
    scans: Annotated[int, Field(ge=10, le=2000)] = 50
    """Of each material, over all its lots."""
    lots: Annotated[int, Field(ge=1, le=100)] = 5
    empty_frame: bool = False
    """Scan the bare steel too."""


class GranulateStep(Step):
    ACTIONS = ("feed", "change_to", "fault", "draw")

    feed: SharesPct | None = None
    """Per cent by mass. It replaces what is in the frame at once."""
    watch_for: str | None = None
    """With `feed`: the operator asks the station to look for this material in the main one."""
    change_to: str | None = None
    """The hopper is filled with this, the operator says so, and the old feed fades."""
    fault: Literal["lamp_out", "lamp_surge", "vis_blocked", "nir_blocked", "mended"] | None = None
    draw: Literal["pure", "pairs", "blends", "triples", "unknown", "changes", "residues", "looks"] | None = None
    """Stands for `count` random steps, `every_s` apart."""
    count: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    every_s: Positive | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if not (self.draw is None) == (self.count is None) == (self.every_s is None):
            raise InvalidValue("'draw', 'count' and 'every_s' go together")
        if self.watch_for is not None and self.feed is None:
            raise InvalidValue("'watch_for' goes with 'feed'", "watch_for")
        return self


def taught_materials(teach: Teach, available: Sequence[str], standard: Sequence[str], streams: Streams) -> list[str]:
    if teach.samples is None:
        chosen = streams.generator("teach").permutation(len(standard))[: teach.count]
        names = [standard[index] for index in sorted(chosen.tolist())]
    else:
        names = [known_name(name, available, "material", "teach", "samples", i) for i, name in enumerate(teach.samples)]
    for index, name in enumerate(names):
        if name in names[:index] or name == EMPTY_FRAME:
            cause = f"'{name}' is listed twice" if name != EMPTY_FRAME else f"'{name}' is the empty frame's name"
            raise InvalidValue(cause, "teach", "samples", index)
    if len(names) < 2:
        raise InvalidValue("teaching needs at least two materials", "teach")
    if len(names) * teach.scans > MAX_TAUGHT_SCANS:
        raise InvalidValue(f"this makes more scans than the limit of {MAX_TAUGHT_SCANS}", "teach", "scans")
    return names


def main_material(feed: Mapping[str, float]) -> str:
    return max(feed, key=feed.__getitem__)
