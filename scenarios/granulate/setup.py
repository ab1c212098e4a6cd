"""The granulate station's `teach` and `timeline` sections, and the random draws that fill them in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, combinations, permutations
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Positive, Schema, SharesPct
from instruments.granulate.layout import EMPTY_FRAME
from instruments.streams import Streams
from scenarios.format import MAX_STEPS, Step
from scenarios.timeline import expanded_steps, repeated_s

MAX_MATERIALS = 100
MAX_TAUGHT_SCANS = 50_000
RESIDUE_LEVELS_PCT = (0.0, 0.5, 1.0, 5.0)
LEAST_DRAWN_PCT = {"blends": 10.0, "triples": 20.0, "looks": 30.0}

Card = TypeVar("Card")
PairsByLook = Callable[[], Mapping[str, Sequence[tuple[str, str]]]]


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
        names = [standard[index] for index in sorted(chosen)]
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


def expanded(
    timeline: Sequence[GranulateStep],
    taught: Sequence[str],
    available: Sequence[str],
    duration_s: float,
    streams: Streams,
    looks: PairsByLook,
) -> list[GranulateStep]:
    """In order of time, with names checked and every `draw` replaced by its steps."""

    def steps_of(index: int, step: GranulateStep) -> Iterator[GranulateStep]:
        if step.count and step.every_s:
            actions = _drawn(str(step.draw), taught, available, streams.generator(f"timeline.{index}"), looks)
            for at_s, action in zip(repeated_s(step.at_s, step.count, step.every_s, duration_s), actions, strict=False):
                yield GranulateStep(at_s=at_s, **action)
        else:
            yield _named(step, taught, available)

    return list(_without_idle_changes(expanded_steps(timeline, steps_of), timeline))


def _named(step: GranulateStep, taught: Sequence[str], available: Sequence[str]) -> GranulateStep:
    feed = step.feed and {known_name(name, available, "material", "feed", name): pct for name, pct in step.feed.items()}
    change_to = step.change_to and known_name(step.change_to, available, "material", "change_to")
    watch_for = step.watch_for and known_name(step.watch_for, taught, "taught material", "watch_for")
    if feed and watch_for == main_material(feed):
        raise InvalidValue("this is the feed's main material", "watch_for")
    return step.model_copy(update={"feed": feed, "change_to": change_to, "watch_for": watch_for})


def main_material(feed: Mapping[str, float]) -> str:
    return max(feed, key=feed.__getitem__)


def _without_idle_changes(
    steps: list[tuple[int, GranulateStep]], written: Sequence[GranulateStep]
) -> Iterator[GranulateStep]:
    """Only a change from one material to another can be watched. A drawn one that is not becomes a plain feed."""
    running = None
    for index, step in steps:
        if step.change_to and running in (None, step.change_to):
            if not written[index].draw:
                raise InvalidValue("a change needs an earlier feed of another material", "timeline", index, "change_to")
            step = GranulateStep(at_s=step.at_s, feed={step.change_to: 100})
        running = main_material(step.feed) if step.feed else step.change_to or running
        yield step


def _drawn(
    kind: str, taught: Sequence[str], available: Sequence[str], rng: np.random.Generator, looks: PairsByLook
) -> Iterator[dict[str, Any]]:
    """Endless actions. Materials and pairs are dealt from a shuffled pack, so that all take their turn."""
    pool = [name for name in available if name not in taught] if kind == "unknown" else taught
    if len(pool) < {"pure": 1, "unknown": 1, "triples": 3}.get(kind, 2):
        raise InvalidValue(f"there are too few materials to draw '{kind}'", "draw")
    if kind in ("pure", "unknown"):
        for name in _dealt(pool, rng):
            yield {"feed": {name: 100}}
    elif kind == "changes":
        running = None
        while True:
            running = str(rng.choice([name for name in taught if name != running]))
            yield {"change_to": running}
    elif kind == "residues":
        for old, new in _dealt(list(permutations(taught, 2)), rng):
            for level_pct in RESIDUE_LEVELS_PCT:
                yield {"feed": {new: 100 - level_pct, old: level_pct}, "watch_for": old}
    else:
        least_pct = LEAST_DRAWN_PCT.get(kind, 0)
        packs = looks().values() if kind == "looks" else [list(combinations(taught, 3 if kind == "triples" else 2))]
        for names in chain.from_iterable(zip(*(_dealt(pack, rng) for pack in packs), strict=True)):
            shares_pct = least_pct + rng.dirichlet(np.ones(len(names))) * (100 - least_pct * len(names))
            yield {"feed": dict(zip(names, shares_pct.tolist(), strict=True))}


def _dealt(pack: Sequence[Card], rng: np.random.Generator) -> Iterator[Card]:
    while True:
        yield from (pack[index] for index in rng.permutation(len(pack)))
