"""Applying a compiled function to any number of rows."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from numpy.typing import NDArray

Result = TypeVar("Result")


def in_batches(function: Callable[..., Result], size: int, *arrays: NDArray[Any]) -> Result:
    """Call `function` on one row or on `size` rows at a time, so that it compiles for two shapes at most."""
    count = len(arrays[0])
    if count == 1:
        return jax.tree.map(np.asarray, function(*arrays))
    results = []
    for start in range(0, max(count, 1), size):
        batch = [array[start : start + size] for array in arrays]
        if (missing := size - len(batch[0])) > 0:
            batch = [np.concatenate([rows, np.ones((missing, *rows.shape[1:]), rows.dtype)]) for rows in batch]
        results.append(function(*batch))
    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *results)
