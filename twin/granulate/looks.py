"""Which granulates look alike to the eye."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from instruments.readings import Floats
from twin.materials.coefficients import WAVELENGTH_NM, draw_pellets
from twin.materials.recipe import Recipe
from twin.physics.layers import over, pellet

BLUE_GREEN_RED_NM = ((420, 490), (500, 570), (590, 680))
# Both are assumed, and on the cube root of the reflectance, which the eye sees about evenly.
BLACK_BELOW, ALIKE_WITHIN = 0.33, 0.08


def pairs_by_look(names: Sequence[str], recipes: Mapping[str, Recipe]) -> dict[str, list[tuple[str, str]]]:
    """Each pair is `natural`, `black`, `one_black`, `same_colour` or `other`."""
    colours = {name: _colour(recipes[name]) for name in names}
    pairs: dict[str, list[tuple[str, str]]] = {}
    for pair in combinations(names, 2):
        first, second = (colours[name] for name in pair)
        if all(_is_natural(recipes[name]) for name in pair):
            look = "natural"
        elif blacks := sum(colour.max() < BLACK_BELOW for colour in (first, second)):
            look = "black" if blacks == 2 else "one_black"
        else:
            is_coloured = not any(_is_natural(recipes[name]) for name in pair)
            look = "same_colour" if is_coloured and np.abs(first - second).max() < ALIKE_WITHIN else "other"
        pairs.setdefault(look, []).append(pair)
    return pairs


def _is_natural(recipe: Recipe) -> bool:
    return not any(recipe.pigments.values()) and not recipe.fillers.get("carbon-black")


def _colour(recipe: Recipe) -> Floats:
    """Of a nominal pellet on mid-grey."""
    nominal = draw_pellets(recipe, np.random.default_rng(0), 2, 0, 0)
    layer = pellet(nominal.absorption_per_cm, nominal.scattering_per_cm, nominal.thickness_cm, recipe.refractive_index)
    reflectance = over(*layer, 0.5)[0]
    return np.cbrt([reflectance[slice(*np.searchsorted(WAVELENGTH_NM, band))].mean() for band in BLUE_GREEN_RED_NM])
