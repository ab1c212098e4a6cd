"""The grid search in ikpls, with a process for each core: ikpls_search.py WORK.npz REPEATS

Its JAX `cross_validate` is not tried, since it compiles anew at every call. Compiling `stateless_fit` once is faster.
"""

import contextlib
import io
import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from multiprocessing import get_context
from typing import Any

import ikpls.fast_cross_validation.numpy
import ikpls.jax
import ikpls.numpy
import jax
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.signal import savgol_filter

Floats = NDArray[np.float64]
FOLDS, FEWEST_COMPONENTS, MOST_COMPONENTS = 10, 2, 8
TRIAL_PAIRS = 16

jax.config.update("jax_enable_x64", True)
with np.load(sys.argv[1]) as work:
    SPECTRA, SHARES, SENSOR_POINTS = work["spectra"], work["shares"], np.bincount(work["sensor_index"])
ROWS = np.arange(SHARES.shape[1])
FOLD = ROWS * FOLDS // len(ROWS)
TRAINING, LEFT_OUT = (np.array([ROWS[(fold == FOLD) == is_out] for fold in range(FOLDS)]) for is_out in (False, True))
FILTERS = [
    sparse.block_diag([sparse.csr_array(savgol_filter(np.eye(n), 3, 2, order, axis=0)) for n in SENSOR_POINTS], "csr")
    for order in (1, 2)
]
"""As matrices, which is faster than calling the filter. Without a derivative it changes nothing."""
JAX_PLS = ikpls.jax.PLS(algorithm=1)


def fast_cross_validation(algorithm: int, x: Floats, y: Floats) -> Floats:
    pls = ikpls.fast_cross_validation.numpy.PLS(algorithm, copy=False)
    with contextlib.redirect_stdout(io.StringIO()):
        found = pls.cross_validate(x, y, MOST_COMPONENTS, FOLD, lambda _, predicted: predicted, n_jobs=1, verbose=0)
    return np.hstack(list(found.values()))[..., 0]


def numpy_folds(x: Floats, y: Floats) -> Floats:
    pls, folds = ikpls.numpy.PLS(copy=False), zip(TRAINING, LEFT_OUT, strict=True)
    return np.hstack([pls.fit(x[rows], y[rows], MOST_COMPONENTS).predict(x[out]) for rows, out in folds])[..., 0]


@partial(jax.jit, static_argnums=0)
def jax_folds(folds_at_once: int | None, x: jax.Array, y: jax.Array) -> jax.Array:
    def fold(rows: tuple[jax.Array, jax.Array]) -> jax.Array:
        coefficients, *_, x_mean, y_mean, x_std, y_std = JAX_PLS.stateless_fit(x[rows[0]], y[rows[0]], MOST_COMPONENTS)
        return JAX_PLS.stateless_predict(x[rows[1]], coefficients, None, x_mean, x_std, y_mean, y_std)

    return jax.lax.map(fold, (TRAINING, LEFT_OUT), batch_size=folds_at_once).swapaxes(0, 1).reshape(-1, len(y))


MODES: dict[str, Callable[..., Any]] = {
    "fast cross-validation 1": partial(fast_cross_validation, 1),
    "fast cross-validation 2": partial(fast_cross_validation, 2),
    "NumPy": numpy_folds,
    "JAX": partial(jax_folds, None),
    "JAX with vmap": partial(jax_folds, FOLDS),
}


def search(mode: str, pair: int) -> dict[str, Any]:
    raw, y = SPECTRA[pair].astype(float), SHARES[pair, :, None]
    filtered = [raw, *(np.ascontiguousarray((matrix @ raw.T).T) for matrix in FILTERS)]
    left_out = np.array([MODES[mode](x, y) for x in filtered])[:, FEWEST_COMPONENTS - 1 :]
    error = ((left_out - y[:, 0]) ** 2).mean(axis=2)
    derivative, index = best = np.unravel_index(error.argmin(), error.shape)
    x, components = filtered[derivative], int(index + FEWEST_COMPONENTS)
    return {
        "derivative": derivative,
        "components": components,
        "cross_validated": left_out[best],
        "fitted": ikpls.numpy.PLS().fit(x, y, components).predict(x, components)[:, 0],
    }


def warm_up() -> None:
    for mode in MODES:
        search(mode, 0)


def compiling_s(mode: str) -> float:
    start_s = time.perf_counter()
    search(mode, 0)
    return time.perf_counter() - start_s if "JAX" in mode else 0


def main() -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", PJRT_NPROC="1")
    cores, context = os.cpu_count() or 1, get_context("spawn")
    with ProcessPoolExecutor(cores, context, warm_up) as pool:

        def run(mode: str, pairs: int) -> tuple[float, list[dict[str, Any]]]:
            start_s = time.perf_counter()
            found = list(pool.map(partial(search, mode), range(pairs), chunksize=4))
            return time.perf_counter() - start_s, found

        rounds_s = [[run(mode, TRIAL_PAIRS)[0] / TRIAL_PAIRS for mode in MODES] for _ in range(3)]
        trials_s = dict(zip(MODES, np.min(rounds_s, axis=0), strict=True))
        fastest = min(trials_s, key=trials_s.__getitem__)
        times_s, (found, *_) = zip(*(run(fastest, len(SHARES)) for _ in range(int(sys.argv[2]))), strict=True)
    answer = {name: np.array([pair[name] for pair in found]).tolist() for name in found[0]}
    times = {"running_s": min(times_s), "compiling_s": compiling_s(fastest), "trials_s": trials_s}
    print(json.dumps(answer | times | {"version": version("ikpls")}))


if __name__ == "__main__":
    main()
