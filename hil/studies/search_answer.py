"""What a search shows: where the checks start to fail."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from hil.studies.design import Study
from hil.studies.drawing import MOST_CURVES, MOST_ROWS, Answer, curves, listed
from hil.studies.tally import Tally, pooled
from instruments.readings import Floats
from scenarios.metrics import Metric, shown
from scenarios.scoring import Figure, Ranges, Series, Table

MOST_IN_SENTENCE = 8
NO_ANSWER = "gave no answer"


class Edge(NamedTuple):
    """Of one replicate: the steps on either side of the limit. One is None if both ends have the same verdict."""

    passes: int | None
    fails: int | None


def edge_of(passed: Floats) -> Edge | None:
    steps = np.flatnonzero(~np.isnan(passed))
    if turns := np.flatnonzero(np.diff(passed[steps])).tolist():
        low, high = int(steps[turns[0]]), int(steps[turns[0] + 1])
        return Edge(low, high) if passed[low] else Edge(high, low)
    if np.isnan(passed[[0, -1]]).any():
        return None
    return Edge(0, None) if passed[0] else Edge(None, 0)


def answer(study: Study, tally: Tally) -> Answer:
    *others, along = study.factors
    values, replicates = [float(level.value) for level in along.levels], study.file.replicates
    names = [
        ", ".join(factor.spoken(level) for factor, level in zip(others, levels, strict=True))
        for levels in product(*(factor.levels for factor in others))
    ][:MOST_ROWS]
    passed, rows, limits, parts = tally.passed.reshape(-1, len(values), replicates), [], [], []
    for case, name in enumerate(names):
        edges = [edge_of(passed[case, :, replicate]) for replicate in range(replicates)]
        failing = [
            title
            for title, statuses in tally.checks.items()
            if any(
                edge and edge.fails is not None and statuses[case * len(values) + edge.fails, n] == 0
                for n, edge in enumerate(edges)
            )
        ]
        words, limit = _limit(edges, values)
        rows.append([name or "all", words, "; ".join(_spoken(edge, values) for edge in edges), listed(failing)])
        limits.append(limit)
        parts.append(f"{name or 'the scenario'} {words}")

    caption = "A search halves the range until two neighbouring steps differ. It takes the verdict to change only once."
    figures: list[Figure] = [
        Table(
            "Where the checks fail",
            caption,
            [],
            ["Case", along.label, "Each replicate", "Checks that fail there"],
            rows,
            True,
        )
    ]
    if any(limits):
        y, low, high = np.array([(each.value, each.low, each.high) if each else (math.nan,) * 3 for each in limits]).T
        caption = "The median of the first failing values. A bar spans the steps on either side, in all replicates."
        series = [Series("", range(len(names)), y, low=low, high=high)]
        figures.append(Ranges("The limits", caption, [], along.label, [row[0] for row in rows], series, along.is_log))
    for metric, runs in tally.metrics.items():
        by_case = runs.reshape(-1, len(values), replicates, 3)[:, :, :1]  # each replicate tries its own values
        measured = [case for case in range(len(names)) if not np.isnan(by_case[case]).all()][:MOST_CURVES]
        if found := {names[case]: list(map(pooled, by_case[case])) for case in measured}:
            figures.append(
                curves(
                    study,
                    metric,
                    along,
                    values,
                    found,
                    "At the values that the first replicate tried, with each run's own 95 % interval.",
                )
            )
    more = f"; and {len(parts) - MOST_IN_SENTENCE} more" * (len(parts) > MOST_IN_SENTENCE)
    return Answer(f"Along {along.name}: {'; '.join(parts[:MOST_IN_SENTENCE])}{more}.", figures)


def _limit(edges: Sequence[Edge | None], values: Sequence[float]) -> tuple[str, Metric | None]:
    turning = [
        (values[each.passes], values[each.fails])
        for each in edges
        if each and each.passes is not None and each.fails is not None
    ]
    if not turning:
        return " or ".join(dict.fromkeys(_spoken(edge, values) for edge in edges)), None
    failing, count = sorted(fails for _, fails in turning), len(turning)
    limit = Metric(failing[(count - 1) // 2], float(np.min(turning)), float(np.max(turning)), count, count)
    sides = " or ".join(dict.fromkeys("from" if passes < fails else "up to" for passes, fails in turning))
    others = dict.fromkeys(_spoken(edge, values) for edge in edges if not edge or None in edge)
    some = f" in {count} of {len(edges)} replicates, and otherwise {' or '.join(others)}" * bool(others)
    return f"fails {sides} {shown(limit.value)} ({shown(limit.low)} to {shown(limit.high)}){some}", limit


def _spoken(edge: Edge | None, values: Sequence[float]) -> str:
    if edge is None:
        return NO_ANSWER
    if edge.passes is None or edge.fails is None:
        return f"{'fails' if edge.passes is None else 'passes'} at both {values[0]:g} and {values[-1]:g}"
    return " to ".join(shown(values[step]) for step in sorted((edge.passes, edge.fails)))
