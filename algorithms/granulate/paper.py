"""The paper's fusion model: a network names the pair, PLS gives the shares, and least squares validates."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from algorithms.cache import Arrays
from algorithms.granulate import cnn, cnn_training
from algorithms.granulate.analysis import Analyser, Analysis
from algorithms.granulate.library import Library
from algorithms.granulate.pair_pls import PairRegressors
from algorithms.granulate.simulator import Mixtures, as_exposed
from algorithms.granulate.validator import best_threshold, squared_residuals
from instruments.readings import Floats, Ints, Spectra

HELD_OUT_MIXTURES = 3000
"""Simulated afresh from the training scans, for the learning curve and the validator's threshold."""
FULL_PAIR_COUNT = 300
MOST_EPOCH_STRETCH = 4


class PaperFusion(Analyser):
    def __init__(
        self,
        schedule: cnn_training.Schedule,
        mixtures: int,
        seed: int = 0,
        progress: Callable[[float], None] = lambda fraction: None,
    ) -> None:
        self.schedule = schedule
        self.mixtures = mixtures
        self.seed = seed
        self.progress = progress

    def fit(self, library: Library, pairs: Ints | None = None) -> Self:
        pairs = library.all_pairs() if pairs is None else pairs
        rng, count = np.random.default_rng(self.seed), len(pairs)
        training = Mixtures.draw(library, pairs, self.mixtures, rng)
        held_out = Mixtures.draw(library, pairs, math.ceil(min(HELD_OUT_MIXTURES / count, self.mixtures)), rng)
        self._adopt(library, pairs)
        self.training_shares_ = training.first_share.reshape(count, -1)
        rows = np.arange(len(training.pair)).reshape(count, -1)
        self.regressors_ = PairRegressors.search(
            lambda pair: training.exposed(rows[pair]), self.training_shares_, self._sensor_index
        )

        schedule = self.schedule
        if schedule.one_cycle:  # with few pairs an epoch is too short for a shortened schedule to converge
            stretch = np.clip(FULL_PAIR_COUNT / count, 1, MOST_EPOCH_STRETCH)
            schedule = replace(schedule, epochs=round(schedule.epochs * stretch))
        self.classifier_ = cnn_training.train(training, held_out, count, schedule, self.seed, self.progress)
        held_out_spectra = held_out.exposed()
        named = self.classifier_.probabilities(held_out_spectra).argmax(axis=1)
        self.threshold_ = best_threshold(self._residuals(held_out_spectra, named), named != held_out.pair)
        return self

    def share_given_pair(self, spectra: Spectra, first: Ints, second: Ints) -> Floats:
        pair = self._pair_index[first, second]
        share = self.regressors_.predict(as_exposed(spectra), pair)
        return np.where(self.pairs_[pair, 0] == first, share, 1 - share)

    def to_arrays(self) -> Arrays:
        return {
            "pairs": self.pairs_,
            "threshold": np.array([self.threshold_]),
            **{f"pls.{name}": array for name, array in vars(self.regressors_).items()},
            **{f"cnn.{name}": array for name, array in self.classifier_.arrays.items()},
        }

    def restore(self, library: Library, arrays: Arrays) -> Self:
        def section(prefix: str) -> Arrays:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        self._adopt(library, arrays["pairs"])
        self.threshold_ = float(arrays["threshold"][0])
        self.regressors_ = PairRegressors(**section("pls."))
        self.classifier_ = cnn.Classifier(section("cnn."), len(self._sensor_index), len(self.pairs_))
        return self

    def _adopt(self, library: Library, pairs: Ints) -> None:
        self.names_, self.pairs_ = library.names, pairs
        self._sensor_index = library.spectra.axis.sensor_index
        self._means = library.means(as_exposed(library.spectra))
        self._pair_index = np.zeros((len(self.names_),) * 2, int)
        self._pair_index[pairs[:, 0], pairs[:, 1]] = self._pair_index[pairs[:, 1], pairs[:, 0]] = range(len(pairs))

    def _analyse(self, spectra: Spectra) -> Analysis:
        exposed = as_exposed(spectra)
        probabilities = self.classifier_.probabilities(exposed)
        pair = probabilities.argmax(axis=1)
        share = self.regressors_.predict(exposed, pair).clip(0, 1)
        members, is_first_major = self.pairs_[pair], share[:, None] >= 0.5
        major, minor = np.where(is_first_major, members, members[:, ::-1]).T
        minor_share, no_limit = np.minimum(share, 1 - share), np.full(len(pair), np.nan)
        misfit = self._residuals(exposed, pair) / self.threshold_
        return Analysis(major, minor, minor_share, minor_share > 0, no_limit, probabilities.max(axis=1), misfit)

    def _residuals(self, exposed: Floats, pair: Ints) -> Floats:
        first, second = self.pairs_[pair].T
        return squared_residuals(exposed, self._means[first], self._means[second], self._sensor_index)
