"""A study's rows as arrays, and means over its replicates."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from hil.studies.design import Study
from hil.studies.journal import Journal
from instruments.readings import Floats
from scenarios.metrics import Metric, signed_mean

MOST_CHECKS = 60
"""To show apart. A factor that moves a check's limit makes another at each point."""


@dataclass
class Tally:
    """Arrays are by point and replicate, and NaN where a run gave nothing."""

    passed: Floats
    checks: dict[str, Floats] = field(default_factory=dict)
    metrics: dict[str, Floats] = field(default_factory=dict)
    """With a last axis of the value and the ends of its interval."""
    models: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Runs by how their model was had, and by the level that chose so."""
    data_sources: set[str] = field(default_factory=set)
    runs: int = 0
    unanswered: int = 0


def tally_of(study: Study, journal: Journal) -> Tally:
    shape = (study.point_count, study.file.replicates)
    tally = Tally(np.full(shape, np.nan), metrics={name: np.full((*shape, 3), np.nan) for name in study.metrics})
    choosing = [index for index, factor in enumerate(study.factors) if "retrain" in factor.keys]
    for run, row in journal.rows(study.file.replicates):
        tally.runs, tally.unanswered = tally.runs + 1, tally.unanswered + (not row.is_answer)
        if not row.is_answer:
            continue
        tally.passed[run] = row.verdict == "pass"
        tally.models[row.model, ", ".join(str(study.levels_at(run[0])[index]) for index in choosing)] += 1
        tally.data_sources.add(row.data_source)
        for title, status in row.checks.items():
            if title not in tally.checks and len(tally.checks) < MOST_CHECKS:
                tally.checks[title] = np.full(shape, np.nan)
            if title in tally.checks and (status != "skipped" or row.verdict == "error"):
                tally.checks[title][run] = status == "pass"
        for name in row.metrics.keys() & tally.metrics.keys():
            tally.metrics[name][run] = row.metrics[name]
    return tally


def mean_over(values: Floats, axis: int | tuple[int, ...] | None) -> Floats:
    """NaN where all are NaN, and without NumPy's warning."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis) / (~np.isnan(values)).sum(axis))


def pooled(runs: Floats) -> Metric | None:
    """The mean of some points, given by point, replicate and (value, low, high).

    Points share their random numbers, so only replicates are independent. The interval is Student's over those, but no
    narrower than the runs' own intervals allow, and no wider than the values can be.
    """
    runs = runs.reshape(-1, *runs.shape[-2:])
    values, lows, highs = (each := mean_over(runs, 0))[~np.isnan(each[:, 0])].T
    if not (count := len(values)):
        return None
    if count == 1 or np.isinf(values).any():
        return Metric(float(values.mean()), float(lows.min()), float(highs.max()), count, count)
    found = signed_mean(values)
    assert found
    low, high = found.low, found.high
    if np.isfinite(highs - lows).all():
        low = min(low, found.value - (values - lows).mean() / math.sqrt(count))
        high = max(high, found.value + (highs - values).mean() / math.sqrt(count))
    is_share = lows.min() >= 0 and highs.max() <= 1 and (highs > lows).all()
    return replace(found, low=max(low, 0) if lows.min() >= 0 else low, high=min(high, 1) if is_share else high)
