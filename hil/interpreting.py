"""What a file's numbers are to `hil identify`: their kind, their axis, and whether they can be asked about."""

from dataclasses import dataclass

import numpy as np

from algorithms.identify.domains import NIR, RAMAN, Domain, typical
from algorithms.identify.identifier import Identifier, spread
from instruments.errors import InputError
from instruments.files.measured import Measured
from instruments.readings import Floats

KINDS = ("reflectance", "absorbance", "raman")
LEAST_EVIDENCE = 0.25
"""For another kind than the one that a file's axis and level suggest."""
LONGEST_NIR_NM, LEAST_NIR_PER_CM = 2700, 3500
PER_CENT_ABOVE, BLACK_BELOW = 2.5, 0.12


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to understand a file."""

    kind: str
    axis: Floats
    values: Floats

    @property
    def domain(self) -> Domain:
        return RAMAN if self.kind == "raman" else NIR


def likeliest(measured: Measured, kind: str | None) -> Reading:
    readings = [_reading(measured, each) for each in _possible_kinds(measured, kind)]
    evidence = [_evidence(each) for each in readings] if len(readings) > 1 else [0]
    return readings[int(np.argmax(evidence)) if max(evidence) > LEAST_EVIDENCE else 0]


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


def _reading(measured: Measured, kind: str) -> Reading:
    axis, values = measured.axis, measured.values
    is_wavenumbers = measured.unit == "1/cm" or (not measured.unit and axis[0] > LEAST_NIR_PER_CM)
    if kind != "raman" and is_wavenumbers:
        return Reading(kind, 1e7 / axis[axis > 0][::-1], values[:, axis > 0][:, ::-1])
    return Reading(kind, axis * (1000 if kind != "raman" and axis[-1] < 30 else 1), values)  # from µm


def _evidence(reading: Reading) -> float:
    sample = Reading(reading.kind, reading.axis, reading.values[spread(len(reading.values))])
    usable = sample.values[lacks_of(sample) == ""]
    return Identifier(reading.domain, reading.kind).evidence(reading.axis, usable) if len(usable) else 0


def lacks_of(reading: Reading) -> np.ndarray:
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


def are_black(reading: Reading, is_percent: bool) -> list[bool]:
    """It only words a refusal, so per cent may be told from fractions by the file's level."""
    inside = reading.values[:, slice(*np.searchsorted(reading.axis, NIR.bands))]
    if reading.kind == "raman" or not inside.shape[1]:
        return [False] * len(inside)
    level = typical(inside[:, :: max(inside.shape[1] // 16, 1)])[:, 0]
    if reading.kind == "absorbance":
        return (level > -np.log10(BLACK_BELOW)).tolist()
    is_percent = is_percent or typical(level[None]).item() > PER_CENT_ABOVE
    return (level < BLACK_BELOW * (100 if is_percent else 1)).tolist()
