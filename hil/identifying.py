"""Naming the polymer in measured spectra."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from algorithms.identify.domains import CLASSES, FAMILIES
from algorithms.identify.identifier import Identifier
from hil.caching import require_cache
from hil.interpreting import KINDS, Reading, are_black, lacks_of, likeliest
from instruments.errors import blaming, known_name
from instruments.files.spectra import Measured, read_spectra

LEAST_CONFIDENCE = 0.5
REASONS = {
    "other polymer": "a polymer outside the ten families",
    "non-plastic": "not a plastic",
    "no bands": "too little signal: no bands stand out",
}


@dataclass(frozen=True, slots=True)
class Identified:
    id: str
    polymer: str | None
    confidence: float
    """That the polymer is this one or, without one, that the reason is right."""
    reason: str
    kind: str
    """What the spectrum was taken for."""
    axis_error: dict[str, float]
    """How far too high the axis reads at two places, if it is plainly off."""


def identify(*files: str | Path, kind: str | None = None) -> list[Identified]:
    """In the order of the input. Without `kind`, it is what the file says, or else what its axis and its bands show."""
    with blaming("--kind"):
        kind = kind and known_name(kind, KINDS, "kind")
    require_cache()
    measured = [read_spectra(Path(path), kind or "") for path in files]  # type: ignore[arg-type]
    readings = [likeliest(each, kind) for each in measured]
    instruments = defaultdict[tuple[str, bytes], list[int]](list)
    for index, reading in enumerate(readings):
        instruments[reading.kind, reading.axis.tobytes()].append(index)
    answers: dict[int, list[Identified]] = {}
    for own in instruments.values():
        found = _of_one_instrument([measured[index] for index in own], [readings[index] for index in own])
        answers |= {index: list(islice(found, len(measured[index].ids))) for index in own}
    return [each for index in sorted(answers) for each in answers[index]]


def _of_one_instrument(files: Sequence[Measured], readings: Sequence[Reading]) -> Iterator[Identified]:
    """Files with the very same axis share its error, so they are judged together."""
    reading, domain = readings[0], readings[0].domain
    if len(readings) > 1:
        reading = Reading(reading.kind, reading.axis, np.concatenate([each.values for each in readings]))
    lacks = lacks_of(reading)
    is_usable = lacks == ""
    values = reading.values if is_usable.all() else reading.values[is_usable]
    named = Identifier(domain, reading.kind).name(reading.axis, values) if len(values) else None
    ids = (name for measured in files for name in measured.ids)
    is_black = (
        each for own, measured in zip(readings, files, strict=True) for each in are_black(own, measured.is_percent)
    )
    for name, lack, place, black in zip(ids, lacks.tolist(), np.cumsum(is_usable) - 1, is_black, strict=True):
        if lack or not named:
            yield Identified(name, None, 1.0, lack, reading.kind, {})
            continue
        polymer, confidence, reason = _decided(named.probabilities[place].tolist(), black)
        errors = dict(zip(domain.anchors, named.axis_errors[place].tolist(), strict=True))
        axis_error = {f"{at:g} {domain.unit}": round(error, 1) for at, error in errors.items() if any(errors.values())}
        yield Identified(name, polymer, round(confidence, 4), reason, reading.kind, axis_error)


def _decided(probabilities: list[float], is_black: bool) -> tuple[str | None, float, str]:
    first, second = sorted(range(len(FAMILIES)), key=probabilities.__getitem__)[:-3:-1]
    if probabilities[first] >= LEAST_CONFIDENCE:
        return FAMILIES[first], probabilities[first], ""
    outside = probabilities[len(FAMILIES) :]
    if is_black:
        return None, 1 - probabilities[first], "black or very dark: too little light comes back to show its bands"
    if sum(outside) >= LEAST_CONFIDENCE:
        return None, max(outside), REASONS[CLASSES[len(FAMILIES) + outside.index(max(outside))]]
    return (
        None,
        1 - probabilities[first],
        f"too little signal to choose; {FAMILIES[first]} or {FAMILIES[second]} is likeliest",
    )
