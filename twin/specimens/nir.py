"""The NIR reflectance of films, sheets, pellets, foams and fibres, of any colour and on any backing. Every spread
here is assumed."""

from functools import cache

import numpy as np

from instruments.readings import Floats
from twin.materials.coefficients import POLYMER_LORENTZ_FRACTION, WAVELENGTH_NM, additive_per_cm
from twin.materials.constituents import constituents
from twin.physics.bands import band_sum
from twin.physics.layers import over, pellet
from twin.specimens.substances import (
    NO_BANDS,
    NON_PLASTIC,
    OTHER_POLYMER,
    log_uniform,
    one_of,
    outsider,
    sometimes,
    substances,
    varied,
)

GRID_NM = np.arange(820.0, 2000.0, 4.0)
REFRACTIVE_INDEX = 1.53
LIKE_PE = {"PP": 0.15, "PS": 0.05, "PVC": 0.2, "PA": 0.6}
"""The most of a grade that is aliphatic beyond its polymer: ethylene units, rubber, plasticiser, longer chains."""
FILLERS_PCT = {"talc": 30, "chalk": 40, "glass-fibre": 40, "titanium-white": 5}
CARBON_PCT = (0.0005, 2.0)
PAPER_CHANCE, FRINGE_CHANCE, WET_CHANCE = 0.08, 0.04, 0.06


def reflectance(rng: np.random.Generator, labels: list[str]) -> Floats:
    """One specimen a row, on GRID_NM."""
    count = len(labels)
    absorption_per_cm = np.array([band_sum(GRID_NM, _bands(rng, label), POLYMER_LORENTZ_FRACTION) for label in labels])
    absorption_per_cm += log_uniform(rng, 0.02, 0.5, count)
    scattering_per_cm = log_uniform(rng, 0.3, 600, count) * (1 - sometimes(rng, 0.3, count))
    scattering_per_cm = scattering_per_cm * (1200 / GRID_NM) ** rng.uniform(0, 2.5, (count, 1))
    for name, amount_pct in _additives_pct(rng, count).items():
        absorbed, scattered = _additive(name)
        absorption_per_cm += amount_pct * absorbed
        scattering_per_cm += amount_pct * scattered

    thickness_cm = log_uniform(rng, 0.004, 0.8, count)
    reflected, transmitted = pellet(absorption_per_cm, scattering_per_cm, thickness_cm, REFRACTIVE_INDEX)
    backing = np.where(sometimes(rng, 0.75, count), rng.uniform(0.3, 1, (count, 1)), rng.uniform(0.02, 0.3, (count, 1)))
    paper = np.exp(-band_sum(GRID_NM, substances().non_plastics["cellulose"].nir, 0) * rng.uniform(0, 0.1, (count, 1)))
    body = over(reflected, transmitted, backing * paper ** sometimes(rng, PAPER_CHANCE, count))
    water_cm = sometimes(rng, WET_CHANCE, count) * log_uniform(rng, 0.0005, 0.02, count)
    body *= np.exp(-2 * water_cm * 100 * _additive("water")[0])
    # A probe may catch the mirror image of its lamp, or look past the specimen's edge.
    surface = log_uniform(rng, 0.01, 0.08, count) + sometimes(rng, 0.45, count) * log_uniform(rng, 0.05, 2, count)
    phase = 4 * np.pi * REFRACTIVE_INDEX * log_uniform(rng, 8e3, 1e5, count) / GRID_NM
    fringes = sometimes(rng, FRINGE_CHANCE, count) * log_uniform(rng, 0.002, 0.03, count) * np.cos(phase)
    return (body + surface) * (1 + fringes)


def _bands(rng: np.random.Generator, label: str) -> Floats:
    if label == NO_BANDS:
        return np.zeros((0, 3))
    if label == NON_PLASTIC:
        return varied(rng, outsider(rng, label, "nir") if rng.random() < 0.7 else _mineral(rng), 8, 0.2, 0.3)
    if label == OTHER_POLYMER:
        if (chance := rng.random()) < 0.5:
            return varied(rng, outsider(rng, label, "nir"), 2, 0.12, 0.18)
        return (
            _invented_polymer(rng) if chance < 0.8 else varied(rng, _of(one_of(rng, substances().solids)), 18, 0.3, 0.7)
        )
    bands = [varied(rng, _of(label), 1.5, 0.12, 0.16)]
    # A second overtone against the first, which no data pins down for several polymers.
    bands[0][:, 2] *= (bands[0][:, 0] / 1400) ** rng.normal(0, 0.7)
    bands[0][:, 1] *= rng.lognormal(0, 0.1)
    if rng.random() < 0.4:
        bands.append(_of("PE") * (1, 1.3, rng.uniform(0, LIKE_PE.get(label, 0.02))))
    if rng.random() < 0.15:  # a layer or an impurity of another polymer
        bands.append(_of(one_of(rng, substances().solids)) * (1, 1, rng.uniform(0, 0.12)))
    return np.vstack(bands)


def _invented_polymer(rng: np.random.Generator) -> Floats:
    """A few kinds of C-H bond, each with two overtones and a combination band, and perhaps O-H or N-H."""
    bands = []
    for first_nm in rng.uniform(1620, 1790, rng.integers(2, 5)):
        height, width_nm = rng.uniform(1, 8), rng.uniform(20, 60)
        bands.append((first_nm, width_nm, height))
        bands.append((first_nm * rng.uniform(0.675, 0.705), width_nm, height * rng.uniform(0.05, 0.2)))
        bands.append((rng.uniform(1340, 1450), 1.3 * width_nm, height * rng.uniform(0.04, 0.15)))
    hydrogen_bonded = _mineral(rng) * (1, 1, rng.random() < 0.4)
    return np.vstack([bands, hydrogen_bonded, [(rng.uniform(1800, 1950), 100, rng.uniform(0.5, 4))]])


def _mineral(rng: np.random.Generator) -> Floats:
    count = rng.integers(1, 5)
    return np.column_stack(
        [rng.uniform(1380, 1600, count), log_uniform(rng, 12, 130, count), rng.uniform(0.3, 3, count)]
    )


def _additives_pct(rng: np.random.Generator, count: int) -> dict[str, Floats]:
    amounts: dict[str, Floats] = {
        name: sometimes(rng, 0.06, count) * log_uniform(rng, 0.01, 1, count) for name in constituents().pigments
    }
    amounts |= {
        name: sometimes(rng, 0.12, count) * rng.uniform(0, most, (count, 1)) for name, most in FILLERS_PCT.items()
    }
    amounts["carbon-black"] = sometimes(rng, 0.2, count) * log_uniform(rng, *CARBON_PCT, count)
    amounts["water"] = log_uniform(rng, 0.01, 0.6, count) * (1 + 9 * sometimes(rng, 0.1, count))
    return amounts


@cache
def _additive(name: str) -> tuple[Floats, Floats]:
    absorbed, scattered = (np.interp(GRID_NM, WAVELENGTH_NM, each) for each in additive_per_cm(name))
    return absorbed, scattered


@cache
def _of(polymer: str) -> Floats:
    return np.array(constituents().polymers[polymer].bands, float)
