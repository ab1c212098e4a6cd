"""Choosing a spectrometer's pixels and exposure, and taking its dark and white references."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from instruments.errors import InstrumentError
from instruments.readings import Floats, Ints, RawSpectrum, SpectrometerInfo
from scenarios.references import SATURATED_ABOVE, Reference, linearised


class Exposure(NamedTuple):
    integration_s: float
    averages: int


Measure = Callable[[Mapping[str, Exposure]], dict[str, RawSpectrum]]

MIN_PIXELS = 16
WHITE_S = 6.0
"""Longer than a scan, because a reference's noise stays in every scan that uses it."""
LONG_DARK = Exposure(1.0, 4)
SHORT_DARK_AVERAGES = 100
FILAMENT_COOLING_S = 0.5
LEAST_WHITE = 0.002
"""Of full scale, at the dimmest pixel that is used."""


def filling(duration_s: float, longest_s: float, shortest_s: float) -> Exposure:
    """The fewest equal exposures that fill `duration_s`."""
    averages = math.ceil(duration_s / max(longest_s, shortest_s) - 1e-9)
    return Exposure(max(duration_s / averages, shortest_s), averages)


def pixels_within(role: str, axis: Floats, span: tuple[float, float], unit: str) -> Ints:
    pixels = np.flatnonzero((axis >= span[0]) & (axis <= span[1]))
    if len(pixels) < MIN_PIXELS:
        raise InstrumentError(f"{role}: fewer than {MIN_PIXELS} pixels lie in {span[0]:g}-{span[1]:g} {unit}")
    return pixels


def take_darks(
    measure: Measure, infos: Mapping[str, SpectrometerInfo], pixels: Mapping[str, Ints]
) -> dict[str, Reference]:
    """With the light off. Until a white is added, these give counts a second."""
    short = measure({role: Exposure(info.min_integration_s, SHORT_DARK_AVERAGES) for role, info in infos.items()})
    long = measure(dict.fromkeys(infos, LONG_DARK))
    return {role: _dark_reference(role, infos[role], pixels[role], short[role], long[role]) for role in infos}


def take_whites(
    measure: Measure,
    infos: Mapping[str, SpectrometerInfo],
    darks: Mapping[str, Reference],
    level: float,
    longest_s: float,
) -> dict[str, Reference]:
    """Exposed until the brightest pixel reaches `level`, a fraction of full scale."""
    typical_s = {
        role: _typical_integration_s(measure, role, darks[role], infos[role], level, longest_s) for role in infos
    }
    whites = measure({role: filling(WHITE_S, typical_s[role], infos[role].min_integration_s) for role in infos})
    references = {}
    for role, white in whites.items():
        dark, counts_s = darks[role], darks[role].counts_s(white)
        if dark.is_saturated(white):
            raise InstrumentError(f"{role}: the white reference saturates even at {white.integration_s:g} s")
        if counts_s.min() * white.integration_s < LEAST_WHITE * dark.full_scale_counts:
            raise InstrumentError(
                f"{role}: the white reference is dark at {dark.wavelength_nm[counts_s.argmin()]:.0f} nm; "
                f"check the lamp and the fibre, or narrow settings.{role}_range_nm"
            )
        references[role] = replace(dark, white_counts_s=counts_s, integration_s=white.integration_s)
    return references


def _dark_reference(
    role: str, info: SpectrometerInfo, pixels: Ints, short: RawSpectrum, long: RawSpectrum
) -> Reference:
    """Two darks give each pixel's offset and dark current, and so the dark at any integration time."""
    if long.counts[pixels].max() >= SATURATED_ABOVE * info.full_scale_counts:
        raise InstrumentError(f"{role}: the dark reference saturates; the sensor is too warm, or light leaks in")
    nonlinearity = np.array(info.nonlinearity)
    rise = linearised(long.counts[pixels].astype(float) - short.counts[pixels], nonlinearity)
    dark_counts_s = rise / (long.integration_s - short.integration_s)
    return Reference(
        pixels,
        info.wavelength_nm[pixels],
        info.full_scale_counts,
        nonlinearity,
        short.counts[pixels].astype(float) - dark_counts_s * short.integration_s,
        dark_counts_s,
        white_counts_s=np.ones(len(pixels)),
        integration_s=long.integration_s,
    )


def _typical_integration_s(
    measure: Measure, role: str, dark: Reference, info: SpectrometerInfo, level: float, longest_s: float
) -> float:
    """The time at which the white reaches `level`, approached from below."""
    integration_s, longest_s = info.min_integration_s, min(longest_s, info.max_integration_s)
    for _ in range(2):
        peak_counts_s = dark.counts_s(measure({role: Exposure(integration_s, 1)})[role]).max()
        wanted_s = level * info.full_scale_counts / max(float(peak_counts_s + dark.dark_counts_s.max()), 1)
        integration_s = float(np.clip(wanted_s, info.min_integration_s, longest_s))
    return integration_s
