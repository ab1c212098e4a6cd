"""A Flax network as named arrays."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np
from flax import nnx

from algorithms.cache import Arrays


def to_arrays(network: nnx.Module) -> Arrays:
    return {_name(path): np.asarray(value[...]) for path, value in nnx.to_flat_state(nnx.state(network))}


def from_arrays[Module: nnx.Module](build: Callable[[], Module], arrays: Arrays) -> Module:
    network = nnx.eval_shape(build)
    for path, variable in nnx.to_flat_state(nnx.state(network)):
        variable.set_value(jnp.asarray(arrays[_name(path)], jnp.float32))
    return network


def _name(path: tuple[object, ...]) -> str:
    return ".".join(map(str, path))
