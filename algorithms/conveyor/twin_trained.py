"""The default method: the network that was trained on the twin."""

from pathlib import Path
from typing import Self

import jax
import numpy as np
from flax import nnx
from safetensors.numpy import load_file
from scipy.special import expit

from algorithms.batching import in_batches
from algorithms.cache import Arrays
from algorithms.conveyor.classifier import Classifier, Items
from algorithms.conveyor.head import LinearHead
from algorithms.conveyor.network import Network, network_input
from algorithms.conveyor.tracker import VIEWS
from algorithms.weights import from_arrays
from instruments.readings import Bools, Floats

WEIGHTS = Path(__file__).with_name("twin_trained.safetensors")
STANDARD_ERRORS = 2.0


class TwinTrained(Classifier):
    """Averages the log-odds of an item's views. Teaching leaves the network as it is, unless a last layer that is
    fitted to the taught items does clearly better on them in cross-validation, as it may on another rig."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    @classmethod
    def shipped(cls) -> Self:
        return cls().restore([], np.zeros(0, bool), load_file(WEIGHTS))

    def fit(self, items: Items, is_pet: Bools) -> Self:
        self.restore(items, is_pet, load_file(WEIGHTS))
        log_odds, features = self._outputs(items)
        self.is_refitted_ = False
        # The head costs a compilation, and cannot win by enough against so few mistakes.
        if ((log_odds > 0) != is_pet).sum() <= STANDARD_ERRORS**2:
            return self
        head = LinearHead(self.seed).fit(features, is_pet.astype(int))
        gains = (expit(log_odds) - is_pet) ** 2 - (head.held_out_[:, 1] - is_pet) ** 2
        if gains.mean() > STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)):
            layer = {"output.kernel": np.diff(head.weights_), "output.bias": np.diff(head.intercept_)}
            self.restore(items, is_pet, self.arrays_ | {name: part.astype(np.float32) for name, part in layer.items()})
            self.is_refitted_ = True
        return self

    def pet_probability(self, items: Items) -> Floats:
        return expit(self._outputs(items)[0])

    def origin(self) -> str:
        effect = "refitted the last layer of" if self.is_refitted_ else "left unchanged"
        return f", which {effect} a network trained on the twin"

    def to_arrays(self) -> Arrays:
        return self.arrays_

    def restore(self, items: Items, is_pet: Bools, arrays: Arrays) -> Self:
        self.arrays_ = arrays
        self.graph_, state = nnx.split(from_arrays(lambda: Network(nnx.Rngs(0)), arrays))
        self.leaves_, self.tree_ = jax.tree.flatten(state)
        return self

    def _outputs(self, items: Items) -> tuple[Floats, Floats]:
        # Always the same number of views, so that nothing is compiled while the belt runs.
        pictures = np.array([[network_input(views[n % len(views)]) for n in range(VIEWS)] for views in items])
        return in_batches(lambda batch: _apply(self.graph_, self.tree_, self.leaves_, batch[0]), 1, pictures)


@jax.jit(static_argnums=(0, 1))
def _apply(
    graph: nnx.GraphDef[Network], tree: jax.tree_util.PyTreeDef, leaves: list[jax.Array], views: jax.Array
) -> tuple[jax.Array, ...]:
    return tuple(output.mean(axis=0, keepdims=True) for output in nnx.merge(graph, tree.unflatten(leaves))(views))
