"""A principal-component model of each class, and the paper's D and Q scores."""

from collections.abc import Callable
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import betainc, ndtr
from sklearn.base import BaseEstimator, ClassifierMixin

from algorithms.batching import in_batches
from instruments.readings import Floats, Ints

OUTLIER_SCORE = 0.01
MOST_COMPONENTS = 40
LEFT_OUT_SPACE = 64
"""A model without one sample is sought among this many components of the whole. That is exact for smaller classes."""
COMBINATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "q": lambda d, q: q,
    "d": lambda d, q: d,
    "minimum": np.minimum,
    "mean": lambda d, q: (d + q) / 2,
    "geometric": lambda d, q: np.sqrt(d * q),
}


def _in_double_precision[Function](function: Function) -> Function:
    """The residuals' variance is a millionth of the whole, and the Q score needs its cube."""
    return jax.enable_x64()(function)


class ClassModel(NamedTuple):
    mean: Floats
    loadings: Floats
    """Zero beyond the components that are used, so that every class has one shape."""
    variances: Floats
    components: int
    samples: int
    thetas: Floats
    """The traces of the residuals' covariance, of its square and of its cube."""
    d_factor: float


@_in_double_precision
def class_model(rows: Floats, components: int | None = None, is_papers: bool = True) -> ClassModel:
    """Without `is_papers` it is the textbook's: the residuals are not left out, and D is scaled for a taught sample."""
    count, mean = len(rows), rows.mean(axis=0)
    centred = rows - mean
    variances, loadings = (np.asarray(part) for part in _principal(centred.T @ centred / (count - 1)))
    most = max(1, min(MOST_COMPONENTS, count - 3, int((variances > 1e-12 * variances[0]).sum()) - 1))
    scores, inflation = centred @ loadings, count / (count - 1)
    # Without a sample the mean moves away from it, and the scatter loses one outer product.
    absorbed = in_batches(lambda batch: _absorbed(variances * (count - 1), inflation, batch), 32, scores)
    left_out = inflation * (centred[:, None] - np.cumsum(absorbed[:, : most + 1], axis=1) @ loadings.T)
    if components is None:
        press = np.square(left_out).sum(axis=(0, 2))
        rss = np.square(centred).sum() - (count - 1) * np.cumsum(variances[: len(press)])
        components = 1 + int(np.r_[press[1:most] > rss[: most - 1], True].argmax())
    used = loadings * (np.arange(len(variances)) < components)
    residuals = left_out[:, components - 1] if is_papers else centred - centred @ used @ used.T
    eigenvalues = np.linalg.svd(residuals, compute_uv=False) ** 2 / (count - 1)
    d_factor = components * (count - 1) / (count - components) * ((count + 1) / count if is_papers else 1)
    thetas = np.array([(eigenvalues**power).sum() for power in (1, 2, 3)])
    return ClassModel(mean, used, variances.clip(1e-300), components, count, thetas, d_factor)


@_in_double_precision
def d_and_q_scores(model: ClassModel, rows: Floats) -> tuple[Floats, Floats]:
    return in_batches(lambda batch: _scores(model, batch), 128, rows)


class Simca(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, combination: str = "geometric") -> None:
        self.combination = combination

    def fit(self, rows: Floats, labels: Ints) -> Self:
        self.classes_ = np.unique(labels)
        self.models_ = [class_model(rows[labels == label]) for label in self.classes_]
        return self

    def decision_function(self, rows: Floats) -> Floats:
        combine = COMBINATIONS[self.combination]
        return np.transpose([combine(*d_and_q_scores(model, rows)) for model in self.models_])

    def predict(self, rows: Floats) -> Ints:
        """-1 for an outlier."""
        scores = self.decision_function(rows)
        return np.where(scores.max(axis=1) < OUTLIER_SCORE, -1, self.classes_[scores.argmax(axis=1)])


@jax.jit
def _principal(covariance: Array) -> tuple[Array, Array]:
    variances, loadings = jnp.linalg.eigh(covariance)
    return variances[::-1][:LEFT_OUT_SPACE], loadings[:, ::-1][:, :LEFT_OUT_SPACE]


@jax.jit
def _absorbed(scatters: Array, inflation: float, scores: Array) -> Array:
    """For each sample, the part of it that lies along each component of the model without it."""

    def one(score: Array) -> Array:
        axes = jnp.linalg.eigh(jnp.diag(scatters) - inflation * jnp.outer(score, score))[1].T[::-1]
        return (axes @ score)[:, None] * axes

    return jax.vmap(one)(scores)


@jax.jit
def _scores(model: ClassModel, rows: Array) -> tuple[Array, Array]:
    scores = (rows - model.mean) @ model.loadings
    f_value = (scores**2 / model.variances).sum(axis=1) / model.d_factor
    freedom = model.samples - model.components
    d_score = betainc(freedom / 2, model.components / 2, freedom / (freedom + model.components * f_value))

    q_value = jnp.square(rows - model.mean - scores @ model.loadings.T).sum(axis=1)
    theta1, theta2, theta3 = model.thetas
    # h0 keeps its sign: it is negative when one residual direction dominates, and its root would reverse the tails.
    h0 = 1 - 2 * theta1 * theta3 / (3 * theta2**2)
    z = theta1 * ((q_value / theta1) ** h0 - 1 - theta2 * h0 * (h0 - 1) / theta1**2) / (h0 * jnp.sqrt(2 * theta2))
    return d_score, ndtr(-z)
