"""The two ways in which spectra mix, each as a Gaussian model in a small subspace.

Light that crosses both materials mixes their absorbances, as in the paper. Pellets that lie side by side mix
their reflectances. Under either law a mixture of a major material with a share q of a minor one has the mean
(1 - q) major + q minor and the covariance w1(q) A + w2(q) B, where A is the major's and B is the minor's plus
the pair's crosstalk.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from algorithms.granulate.variation import Variation, crosstalk, log_reflectance
from instruments.readings import Floats, Ints, SpectralAxis

LAWS = ABSORBANCE, REFLECTANCE = 0, 1
BED_EXPONENT = 0.85
"""Light that passes between pellets favours the darker one, so a bed mixes as a power of reflectance below one."""
DIMENSIONS = 48
"""Of the basis, which grows by one for each material past the usual number."""
USUAL_MATERIALS = 25
MOST_PAIRS_FOR_BASIS = 300


def mixing_values(law: int, logs: Any) -> Any:
    """What mixes linearly under a law, from the logarithm of reflectance in a NumPy or JAX array."""
    return logs.__array_namespace__().exp(BED_EXPONENT * logs) if law == REFLECTANCE else logs


@dataclass(frozen=True, eq=False)
class Subspace:
    """One law's view of the library. Coordinates are (spectrum - origin) / noise @ basis."""

    law: int
    axis: SpectralAxis
    logs: Floats
    """Each material's mean logarithm of reflectance."""
    origin: Floats
    noise: Floats
    basis: Floats
    means: Floats
    covariances: Floats
    outside: Floats
    """Each material's expected squared length outside the basis."""

    @classmethod
    def of(cls, law: int, variations: Sequence[Variation], axis: SpectralAxis, dimensions: int = DIMENSIONS) -> Self:
        logs = np.array([variation.mean for variation in variations])
        values = mixing_values(law, logs)
        slopes = BED_EXPONENT * values if law == REFLECTANCE else np.ones_like(logs)
        noise_variances = np.array([variation.noise_variance for variation in variations]) * slopes**2
        origin, noise = values.mean(axis=0), np.sqrt(noise_variances.mean(axis=0))
        means, noise_variances = (values - origin) / noise, noise_variances / noise**2
        factors = [variation.factors * slope / noise for variation, slope in zip(variations, slopes, strict=True)]

        spanned = [means * np.sqrt(len(means)), *factors]
        if law == REFLECTANCE:
            pairs = np.transpose(np.triu_indices(len(means), 1))
            pairs = pairs[:: -(-len(pairs) // MOST_PAIRS_FOR_BASIS)]
            weight = np.sqrt(len(means) / len(pairs))
            spanned += list(crosstalk(values[pairs[:, 0]], values[pairs[:, 1]], axis) * (weight / noise))
        rows = np.concatenate(spanned)
        basis = np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, : dimensions + max(0, len(means) - USUAL_MATERIALS)]

        covariances, outside = [], []
        for own, noise_variance in zip(factors, noise_variances, strict=True):
            inside = own @ basis
            covariances.append(inside.T @ inside + (basis.T * noise_variance) @ basis)
            outside.append((own**2).sum() + noise_variance.sum() - np.trace(covariances[-1]))
        return cls(law, axis, logs, origin, noise, basis, means @ basis, np.array(covariances), np.maximum(outside, 1))

    def coordinates(self, reflectance: Floats) -> tuple[Floats, Floats]:
        """And the squared length that is left outside the basis."""
        scaled = (mixing_values(self.law, log_reflectance(reflectance)) - self.origin) / self.noise
        inside = scaled @ self.basis
        return inside, ((scaled - inside @ self.basis.T) ** 2).sum(axis=1)

    def distances(self, reflectance: Floats, material: Ints) -> tuple[Floats, Floats]:
        """Of pure scans from their own material, inside and outside the basis, each expected to be one."""
        inside, outside = self.coordinates(reflectance)
        offsets, precisions = inside - self.means[material], np.linalg.inv(self.covariances)
        squared = np.array([offset @ precisions[own] @ offset for offset, own in zip(offsets, material, strict=True)])
        return squared / inside.shape[1], outside / self.outside[material]

    def minors_of(self, major: int) -> tuple[Floats, Floats, Floats]:
        """For each minor material, the step to its mean, its B, and its squared length outside the basis."""
        steps = self.means - self.means[major]
        steps[major, 0] = 1  # no pair, and never used, but it keeps the arithmetic finite
        if self.law == ABSORBANCE:
            return steps, self.covariances, self.outside
        values = mixing_values(self.law, self.logs)
        factors = crosstalk(values[[major]], values, self.axis) / self.noise
        inside = (factors.reshape(-1, len(self.basis)) @ self.basis).reshape(*factors.shape[:2], -1)
        outside = (factors**2).sum(axis=(1, 2)) - (inside**2).sum(axis=(1, 2))
        return steps, self.covariances + inside.mT @ inside, self.outside + outside
