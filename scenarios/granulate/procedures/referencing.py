"""Taking dark and white references with the probe over the white tile."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.interfaces import Lamp
from instruments.readings import Ints, RawSpectrum, SpectrometerInfo
from scenarios.granulate.procedures.exposure import Exposure, filling
from scenarios.granulate.settings import GranulateSettings
from scenarios.references import SATURATED_ABOVE, Reference, linearised

Measure = Callable[[Mapping[str, Exposure]], dict[str, RawSpectrum]]

WHITE_S = 6.0
"""Longer than a scan, because a reference's noise stays in every scan that uses it."""
LONG_DARK = Exposure(1.0, 4)
SHORT_DARK_AVERAGES = 100
FILAMENT_COOLING_S = 0.5
LEAST_WHITE = 0.002
"""Of full scale, at the dimmest pixel that is used."""


def take_references(
    measure: Measure,
    lamp: Lamp,
    clock: Clock,
    infos: Mapping[str, SpectrometerInfo],
    pixels: Mapping[str, Ints],
    settings: GranulateSettings,
    warm_up_s: float,
) -> dict[str, Reference]:
    lamp.switch(False)
    clock.sleep(FILAMENT_COOLING_S)
    short = measure({role: Exposure(info.min_integration_s, SHORT_DARK_AVERAGES) for role, info in infos.items()})
    long = measure(dict.fromkeys(infos, LONG_DARK))
    darks = {role: _dark_reference(role, infos[role], pixels[role], short[role], long[role]) for role in infos}
    lamp.switch(True)
    clock.sleep(warm_up_s)

    typical_s = {role: _typical_integration_s(measure, role, darks[role], infos[role], settings) for role in infos}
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
    measure: Measure, role: str, dark: Reference, info: SpectrometerInfo, settings: GranulateSettings
) -> float:
    """The time at which the white tile reaches `white_level`, approached from below."""
    integration_s, longest_s = info.min_integration_s, min(settings.max_integration_s, info.max_integration_s)
    for _ in range(2):
        peak_counts_s = dark.counts_s(measure({role: Exposure(integration_s, 1)})[role]).max()
        wanted_s = settings.white_level * info.full_scale_counts / max(peak_counts_s + dark.dark_counts_s.max(), 1)
        integration_s = float(np.clip(wanted_s, info.min_integration_s, longest_s))
    return integration_s
