"""From raw counts to reflectance, through dark and white references."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from instruments.polynomial import horner
from instruments.readings import Floats, Ints, RawSpectrum, Spectra, SpectralAxis

SATURATED_ABOVE = 0.97
"""Of full scale. Less than one, because the device's mean can hide a clipped exposure."""


@dataclass(frozen=True, eq=False)
class Reference:
    """One spectrometer's references, over the pixels that are used."""

    pixels: Ints
    wavelength_nm: Floats
    full_scale_counts: int
    nonlinearity: Floats
    offset_counts: Floats
    dark_counts_s: Floats
    white_counts_s: Floats
    integration_s: float
    """That of the white reference: the paper's typical integration time."""

    def counts_s(self, reading: RawSpectrum) -> Floats:
        """Light alone, linearised. The dark is scaled to the reading's own integration time."""
        total = linearised(reading.counts[self.pixels] - self.offset_counts, self.nonlinearity)
        return total / reading.integration_s - self.dark_counts_s

    def reflectance(self, reading: RawSpectrum) -> Floats:
        return self.counts_s(reading) / self.white_counts_s

    def is_saturated(self, reading: RawSpectrum) -> bool:
        return bool(reading.counts[self.pixels].max() >= SATURATED_ABOVE * self.full_scale_counts)


def linearised(counts: Floats, nonlinearity: Floats) -> Floats:
    return counts / horner(counts, nonlinearity)


def axis_of(references: Mapping[str, Reference]) -> SpectralAxis:
    parts = [reference.wavelength_nm for reference in references.values()]
    sensor_index = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return SpectralAxis(tuple(references), np.concatenate(parts), sensor_index)


def corrected(axis: SpectralAxis, references: Mapping[str, Reference], readings: Mapping[str, RawSpectrum]) -> Spectra:
    """One scan."""
    pairs = [(references[sensor], readings[sensor]) for sensor in axis.sensors]
    return Spectra(
        axis,
        np.concatenate([reference.reflectance(reading) for reference, reading in pairs], dtype=np.float32)[None],
        np.array([[reading.integration_s / reference.integration_s for reference, reading in pairs]], np.float32),
    )
