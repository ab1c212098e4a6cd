"""What rows measured on one instrument would look like on another, from standards that both have measured."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from instruments.readings import Floats, Ints

LEAST_STANDARDS = 3
FOLDS, COPIES = 5, 2
HALF_WINDOW = 2
FORMS = {"an offset": (0, 1e9), "a gain and an offset": (0, 1e-3), "a moving window": (HALF_WINDOW, 1e-3)}
"""Piecewise direct standardisation: each one's half-width in points, and its pull towards no change."""
CLEARLY_BETTER = 0.5
"""A few standards flatter a richer form, so it must leave under this share of the simpler one's error."""


def for_both(rows: Floats, fold: Ints, on_first: Floats, on_second: Floats) -> tuple[Floats, str]:
    """Copies of `rows` to fit a model to, as copies by rows by points; and the form of the map in words.

    Each copy carries what the map left unexplained of one standard, so that the model learns to ignore it. A standard
    serves one fold only, so that the search favours what also works on differences that it has not seen.
    """
    count, tried = len(on_first), []
    with jax.enable_x64():
        for name, form in FORMS.items():
            mapped = partial(_mapped, on_first, on_second, *form)
            left = on_second - [mapped(1 - own, on_first[index, None])[0] for index, own in enumerate(np.eye(count))]
            tried.append((float(np.diff(left).std()), name, mapped, left))
        chosen = tried[0]
        for other in tried[1:]:
            chosen = other if other[0] < CLEARLY_BETTER * chosen[0] else chosen
        _, name, mapped, left = chosen
        moved = np.asarray(mapped(np.ones(count), rows))
    copies = np.array([moved] * COPIES)
    for number in range(fold_count := fold.max() + 1):
        own, is_in = left[number::fold_count], fold == number
        copies[:, is_in] += own[(np.arange(is_in.sum()) + np.arange(COPIES)[:, None]) % len(own)]
    # An offset is only ever measured roughly, so the rows without it teach the model to ignore it altogether.
    return np.concatenate([copies, rows[None]]) if chosen is tried[0] else copies, name


@partial(jax.jit, static_argnums=2)
def _mapped(first: Array, second: Array, half_window: int, pull: float, is_used: Array, rows: Array) -> Array:
    points = first.shape[1]
    window = np.clip(np.arange(points)[:, None] + np.arange(-half_window, half_window + 1), 0, points - 1)
    centre, offset = (is_used @ each / is_used.sum() for each in (first, second - first))
    near = ((first - centre) * is_used[:, None])[:, window]
    scatter = jnp.einsum("spi,spj->pij", near, near)
    ridge = (pull * scatter[:, half_window, half_window, None, None] + 1e-30) * jnp.eye(window.shape[1])
    slopes = jnp.linalg.solve(scatter + ridge, jnp.einsum("spi,sp->pi", near, second - first - offset)[..., None])
    return rows + offset + ((rows - centre)[:, window] * slopes[..., 0]).sum(axis=2)
