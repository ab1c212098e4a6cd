"""What a sampled design shows: Sobol's sensitivity indices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from SALib.analyze import sobol

from hil.studies.design import Study
from hil.studies.drawing import Answer, axis_label, curves, heat_map, listed
from hil.studies.factors import Factor
from hil.studies.tally import Tally, mean_over
from instruments.readings import Floats, Ints
from scenarios.metrics import Metric, shown, signed_mean
from scenarios.scoring import Figure, Ranges, Series, Table

BINS, MAP_BINS = 6, 4
LEAST_SAMPLES, MOST_PLOTTED_FACTORS = 8, 3
INDICES = {"ST": "total", "S1": "first order"}


def answer(study: Study, tally: Tally) -> Answer:
    figures, parts, rows = list[Figure](), [], []
    for metric, runs in tally.metrics.items():
        means = mean_over(runs[..., 0], 1)
        # The points of one sample are compared with each other, so one that is missing takes the others with it.
        samples = means.reshape(study.file.samples, -1)
        samples = samples[np.isfinite(samples).all(axis=1)]
        if len(samples) < LEAST_SAMPLES or not np.ptp(samples[:, [0, -1]]):
            parts.append(f"{metric} {'does not vary' if len(samples) >= LEAST_SAMPLES else 'was measured too seldom'}")
            continue
        found = sobol.analyze(study.sobol_problem, samples.ravel(), calc_second_order=False, seed=1)
        order = np.argsort(-found["ST"], kind="stable").tolist()
        rows += [
            [metric, study.factors[index].label, *(_spoken(found, key, index) for key in INDICES)] for index in order
        ]
        rivals = [
            study.factors[i].name
            for i in order[1:]
            if found["ST"][i] + found["ST_conf"][i] > found["ST"][order[0]] - found["ST_conf"][order[0]]
        ]
        parts.append(
            f"{metric} depends most on {study.factors[order[0]].name}, "
            f"with a total index of {_spoken(found, 'ST', order[0])}"
            + f", though its interval overlaps that of {listed(rivals)}"
            * bool(rivals)
        )
        figures += [_indices(study, metric, found, order, len(samples)), *_trends(study, metric, means, order)]
    table = Table("Sobol indices", "With 95 % intervals.", [], ["Metric", "Factor", "Total", "First order"], rows, True)
    return Answer("; ".join(parts[:3]) + "." if parts else "No run gave a metric.", [table] * bool(rows) + figures)


def _spoken(found: Any, key: str, index: int) -> str:
    return f"{found[key][index]:z.2f} ± {found[f'{key}_conf'][index]:.2f}"


def _indices(study: Study, metric: str, found: Any, order: Sequence[int], samples: int) -> Ranges:
    series = []
    for key, label in INDICES.items():
        index, half = found[key][order], found[f"{key}_conf"][order]
        series.append(Series(label, range(len(order)), index, low=index - half, high=index + half))
    caption = (
        "The first-order index is a factor's share of the variance by itself; the total one includes its interactions. "
        f"From {samples} of {study.file.samples} samples, with bootstrapped 95 % intervals."
    )
    labels = [study.factors[index].label for index in order]
    return Ranges(f"Which factor matters most for {metric}", caption, [metric], "Share of the variance", labels, series)


def _trends(study: Study, metric: str, means: Floats, order: Sequence[int]) -> Iterator[Figure]:
    """Of the first and last point of each sample, since only those are independent."""
    points = np.arange(len(means)).reshape(study.file.samples, -1)[:, [0, -1]].ravel()
    points = points[np.isfinite(means[points])]
    values, fractions = means[points], study.fractions[points]
    for index in order[:MOST_PLOTTED_FACTORS]:
        bins, centres = _binned(study.factors[index], fractions[:, index], BINS)
        found = {"": [_mean_within(values[bins == each], values) for each in range(len(centres))]}
        yield curves(
            study, metric, study.factors[index], centres, found, "Means over the other factors, with 95 % intervals."
        )
    if len(order) > 1:
        pair = [study.factors[index] for index in order[:2]]
        (rows, down), (columns, across) = (_binned(study.factors[i], fractions[:, i], MAP_BINS) for i in order[:2])
        cells = [
            [mean_over(values[(rows == r) & (columns == c)], 0) for c in range(len(across))] for r in range(len(down))
        ]
        ticks = [[each if isinstance(each, str) else shown(each) for each in own] for own in (down, across)]
        yield heat_map(
            metric, "Means of the samples around each value.", axis_label(study, metric), pair, ticks, np.array(cells)
        )


def _mean_within(own: Floats, values: Floats) -> Metric | None:
    """A bin of a few samples has an interval far wider than all that was seen."""
    found = signed_mean(own)
    return found and replace(found, low=max(found.low, float(values.min())), high=min(found.high, float(values.max())))


def _binned(factor: Factor, fractions: Floats, count: int) -> tuple[Ints, list[float | str]]:
    count = count if factor.entry and factor.entry.range else len(factor.levels)
    return (fractions * count).astype(np.int64), [factor.level_at((each + 0.5) / count).value for each in range(count)]
