"""The default method: the distance from each grade's reference, against what a good pellet or lot usually shows."""

from collections.abc import Iterator, Sequence

import jax
import numpy as np
from scipy.linalg import solve_triangular
from threadpoolctl import threadpool_limits

from algorithms.batching import in_batches
from algorithms.dma.fingerprint import Fingerprints, axis_c, fingerprints
from algorithms.dma.identifier import Answer, Identifier, Lesson, Verdict
from algorithms.dma.references import References, departures, fit_references
from instruments.readings import Floats, Sweep

FOLDS = 4
BATCH = 32
STRETCH_SHARE = 0.4
"""Of the largest deviation. The stretch that is named goes on while they stay above it."""
PELLET_WEIGHTS, LOT_WEIGHTS = (0.6, 2.5), (0.9, 4.0)
"""On the distance from the nearest grade, and on what the declared grade adds to it. A bad moulding or an odd lot is
far from every grade, while another grade is near one. And a lot has several pellets, so each is judged more kindly."""


class Matcher(Identifier):
    """A score of 1 is the usual distance of a good pellet or lot from another lot of its grade."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold

    def _fit(self, lesson: Lesson) -> None:
        self.grades_, self.axis_c_ = list(self.group_of_), axis_c(self.grid_c_)
        prints = fingerprints(lesson.sweeps, self.grid_c_)
        with threadpool_limits(1, "blas"):  # matrices this small are slower on several threads
            self.references_ = jax.device_put(fit_references(prints, lesson.groups, lesson.grades, self.axis_c_))
            lots = list(self._held_out_lots(lesson, prints))
        self.pellet_distance_ = float(np.median(np.square(np.concatenate(lots)).sum(axis=1)))
        # What averaging a lot's pellets takes away is the scatter within it.
        self.within_lot_ = 0.0
        if means := [(np.square(lot.mean(axis=0)).sum(), len(lot)) for lot in lots if len(lot) > 1]:
            lot_distance, pellets = np.median(np.array(means), axis=0).tolist()
            within = (self.pellet_distance_ - lot_distance) / (1 - 1 / pellets)
            self.within_lot_ = float(np.clip(within, 0, 0.95 * self.pellet_distance_))

    def _held_out_lots(self, lesson: Lesson, prints: Fingerprints) -> Iterator[Floats]:
        """Each lot's departures from a reference that was fitted without it."""
        folds = lesson.folds_by_lot(FOLDS)
        for is_tested in (folds == fold for fold in np.unique(folds)):
            rest, grades = Fingerprints(*(part[~is_tested] for part in prints)), lesson.grades[~is_tested]
            references = fit_references(rest, lesson.groups[~is_tested], grades, self.axis_c_)
            for index, grade in enumerate(np.unique(grades)):
                if (rows := is_tested & (lesson.grades == grade)).any():
                    own = _departures(References(*(part[[index]] for part in references)), prints.shifted[rows])[:, 0]
                    yield from (own[lesson.lots[rows] == lot] for lot in np.unique(lesson.lots[rows]))

    def predict(self, sweeps: Sequence[Sweep]) -> list[Answer]:
        answers = []
        for evidence in _departures(self.references_, fingerprints(sweeps, self.grid_c_).shifted):
            scores = np.square(evidence).sum(axis=1) / self.pellet_distance_
            grade = self.grades_[scores.argmin()] if scores.min() <= self.threshold else None
            answers.append(Answer(grade and self.group_of_[grade], grade, float(scores.min()), evidence))
        return answers

    def judge(self, answers: Sequence[Answer], grade: str) -> Verdict:
        evidence, own = np.array([answer.evidence for answer in answers]), self.grades_.index(grade)
        usual = self.pellet_distance_ - self.within_lot_ * (1 - 1 / len(answers))
        lot_scores = np.square(evidence.mean(axis=0)).sum(axis=1) / usual
        pellet_scores = np.square(evidence).sum(axis=2) / self.pellet_distance_

        def weighted(scores: Floats, weights: tuple[float, float]) -> Floats:
            return weights[0] * scores.min(axis=-1) + weights[1] * (scores[..., own] - scores.min(axis=-1))

        by_pellet = weighted(pellet_scores, PELLET_WEIGHTS)
        as_whole = weighted(lot_scores, LOT_WEIGHTS if len(answers) > 1 else PELLET_WEIGHTS)
        if (score := max(float(as_whole), float(by_pellet.max()))) <= self.threshold:
            return Verdict(False, "", score)
        if by_pellet.max() > self.threshold and by_pellet.min() < by_pellet.max() / 10:
            worst = int(by_pellet.argmax())
            subject, scores, departure = f"pellet {worst + 1}", pellet_scores[worst], evidence[worst, own]
        else:
            subject, scores, departure = "the lot", lot_scores, evidence[:, own].mean(axis=0)
        nearest = self.grades_[scores.argmin()]
        likeness = (
            f"looks like {nearest}"
            if nearest != grade and scores.min() <= self.threshold
            else f"is not {grade} as approved"
        )
        # The inverse of the whitener is a root of the covariance.
        root = solve_triangular(np.asarray(self.references_.whiteners[own], float), np.eye(len(departure) - 1))
        deviations = np.r_[departure[:-1] @ root / np.linalg.norm(root, axis=0), departure[-1]]
        reason = f"{subject} {likeness}: {_in_words(deviations, self.axis_c_)}"
        is_local = abs(deviations).argmax() < len(deviations) - 2
        along = np.vstack([self.axis_c_, deviations[:-2].reshape(2, -1)])
        return Verdict(True, reason, score, along if is_local else None)


def _in_words(deviations: Floats, at_c: Floats) -> str:
    """The largest of them: along either channel, in the first stiffness, or in the shift."""
    largest = int(abs(deviations).argmax())
    (channel, peak), is_high = divmod(largest, len(at_c)), deviations[largest] > 0
    if largest == len(deviations) - 1:
        return f"its transitions come {'late' if is_high else 'early'}"
    if channel == 2:
        return f"it is too {'stiff' if is_high else 'soft'} throughout"
    along = deviations[:-2].reshape(2, -1)[channel]
    breaks = np.flatnonzero(np.r_[True, along / along[peak] < STRETCH_SHARE, True]) - 1
    first_c, last_c = at_c[[breaks[breaks < peak][-1] + 1, breaks[breaks > peak][0] - 1]]
    level = f"{('stiffness', 'tan δ')[channel]} is {'high' if is_high else 'low'}"
    return f"{level} from {first_c - 1:.0f} to {last_c + 1:.0f} °C"


def _departures(references: References, shifted: Floats) -> Floats:
    return in_batches(lambda batch: departures(references, batch), BATCH, shifted)
