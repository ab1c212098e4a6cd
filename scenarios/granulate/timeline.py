"""A written timeline of the granulate station as single steps: its names checked, and its random draws made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, combinations, permutations
from typing import Any

import numpy as np

from instruments.errors import InvalidValue, known_name
from instruments.streams import Streams
from scenarios.granulate.setup import RESIDUE_LEVELS_PCT, GranulateStep, main_material
from scenarios.timeline import expanded_steps, repeated_s

LEAST_DRAWN_PCT = {"blends": 10.0, "triples": 20.0, "looks": 30.0}

PairsByLook = Callable[[], Mapping[str, Sequence[tuple[str, str]]]]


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


def _dealt[Card](pack: Sequence[Card], rng: np.random.Generator) -> Iterator[Card]:
    while True:
        yield from (pack[index] for index in rng.permutation(len(pack)).tolist())
