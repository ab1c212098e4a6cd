"""Naming the polymer in measured spectra."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from algorithms.identify.domains import CLASSES, FAMILIES, NIR, RAMAN, Domain, typical
from algorithms.identify.identifier import Identifier, spread
from hil.caching import require_cache
from instruments.errors import InputError, InvalidValue, known_name
from instruments.files.spectra import Measured, read_spectra
from instruments.readings import Floats

KINDS = ("reflectance", "absorbance", "raman")
LEAST_CONFIDENCE = 0.5
LEAST_EVIDENCE = 0.25
"""For another kind than the one that a file's axis and level suggest."""
LONGEST_NIR_NM, LEAST_NIR_PER_CM = 2700, 3500
PER_CENT_ABOVE, BLACK_BELOW = 2.5, 0.12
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


@dataclass(frozen=True, eq=False)
class _Reading:
    """One way to understand a file."""

    kind: str
    axis: Floats
    values: Floats

    @property
    def domain(self) -> Domain:
        return RAMAN if self.kind == "raman" else NIR


def identify(*files: str | Path, kind: str | None = None) -> list[Identified]:
    """In the order of the input. Without `kind`, it is what the file says, or else what its axis and its bands show."""
    try:
        kind = kind and known_name(kind, KINDS, "kind")
    except InvalidValue as error:
        raise InputError(f"--kind: {error}") from error
    require_cache()
    measured = [read_spectra(Path(path), kind or "") for path in files]  # type: ignore[arg-type]
    readings = [_likeliest(each, kind) for each in measured]
    instruments = defaultdict[tuple[str, bytes], list[int]](list)
    for index, reading in enumerate(readings):
        instruments[reading.kind, reading.axis.tobytes()].append(index)
    answers: dict[int, list[Identified]] = {}
    for own in instruments.values():
        found = _of_one_instrument([measured[index] for index in own], [readings[index] for index in own])
        answers |= {index: list(islice(found, len(measured[index].ids))) for index in own}
    return [each for index in sorted(answers) for each in answers[index]]


def _likeliest(measured: Measured, kind: str | None) -> _Reading:
    readings = [_reading(measured, each) for each in _possible_kinds(measured, kind)]
    evidence = [_evidence(each) for each in readings] if len(readings) > 1 else [0]
    return readings[int(np.argmax(evidence)) if max(evidence) > LEAST_EVIDENCE else 0]


def _of_one_instrument(files: Sequence[Measured], readings: Sequence[_Reading]) -> Iterator[Identified]:
    """Files with the very same axis share its error, so they are judged together."""
    reading, domain = readings[0], readings[0].domain
    if len(readings) > 1:
        reading = _Reading(reading.kind, reading.axis, np.concatenate([each.values for each in readings]))
    lacks = _lacks(reading)
    is_usable = lacks == ""
    values = reading.values if is_usable.all() else reading.values[is_usable]
    named = Identifier(domain, reading.kind).name(reading.axis, values) if len(values) else None
    ids = (name for measured in files for name in measured.ids)
    is_black = (
        each for own, measured in zip(readings, files, strict=True) for each in _is_black(own, measured.is_percent)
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


def _possible_kinds(measured: Measured, kind: str | None) -> list[str]:
    """The likeliest first."""
    first, last = measured.axis[[0, -1]]
    said = {"transmittance": "reflectance"}.get(measured.quantity, measured.quantity)
    is_wavenumbers = measured.unit == "1/cm" or (not measured.unit and last > LONGEST_NIR_NM)
    if kind == "raman" and measured.unit == "nm":
        raise InputError(f"{measured.path}: its axis is in nm; save it as Raman shift, in 1/cm")
    if kind or said in KINDS:
        if (kind or said) != "raman" and measured.unit == "1/cm" and last < 1e7 / NIR.bands[1]:
            raise InputError(f"{measured.path}: this is a mid-infrared spectrum, and only NIR and Raman are known")
        return [kind or said]
    if (is_wavenumbers and first < LEAST_NIR_PER_CM and last < 1e7 / NIR.bands[1]) and (measured.unit or first < 250):
        return ["raman"]
    if said == "counts" and measured.unit != "nm" and first < 800:
        return ["raman"]
    if said == "counts":
        advice = "save it against a white reference, or give --kind reflectance to go on with the lamp's shape in it"
        raise InputError(f"{measured.path}: it holds raw counts; {advice}")
    sample = measured.values[spread(len(measured.values))]
    middle = np.nan_to_num(np.fmax.reduce(typical(sample), axis=None))
    nir = ["absorbance", "reflectance"] if middle < 0 else ["reflectance", "absorbance"]
    if measured.unit or first > LEAST_NIR_PER_CM:
        return nir
    return ["raman", *nir] if is_wavenumbers or (first < 800 and middle > 150) else [*nir, "raman"]


def _reading(measured: Measured, kind: str) -> _Reading:
    axis, values = measured.axis, measured.values
    is_wavenumbers = measured.unit == "1/cm" or (not measured.unit and axis[0] > LEAST_NIR_PER_CM)
    if kind != "raman" and is_wavenumbers:
        return _Reading(kind, 1e7 / axis[axis > 0][::-1], values[:, axis > 0][:, ::-1])
    return _Reading(kind, axis * (1000 if kind != "raman" and axis[-1] < 30 else 1), values)  # from µm


def _evidence(reading: _Reading) -> float:
    sample = _Reading(reading.kind, reading.axis, reading.values[spread(len(reading.values))])
    usable = sample.values[_lacks(sample) == ""]
    return Identifier(reading.domain, reading.kind).evidence(reading.axis, usable) if len(usable) else 0


def _lacks(reading: _Reading) -> np.ndarray:
    """For each spectrum, why it cannot be asked about at all, or an empty string."""
    domain, (low, high) = reading.domain, reading.domain.bands
    inside = slice(*np.searchsorted(reading.axis, [low, high]))
    steps = np.gradient(reading.axis)[inside] if len(reading.axis) > 1 else np.zeros(0)
    lacks = np.full(len(reading.values), "", object)
    if len(steps) and np.median(steps) > domain.widest_step:
        lacks[:] = f"its points are over {domain.widest_step:g} {domain.unit} apart, too far to show the bands"
        return lacks
    values = reading.values[:, inside]
    if len(steps):
        lacks[np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)] = "too little signal: it is flat"
    span = np.einsum("ij,j->i", np.isfinite(values), steps.clip(0, 2 * domain.widest_step))
    lacks[span < domain.least_span] = (
        f"it covers under {domain.least_span:g} of {low:g}-{high:g} {domain.unit}, where the bands lie"
    )
    return lacks


def _is_black(reading: _Reading, is_percent: bool) -> list[bool]:
    """It only words a refusal, so per cent may be told from fractions by the file's level."""
    inside = reading.values[:, slice(*np.searchsorted(reading.axis, NIR.bands))]
    if reading.kind == "raman" or not inside.shape[1]:
        return [False] * len(inside)
    level = typical(inside[:, :: max(inside.shape[1] // 16, 1)])[:, 0]
    if reading.kind == "absorbance":
        return (level > -np.log10(BLACK_BELOW)).tolist()
    is_percent = is_percent or typical(level[None]).item() > PER_CENT_ABOVE
    return (level < BLACK_BELOW * (100 if is_percent else 1)).tolist()
