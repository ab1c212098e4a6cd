"""Results that take long to compute, kept on disk."""

import ast
import hashlib
import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from algorithms.jax_settings import configure_jax

Arrays = dict[str, NDArray[Any]]


def cache_folder() -> Path:
    return Path(os.environ.get("POLYTWIN_CACHE") or user_cache_path("polytwin"))


def open_cache() -> None:
    cache_folder().mkdir(parents=True, exist_ok=True)
    configure_jax(compilations=cache_folder() / "jax")


def digest(*parts: object) -> str:
    """A hash of arrays, and of other values by their `repr`."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            hasher.update(repr(part).encode())
    return hasher.hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached(sources: Sequence[Path], inputs: Sequence[object], compute: Callable[[], Arrays]) -> Arrays:
    """`compute()`, remembered under its inputs, the code in `sources`, the libraries and the kind of processor."""
    import jax

    code = [ast.dump(ast.parse(source.read_bytes())) for source in sources]
    key = digest(code, jax.default_backend(), [version(library) for library in ("jax", "flax", "optax")], *inputs)
    path = cache_folder() / "fits" / f"{sources[0].stem}-{key[:32]}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            return load_file(path)
        except FileNotFoundError, SafetensorError:
            arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
            save_file(arrays, path)
            return arrays
