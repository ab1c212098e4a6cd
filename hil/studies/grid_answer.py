"""What a grid shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hil.studies.design import Study
from hil.studies.drawing import MOST_CURVES, MOST_ROWS, Answer, axis_label, curves, heat_map
from hil.studies.factors import Factor
from hil.studies.ranking import ranking
from hil.studies.tally import Tally, mean_over, pooled
from instruments.readings import Floats
from scenarios.metrics import with_interval
from scenarios.scoring import Figure, HeatMap, Table

MOST_PLOTTED_FACTORS = 3
MOST_HEADLINE_ROWS = 36


def answer(study: Study, tally: Tally) -> Answer:
    factors = [factor for factor in study.factors if factor.entry]
    shape, replicates = [len(factor.levels) for factor in factors], study.file.replicates
    # The curves are of the twin as it stands. Only the ranking looks at its variations.
    metrics = {name: runs.reshape(*shape, -1, replicates, 3)[..., 0, :, :] for name, runs in tally.metrics.items()}
    metrics = {name: runs for name, runs in metrics.items() if not np.isnan(runs).all()}
    passed = tally.passed.reshape(*shape, -1, replicates)[..., 0, :]
    effects = {name: total_effects(mean_over(runs[..., 0], -1)) for name, runs in metrics.items()}
    varied = [index for index, count in enumerate(shape) if count > 1]
    known = [np.nan_to_num(each) for each in effects.values()]
    total = {index: math.fsum(each[index] for each in known) for index in varied}
    order = sorted(varied, key=total.__getitem__, reverse=True)

    figures: list[Figure] = []
    for name, runs in metrics.items():
        figures += _curves(study, name, factors, order, runs)
        figures += _map(name, axis_label(study, name), factors, order, runs[..., 0])
    if tally.checks:
        figures += _map("Runs that pass", "Share of runs", factors, order, passed)
    if len(order) > 1 and effects:
        figures.append(_effects(factors, order, effects))
    points = _points(factors, metrics, passed if tally.checks else None)
    sentence = _sentence(factors, order, metrics, effects, passed if tally.checks else None)
    if study.file.rank:
        ranked = ranking(study, tally)
        has_others = len(order) > 1
        words = f"{sentence} {ranked.sentence}" if has_others else ranked.sentence
        return Answer(
            words,
            [*ranked.figures, *figures],
            [*ranked.details, replace(points, is_headline=has_others and points.is_headline)],
        )
    return Answer(sentence, figures, [points])


def total_effects(means: Floats) -> Floats:
    """For each axis, the share of the variance between the points that would go if that factor were fixed."""
    means = np.where(np.isfinite(means), means, np.nan)

    def variance(axis: int | None) -> Floats:
        centre = mean_over(means, axis)
        return mean_over((means - (centre if axis is None else np.expand_dims(centre, axis))) ** 2, None)

    total = variance(None)
    return np.array([variance(axis) / total if total > 1e-20 else np.nan for axis in range(means.ndim)])


def _curves(study: Study, name: str, factors: Sequence[Factor], order: Sequence[int], runs: Floats) -> Iterator[Figure]:
    numeric = [index for index in order if factors[index].is_numeric]
    for along in numeric[:MOST_PLOTTED_FACTORS] or order[:1]:
        by = next((index for index in order if index != along and runs.shape[index] <= MOST_CURVES), None)
        arranged = np.moveaxis(runs, along, 0)[None] if by is None else np.moveaxis(runs, (by, along), (0, 1))
        labels = [""] if by is None else list(map(factors[by].spoken, factors[by].levels))
        found = {label: list(map(pooled, own)) for label, own in zip(labels, arranged, strict=True)}
        caption = "Means over the other factors. " * (len(order) > 1 + (by is not None)) + "With 95 % intervals."
        yield curves(study, name, factors[along], [each.value for each in factors[along].levels], found, caption)


def _map(title: str, label: str, factors: Sequence[Factor], order: Sequence[int], values: Floats) -> Iterator[HeatMap]:
    if len(order) > 1:
        means = mean_over(np.moveaxis(values, order[:2], (0, 1)), tuple(range(2, values.ndim)))
        pair = [factors[index] for index in order[:2]]
        caption = "Means over the replicates" + " and the other factors" * (len(order) > 2) + "."
        yield heat_map(title, caption, label, pair, [each.levels for each in pair], means)


def _effects(factors: Sequence[Factor], order: Sequence[int], effects: dict[str, Floats]) -> Table:
    rows = [
        [factors[index].label, *("" if np.isnan(each[index]) else f"{each[index]:.0%}" for each in effects.values())]
        for index in order
    ]
    caption = (
        "The share of the variance between the points that would go if the factor were fixed. Interactions and noise "
        "count for each factor, so a column may add up to more than 100 %."
    )
    return Table("Which factor matters most", caption, [], ["Factor", *effects], rows)


def _points(factors: Sequence[Factor], metrics: dict[str, Floats], passed: Floats | None) -> Table:
    shape, rows = [len(factor.levels) for factor in factors], []
    for at, _ in zip(np.ndindex(*shape), range(MOST_ROWS), strict=False):
        passes = [] if passed is None else [f"{np.nansum(passed[at]):.0f} of {(~np.isnan(passed[at])).sum()}"]
        levels = [str(factor.levels[index]) for factor, index in zip(factors, at, strict=True)]
        rows.append([*levels, *passes, *(with_interval(pooled(runs[at])) for runs in metrics.values())])
    columns = [*(factor.label for factor in factors), *["Passes"] * (passed is not None), *metrics]
    caption = "Means over the replicates, with 95 % intervals." + f" The first {MOST_ROWS}." * (len(rows) == MOST_ROWS)
    return Table("Each point", caption, [], columns, rows, len(rows) <= MOST_HEADLINE_ROWS)


def _sentence(
    factors: Sequence[Factor],
    order: Sequence[int],
    metrics: dict[str, Floats],
    effects: dict[str, Floats],
    passed: Floats | None,
) -> str:
    parts = []
    for name, runs in list(metrics.items())[:2]:
        means = mean_over(runs[..., 0], -1)
        least, most = (np.unravel_index(pick(means), means.shape) for pick in (np.nanargmin, np.nanargmax))
        if means[least] == means[most]:
            parts.append(f"{name} is {with_interval(pooled(runs[least]))} wherever it was measured")
            continue
        low, high = (
            f"{with_interval(pooled(runs[at]))} at "
            + ", ".join(factors[i].spoken(factors[i].levels[int(at[i])]) for i in sorted(order))
            for at in (least, most)
        )
        has_cause = len(order) > 1 and not np.isnan(effects[name]).all()
        cause = f", and depends most on {factors[int(np.nanargmax(effects[name]))].name}" if has_cause else ""
        parts.append(f"{name} goes from {low} to {high}{cause}")
    if passed is not None:
        parts.append(f"every replicate passes at {(passed == 1).all(axis=-1).sum()} of {passed[..., 0].size} points")
    return "; ".join(parts) + "." if parts else "No run gave a metric."
