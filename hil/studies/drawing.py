"""What the figures of all designs share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hil.studies.design import Study
from hil.studies.factors import Factor
from instruments.readings import Floats
from scenarios.metrics import Metric
from scenarios.scoring import Figure, HeatMap, Plot, Ranges, Series

MOST_ROWS, MOST_CURVES = 200, 8
UNITS = {
    "_wt_pct": "wt %",
    "_pct": "%",
    "_m_s": "m/s",
    "_per_s": "1/s",
    "_ms": "ms",
    "_s": "s",
    "_kg": "kg",
    "_h": "h",
    "_ppm": "ppm",
    "_pts": "points",
}


@dataclass(frozen=True)
class Answer:
    sentence: str
    figures: Sequence[Figure] = ()
    details: Sequence[Figure] = field(default=())
    """Long tables, which the page folds away."""


def axis_label(study: Study, metric: str) -> str:
    unit = next((unit for ending, unit in UNITS.items() if metric.endswith(ending)), "")
    unit = unit or "share" * study.metrics[metric].meaning.startswith("Share")
    return f"{metric} ({unit})" if unit else metric


def series_of(label: str, x: Sequence[float], found: Sequence[Metric | None]) -> Series:
    y, low, high = np.array([(each.value, each.low, each.high) if each else (math.nan,) * 3 for each in found]).T
    return Series(label, x, np.where(np.isfinite(y), y, np.nan), "marked", low=low, high=high)


def curves(
    study: Study,
    metric: str,
    along: Factor,
    x: Sequence[float | str],
    found: Mapping[str, Sequence[Metric | None]],
    caption: str,
) -> Plot | Ranges:
    """One metric against one factor, with a series for each key of `found`."""
    title, label = f"{metric} against {along.name}", axis_label(study, metric)
    caption = f"{study.metrics[metric].meaning}. {caption}"
    if along.is_numeric:
        series = [series_of(name, list(map(float, x)), own) for name, own in found.items() if any(own)]
        return Plot(title, caption, [metric], along.label, label, series, log_x=along.is_log)
    series = [series_of(name, range(len(x)), own) for name, own in found.items() if any(own)]
    return Ranges(title, caption, [metric], label, list(map(str, x)), series)


def heat_map(
    title: str, caption: str, label: str, factors: Sequence[Factor], ticks: Sequence[Iterable[object]], values: Floats
) -> HeatMap:
    rows, columns = (list(map(str, each)) for each in ticks)
    if sum(map(len, columns)) > max(sum(map(len, rows)), 40):  # long names read better as rows
        rows, columns, factors, values = columns, rows, factors[::-1], values.T
    return HeatMap(
        f"{title} by {factors[0].name} and {factors[1].name}",
        caption,
        [],
        factors[0].label,
        factors[1].label,
        label,
        rows,
        columns,
        values,
    )


def listed(names: Iterable[object], most: int = 8) -> str:
    words = list(map(str, names))
    words = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
