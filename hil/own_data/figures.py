"""The figures in a trained model's report."""

from collections.abc import Iterator

import cv2
import numpy as np
from sklearn.metrics import confusion_matrix

from algorithms.own.search import Search
from hil.own_data.assessment import Assessment
from hil.own_data.axes import stretches_of
from hil.own_data.lessons import Lesson
from instruments.files.pictures import read_picture
from instruments.readings import Floats
from scenarios.metrics import shown, with_interval
from scenarios.scoring import Figure, Gallery, Matrix, Plot, Series, Table

MOST_CURVES, MOST_SUSPECTS_DRAWN, MOST_LISTED = 8, 4, 50
THUMBNAIL_PX = 240


def figures(lesson: Lesson, search: Search, assessment: Assessment) -> Iterator[Figure]:
    if lesson.about.classes:
        yield from _of_classes(lesson, search.held_out_, assessment)
    else:
        yield from _of_numbers(lesson, search.held_out_)
    if assessment.suspects:
        yield from _of_suspects(lesson, assessment)
    if lesson.stretches:
        yield _mean_curves(lesson)
    yield _ranking(lesson, search)


def _of_classes(lesson: Lesson, held_out: Floats, assessment: Assessment) -> Iterator[Figure]:
    rows = [
        [name, with_interval(recall), str(recall.count), str(recall.observations)]
        for name, recall in assessment.recalls.items()
    ]
    caption = "The share of each class's rows that were named rightly while held out."
    yield Table("Recall", caption, (), ["Class", "Recall (95 % interval)", "Samples", "Rows"], rows)
    classes = lesson.about.classes
    shares = confusion_matrix(lesson.targets, np.array(classes)[held_out.argmax(axis=1)], normalize="true")
    yield Matrix(
        "Confusion", "Held-out answers.", (), "Label", "Answer", "Share of the label", classes, classes, shares
    )


def _of_numbers(lesson: Lesson, held_out: Floats) -> Iterator[Figure]:
    name, given = lesson.about.target, lesson.targets
    ends = [given.min(), given.max()]
    series = [Series("", given, held_out, "points"), Series("", ends, ends, "dashed", 7)]
    yield Plot("Answers against the table", "Each row while held out.", (), name, "Answer", series)
    series = [Series("", given, held_out - given, "points"), Series("", ends, [0, 0], "dashed", 7)]
    caption = f"The bias is {shown(float((held_out - given).mean()))}."
    yield Plot("Errors", caption, (), name, "Answer less the table's value", series)


def _of_suspects(lesson: Lesson, assessment: Assessment) -> Iterator[Figure]:
    rows = [
        [each.sample, each.label, each.reason, ", ".join(map(str, each.lines[:3])) + ", ..." * (len(each.lines) > 3)]
        for each in assessment.suspects[:MOST_LISTED]
    ]
    caption = (
        f"{len(rows)} of {len(assessment.suspects)}, the strongest first. They stay in the model and in the figure. "
        "A dark or badly measured sample can be here with the right label."
    )
    yield Table("Suspect labels", caption, (), ["Sample", "Label", "Why", "Lines"], rows)
    drawn = list(zip(assessment.suspects, assessment.suspect_rows, strict=True))
    if not lesson.stretches:
        pictures = [(_thumbnail(lesson, own[0]), f"{each.sample}: {each.label}") for each, own in drawn[:MOST_CURVES]]
        yield Gallery("The suspects", "With their labels.", (), pictures)
    elif lesson.about.classes:
        for each, own in drawn[:MOST_SUSPECTS_DRAWN]:
            others = np.setdiff1d(np.flatnonzero(lesson.targets == each.label), own)
            usual, odd = np.median(lesson.shapes[others], axis=0), lesson.shapes[own].mean(axis=0)
            series = [_curve(lesson, f"Other {each.label}", usual), _curve(lesson, each.sample, odd)]
            yield Plot(each.sample, f"It {each.reason}.", (), _axis_label(lesson), "Shape of the bands", series)


def _mean_curves(lesson: Lesson) -> Figure:
    if classes := lesson.about.classes:
        parts = {name: lesson.targets == name for name in classes}
        largest = sorted(parts, key=lambda name: -parts[name].sum())[:MOST_CURVES]
        rows = {name: np.flatnonzero(parts[name]) for name in sorted(largest)}
        caption = "Of each class." if len(classes) <= MOST_CURVES else "Of the largest classes."
    else:
        thirds = np.array_split(np.argsort(lesson.targets), 3)
        rows = {f"{shown(lesson.targets[own[0]])} to {shown(lesson.targets[own[-1]])}": own for own in thirds}
        caption = f"By {lesson.about.target}."
    series = [_curve(lesson, name, lesson.rows[own].mean(axis=0)) for name, own in rows.items()]
    quantity = "Phase (rad)" if lesson.about.sort == "sweeps" else lesson.about.quantity.capitalize() or "As measured"
    return Plot("Mean curves", caption, (), _axis_label(lesson), quantity, series)


def _ranking(lesson: Lesson, search: Search) -> Figure:
    used = len(search.committee_.members)
    rows = [
        [str(member.treatment), member.model, shown(loss if lesson.about.classes else loss**0.5), "yes" * (rank < used)]
        for rank, (member, loss) in enumerate(search.ranking_[: used + 5])
    ]
    caption = (
        f"The best of {len(search.ranking_)} candidates, each at its best setting. The model is the mean of the first "
        f"{used}. These scores chose it, so they flatter it."
    )
    score = "Brier score" if lesson.about.classes else "RMSE"
    return Table("The search", caption, (), ["Preprocessing", "Model", score, "Used"], rows)


def _curve(lesson: Lesson, name: str, row: Floats) -> Series:
    """The first channel, broken at the axis's gaps."""
    gaps = np.cumsum(list(map(len, stretches_of(lesson.axis))))
    return Series(name[:40], np.insert(lesson.axis, gaps, np.nan), np.insert(row[: len(lesson.axis)], gaps, np.nan))


def _axis_label(lesson: Lesson) -> str:
    return lesson.about.unit or "The table's axis"


def _thumbnail(lesson: Lesson, row: int) -> bytes:
    picture = read_picture(lesson.source.photographs[row])
    size_px = [max(1, side * THUMBNAIL_PX // max(picture.shape)) for side in picture.shape[1::-1]]
    return cv2.imencode(".jpg", cv2.resize(picture[..., ::-1], size_px, interpolation=cv2.INTER_AREA))[1].tobytes()
