"""The Raman light of solid specimens, with their pigments, fillers and fluorescence. Every spread here is assumed."""

import numpy as np

from instruments.readings import Floats
from twin.materials.constituents import melt_constants
from twin.physics.bands import band_sum
from twin.specimens.substances import (
    NO_BANDS,
    NON_PLASTIC,
    OTHER_POLYMER,
    log_uniform,
    one_of,
    outsider,
    sometimes,
    substances,
    undulation,
    varied,
)

GRID_PER_CM = np.arange(350.0, 2380.0, 2.5)
MOST_AMORPHOUS = {"PE": 0.8, "PP": 0.6, "PET": 0.7, "PBT": 0.4, "PA": 0.7}
"""The share of a crystallising polymer's light that may have the melt's bands."""
LIKE_PE = {"PP": 0.25, "PS": 0.03, "PVC": 0.1}
LONG_CHAIN_PA = [
    (630, 30, 0.05),
    (945, 24, 0.08),
    (1063, 10, 0.45),
    (1107, 13, 0.5),
    (1296, 13, 0.75),
    (1372, 18, 0.1),
    (1437, 20, 1),
    (1463, 22, 0.25),
    (1636, 18, 0.22),
]
"""PA11 and PA12, which have half as many amide groups."""
RUBBER_BAND = (1666, 16, 0.05)
"""Of the polybutadiene in a high-impact PS."""


def light(rng: np.random.Generator, labels: list[str]) -> tuple[Floats, Floats, Floats]:
    """One specimen a row, on GRID_PER_CM: its own bands, which peak at one; its additives'; its fluorescence."""
    count, lorentz = len(labels), rng.uniform(0.3, 0.9, len(labels))
    own = np.array(
        [band_sum(GRID_PER_CM, _bands(rng, label), share) for label, share in zip(labels, lorentz, strict=True)]
    )
    own /= own.max(axis=1, keepdims=True).clip(1e-9)
    added = np.array([band_sum(GRID_PER_CM, _additives(rng, label), 0.7) for label in labels])
    shape = np.exp(undulation(rng, GRID_PER_CM, count, 8) * rng.uniform(0.1, 1, (count, 1)))
    return (
        own,
        added,
        shape * log_uniform(rng, 0.01, 1, count) * (1 + sometimes(rng, 0.35, count) * log_uniform(rng, 1, 60, count)),
    )


def _bands(rng: np.random.Generator, label: str) -> Floats:
    solids = substances().solids
    if label == NO_BANDS:
        return np.zeros((0, 3))
    if label == NON_PLASTIC:
        return varied(rng, outsider(rng, label, "raman"), 2, 0.2, 0.3) if rng.random() < 0.65 else _dye(rng)
    if label == OTHER_POLYMER:
        if (chance := rng.random()) < 0.5:
            return varied(rng, outsider(rng, label, "raman"), 3, 0.2, 0.35)
        return (
            _invented_polymer(rng) if chance < 0.8 else varied(rng, np.array(solids[one_of(rng, solids)]), 35, 0.4, 0.8)
        )
    amorphous = rng.uniform(0, 1) ** 2 * MOST_AMORPHOUS.get(label, 0)
    bands = [
        np.multiply(solids[label], (1, 1, 1 - amorphous)),
        np.multiply(melt_constants()[label].raman_bands, (1, 1, amorphous)),
    ]
    if rng.random() < 0.3:
        bands.append(np.multiply(solids["PE"], (1, 1.3, rng.uniform(0, LIKE_PE.get(label, 0.02)))))
    if label == "PA" and rng.random() < 0.5:
        share = rng.random()
        bands = [*(each * (1, 1, 1 - share) for each in bands), np.multiply(LONG_CHAIN_PA, (1, 1, share))]
    if label == "PS" and rng.random() < 0.4:
        bands.append(np.multiply([RUBBER_BAND], (1, 1, rng.random())))
    # A drawn fibre or film is oriented, so its bands' heights follow the laser's polarisation.
    return varied(rng, np.vstack(bands), 1.2, 0.15, 0.55 if rng.random() < 0.2 else 0.2)


def _additives(rng: np.random.Generator, label: str) -> Floats:
    known, bands = substances().raman_additives, list[Floats]([np.zeros((0, 3))])
    if label == NO_BANDS:
        return np.multiply(known["carbon"], (1, 1, rng.random() < 0.5))
    for _ in range(rng.poisson(0.6)):
        bands.append(
            varied(rng, np.array(known[one_of(rng, known)]), 1.5, 0.15, 0.3) * (1, 1, log_uniform(rng, 0.05, 4))
        )
    if rng.random() < 0.35:
        bands.append(_dye(rng) * (1, 1, log_uniform(rng, 0.05, 4)))
    if label == "PVC" and rng.random() < 0.5:
        bands.append(varied(rng, np.array(known["phthalate"]), 1.5, 0.15, 0.2) * (1, 1, rng.uniform(0.1, 0.9)))
    return np.vstack(bands)


def _dye(rng: np.random.Generator) -> Floats:
    """An organic colourant: many sharp bands, the strongest where its rings and double bonds stretch."""
    count = rng.integers(4, 22)
    is_ring = rng.random(count) < 0.6
    centres = np.where(is_ring, rng.uniform(1130, 1670, count), rng.uniform(400, 1130, count))
    heights = rng.lognormal(0, 0.9, count) * np.where(is_ring, 1, 0.4)
    return np.column_stack([centres, log_uniform(rng, 7, 24, count), heights / heights.max()])


def _invented_polymer(rng: np.random.Generator) -> Floats:
    """Random skeletal bands, and some of those that most organic polymers share."""
    count = rng.integers(3, 14)
    skeleton = np.column_stack(
        [rng.uniform(420, 1420, count), log_uniform(rng, 9, 45, count), rng.lognormal(-1, 0.7, count)]
    )
    common = np.array(
        [(1448, 28, 0.6), (1303, 26, 0.3), (1608, 14, 0.7), (1733, 24, 0.4), (1001, 7, 0.3), (1655, 24, 0.4)]
    )
    return np.vstack([skeleton, varied(rng, common[rng.random(len(common)) < 0.45], 7, 0.25, 0.6)])
