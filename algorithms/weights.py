"""A Flax network as named arrays."""

from collections.abc import Callable
from typing import TypeVar

import jax.numpy as jnp
import numpy as np
from flax import nnx

from algorithms.cache import Arrays

Module = TypeVar("Module", bound=nnx.Module)


def to_arrays(network: nnx.Module) -> Arrays:
    return {_name(path): np.asarray(value[...]) for path, value in nnx.to_flat_state(nnx.state(network))}


def from_arrays(build: Callable[[], Module], arrays: Arrays) -> Module:
    network = nnx.eval_shape(build)
    for path, variable in nnx.to_flat_state(nnx.state(network)):
        variable.set_value(jnp.asarray(arrays[_name(path)], jnp.float32))
    return network


def _name(path: tuple[object, ...]) -> str:
    return ".".join(map(str, path))
