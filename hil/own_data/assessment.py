"""What the held-out answers say of a model, and of the labels."""

import math
from dataclasses import dataclass

import numpy as np

from algorithms.own import suspects
from hil.own_data.lessons import Lesson
from hil.own_data.replicates import strata_of
from instruments.readings import Floats
from scenarios.metrics import Metric, rate, root_mean_square, shown


@dataclass(frozen=True)
class SuspectLabel:
    sample: str
    label: str
    reason: str
    lines: list[int]


@dataclass(frozen=True)
class Assessment:
    figure: Metric
    recalls: dict[str, Metric]
    suspects: list[SuspectLabel]
    suspect_rows: list[list[int]]


def assess(lesson: Lesson, held_out: Floats) -> Assessment:
    group, targets, recalls = lesson.grouping.group, lesson.targets, dict[str, Metric]()
    if classes := lesson.about.classes:
        is_right = held_out.argmax(axis=1) == (labels := strata_of(targets))
        for name in classes:
            if name not in lesson.untested and (recall := rate(is_right[targets == name], group[targets == name])):
                recalls[name] = recall
        figure: Metric | None = _mean(list(recalls.values()))
        found = suspects.among_classes(lesson.shapes, labels, group, held_out)
    else:
        figure, found = root_mean_square(held_out - targets, group), suspects.among_numbers(targets, group, held_out)
    assert figure
    described = [_described(lesson, each, held_out[each.rows].mean(axis=0)) for each in found]
    return Assessment(figure, recalls, described, [each.rows.tolist() for each in found])


def _mean(rates: list[Metric]) -> Metric:
    """The distances to the bounds add in squares, as independent errors do. Unlike a bootstrap, this holds at 100 %."""
    mean = sum(each.value for each in rates) / len(rates)
    below = math.hypot(*(each.value - each.low for each in rates)) / len(rates)
    above = math.hypot(*(each.high - each.value for each in rates)) / len(rates)
    counts = sum(each.count for each in rates), sum(each.observations for each in rates)
    return Metric(mean, mean - below, mean + above, *counts)


def _described(lesson: Lesson, suspect: suspects.Suspect, answer: Floats) -> SuspectLabel:
    label, reasons = lesson.targets[first := suspect.rows[0]], []
    if not lesson.about.classes:
        label, reasons = f"{label:g}", [f"reads as {shown(float(answer))}"]
    elif (likeliest := lesson.about.classes[np.argmax(answer)]) != label:
        reasons.append(f"reads as {likeliest}, with a probability of {answer.max():.2f}")
    if suspect.is_far:
        reasons.append(f"is unlike every other {label}")
    lines = [lesson.source.lines[row] for row in suspect.rows]
    return SuspectLabel(lesson.grouping.names[first], str(label), "; ".join(reasons), lines)
