"""Applying a compiled function to any number of rows."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

MOST_THREADS = 4
"""Each has scratch memory of its own, and between calls they queue for the interpreter."""


def in_batches[Result](function: Callable[..., Result], size: int, *arrays: NDArray[Any]) -> Result:
    """Call `function` on one row or on `size` rows at a time, so that it compiles for two shapes at most."""
    return _in_batches(lambda work, starts: list(map(work, starts)), function, size, arrays)


def in_parallel_batches[Result](function: Callable[..., Result], size: int, *arrays: NDArray[Any]) -> Result:
    """The same, for a function of many small steps, which XLA cannot spread over the cores by itself."""
    return _in_batches(on_threads, function, size, arrays)


def on_threads[Result](work: Callable[[int], Result], items: Sequence[int]) -> list[Result]:
    """The first item runs alone, so that it is compiled once. A context such as `jax.enable_x64` belongs in `work`."""
    first = work(items[0])
    threads = int(os.environ.get("PJRT_NPROC") or os.cpu_count() or 1)  # a study's workers have one each
    with ThreadPoolExecutor(min(threads, MOST_THREADS)) as pool:
        return [first, *pool.map(work, items[1:])]


def _in_batches[Result](
    mapped: Callable[[Callable[[int], Result], range], list[Result]],
    function: Callable[..., Result],
    size: int,
    arrays: Sequence[NDArray[Any]],
) -> Result:
    count = len(arrays[0])
    if count == 1:
        return jax.tree.map(np.asarray, function(*arrays))

    def from_row(start: int) -> Result:
        batch = [array[start : start + size] for array in arrays]
        if (missing := size - len(batch[0])) > 0:
            batch = [np.concatenate([rows, np.ones((missing, *rows.shape[1:]), rows.dtype)]) for rows in batch]
        return jax.tree.map(np.asarray, function(*batch))

    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *mapped(from_row, range(0, max(count, 1), size)))
