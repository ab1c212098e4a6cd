"""The blends of the paper's experiment, and errors over them with intervals that resample blends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from instruments.readings import Floats, Ints
from scenarios.melt.scorers.history import History
from scenarios.metrics import RESAMPLES, Metric


@dataclass(frozen=True, eq=False)
class Blends:
    """The blends that were tested. Those of the same materials make a set."""

    of_scan: Ints
    set_of_blend: Ints
    set_names: Sequence[str]
    is_taught_set: Sequence[bool]
    truth_pct: Floats

    def means(self, values: Floats) -> Floats:
        """Without the scans that a method refused."""
        is_given = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(self.of_scan, np.where(is_given, values, 0)) / np.bincount(self.of_scan, is_given)

    def rmsep_pct(self, share_pct: Floats) -> Floats:
        """One column a set. The first row is as measured, and the others resample each set's blends."""
        squared, rng, columns = self.means((share_pct - self.truth_pct) ** 2), np.random.default_rng(0), []
        for index in range(len(self.set_names)):
            blends = np.flatnonzero(self.set_of_blend == index)
            columns.append(
                np.sqrt(squared[np.vstack([blends, rng.choice(blends, (RESAMPLES, len(blends)))])].mean(axis=1))
            )
        return np.transpose(columns)

    def metric(self, resampled: Floats) -> Metric | None:
        if not np.isfinite(resampled[0]):
            return None
        low, high = np.quantile(resampled[1:], [0.025, 0.975])
        return Metric(float(resampled[0]), float(low), float(high), len(self.set_of_blend), len(self.of_scan))

    def scatter_pct(self, share_pct: Floats) -> Floats:
        return np.sqrt(self.means((share_pct - self.means(share_pct)[self.of_scan]) ** 2))


def tested_blends(history: History, scans: Ints) -> Blends:
    periods, of_scan = np.unique(history.period[scans], return_inverse=True)
    feeds, running = [], ()
    for step in history.steps:
        feeds.append(running := tuple(step.data.get("shares_pct", running)))
    fed = [feeds[period - 1] for period in periods]
    sets = list(dict.fromkeys(fed))
    is_taught = [set(names) <= set(history.blend) for names in sets]
    set_of_blend = np.array([sets.index(names) for names in fed])
    return Blends(of_scan, set_of_blend, list(map(" / ".join, sets)), is_taught, history.truth_pct[scans])
