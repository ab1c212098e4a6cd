"""Estimators that choose their own preprocessing and model, and know how well that choosing does."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import jax
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from algorithms.own.committee import Committee, Member
from algorithms.own.kernels import compared
from algorithms.own.nesting import SHRINKAGES, Nesting, Outcome, discriminants, least_squares
from algorithms.own.treatments import Space, Stretches, usual_treatments
from instruments.readings import Floats, Ints

FOLDS, FOLDS_IF_MANY, MANY_ROWS = 10, 5, 1000
LEAST_GROUPS = 3
LANDMARKS = 256
REACH_QUANTILE, REACH_MARGIN, LEAST_REACH = 0.9, 1.5, 1e-6


class Search(BaseEstimator):  # type: ignore[misc]
    """After `fit`, `held_out_` has each row's answer from the whole search, run without that row's fold.

    `stretches` says that the columns are points on an axis.
    """

    gammas: tuple[float, ...]
    most_members: int
    """With few samples the best candidate is partly the luckiest, so the best few are averaged."""
    worst_ratio: float
    """A member's loss is at most this many times the best one's."""
    held_out_: Floats

    def __init__(
        self, stretches: Stretches | None = None, seed: int = 0, progress: Callable[[float], None] | None = None
    ) -> None:
        self.stretches = stretches
        self.seed = seed
        self.progress = progress

    def novelty(self, rows: ArrayLike) -> Floats:
        """Above 1, a row is unlike those that it was fitted to."""
        return self._consult(rows)[1]

    def _consult(self, rows: ArrayLike) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        return self.committee_.consult(validate_data(self, rows, reset=False))

    def _nested(self, *arguments: Any) -> Outcome:
        raise NotImplementedError

    def _in_words(self, setting: int) -> str:
        raise NotImplementedError

    def _search(self, rows: Floats, targets: Floats, strata: Ints, groups: ArrayLike | None) -> Floats:
        group = np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if group.max() + 1 < LEAST_GROUPS:
            raise ValueError(f"nested cross-validation needs {LEAST_GROUPS} groups or more")
        self.fold_ = folds(strata, group, FOLDS if len(rows) <= MANY_ROWS else FOLDS_IF_MANY, self.seed)
        self.landmark_rows_ = marked = _landmarks(strata, group, self.seed)
        stretches = self.stretches or (rows.shape[1],)
        # Padding to a few sizes lets tables of about one size share their compiled code.
        height, width = _padded(len(rows)), min(_padded(len(marked)), LANDMARKS)
        nesting, is_kin = Nesting.of(self.fold_, strata, height), group[:, None] == group[marked]
        treatments, tried = usual_treatments(rows, self.stretches), []
        with jax.enable_x64(), threadpool_limits(1, "blas"):  # matrices this small are slower on several threads
            fixed = jax.device_put((_grown(targets, height, targets.shape[1]), nesting))
            for index, treatment in enumerate(treatments):
                if self.progress:
                    self.progress(index / len(treatments))
                space = Space(treatment, stretches, rows[marked])
                placed = jax.device_put((space.of(rows), space.landmarks))
                for gamma in self.gammas:
                    kernel, squared = map(np.asarray, compared(*placed, np.float64(gamma)))
                    kernels = _grown(kernel, height, width), _grown(kernel[marked], width, width)
                    outcome = jax.tree.map(np.asarray, self._nested(*kernels, *fixed))
                    nearest = np.sqrt(np.where(is_kin, np.inf, squared).min(axis=1))
                    reach = max(REACH_MARGIN * float(np.quantile(nearest, REACH_QUANTILE)), LEAST_REACH)
                    words = self._in_words(int(outcome.setting)) + " on a Gaussian kernel" * (gamma > 0)
                    member = Member(treatment, gamma, words, reach, outcome.weights[: len(marked)], outcome.intercepts)
                    tried.append((member, outcome.loss, outcome.held_out[: len(rows)]))
        members, losses, held_out = zip(*tried, strict=True)
        best = np.argsort(losses, axis=0, kind="stable")[: min(self.most_members, len(members) // 3)]
        of_best = np.take_along_axis(np.array(losses), best, axis=0)
        is_used = of_best / self.worst_ratio <= of_best[0]
        self.ranking_ = [(members[index], float(losses[index][-1])) for index in np.argsort(np.array(losses)[:, -1])]
        self.committee_ = Committee([members[index] for index in best[is_used[:, -1], -1]], rows[marked], stretches)
        answers = np.array(held_out)[best[:, self.fold_], np.arange(len(rows))]
        return answers.mean(axis=0, dtype=float, where=is_used[:, self.fold_, None])


class SearchClassifier(ClassifierMixin, Search):  # type: ignore[misc]
    """Every class weighs the same. `held_out_` holds probabilities."""

    gammas, most_members, worst_ratio = (0.0, 0.5), 5, np.inf

    def fit(self, rows: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        checked, names = validate_data(self, rows, y, dtype=float)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("there is only one class")
        self.held_out_ = self._search(checked, np.eye(len(self.classes_))[labels], labels, groups)
        return self

    def predict_proba(self, rows: ArrayLike) -> Floats:
        return self._consult(rows)[0]

    def predict(self, rows: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(rows).argmax(axis=1)
        return self.classes_[likeliest]

    def _nested(self, *arguments: Any) -> Outcome:
        return discriminants(*arguments)

    def _in_words(self, setting: int) -> str:
        return f"LDA with shrinkage {SHRINKAGES[setting]:g}"


class SearchRegressor(RegressorMixin, Search):  # type: ignore[misc]
    gammas, most_members, worst_ratio = (0.0, 0.1), 12, 2.0

    def fit(self, rows: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        checked, numbers = validate_data(self, rows, y, dtype=float, y_numeric=True)
        held_out = self._search(checked, numbers[:, None].astype(float), np.zeros(len(numbers), int), groups)
        self.held_out_ = held_out[:, 0]
        return self

    def predict(self, rows: ArrayLike) -> Floats:
        return self._consult(rows)[0][:, 0]

    def _nested(self, *arguments: Any) -> Outcome:
        return least_squares(*arguments)

    def _in_words(self, setting: int) -> str:
        return f"PLS with {setting + 1} component{'s' * (setting > 0)}"


def folds(strata: Ints, group: Ints, most: int, seed: int) -> Ints:
    """Each row's fold. A group stays whole."""
    count, fold = min(most, len(np.unique(group))), np.zeros(len(group), int)
    is_stratified = strata.any() and np.bincount(strata).max() >= count
    splitter = (StratifiedGroupKFold if is_stratified else GroupKFold)(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for number, (_, tested) in enumerate(splitter.split(group, strata, group)):
            fold[tested] = number
    return np.unique(fold, return_inverse=True)[1]


def _landmarks(strata: Ints, group: Ints, seed: int) -> Ints:
    """The strata take turns, and so do the groups within each."""
    order = np.random.default_rng(seed).permutation(len(group))
    for owner in (group, strata):
        by_owner = np.argsort(owner[order], kind="stable")
        turn, owners = np.empty(len(order), int), owner[order][by_owner]
        turn[by_owner] = np.arange(len(order)) - np.searchsorted(owners, owners)
        order = order[np.argsort(turn, kind="stable")]
    return order[:LANDMARKS]


def _padded(count: int) -> int:
    step = max(64, 2 ** (count.bit_length() - 3))
    return -(-count // step) * step


def _grown(array: Floats, height: int, width: int) -> Floats:
    return np.pad(array, ((0, height - array.shape[0]), (0, width - array.shape[1])))
