"""Fitting a model to a user's table, with an honest figure and a report."""

import logging
from dataclasses import dataclass
from pathlib import Path

from hil.caching import require_cache
from hil.new_files import require_new, write_new
from hil.own_data.assessment import SuspectLabel, assess
from hil.own_data.axes import spans
from hil.own_data.figures import figures
from hil.own_data.lessons import read_lesson
from hil.own_data.model import OwnModel, searched
from hil.own_data.targets import Task
from hil.reports.page import rendered
from instruments.errors import InputError
from scenarios.metrics import Metric
from scenarios.procedure import Progress


@dataclass(frozen=True)
class Trained:
    """Every figure is from nested cross-validation, and its interval counts groups."""

    path: Path
    report: Path
    task: Task
    figure: Metric
    """The balanced accuracy of classes, or the root mean square error of numbers."""
    guessing: float
    """That figure without a model."""
    recalls: dict[str, Metric]
    data: str
    rows: int
    groups: int
    left_out: int
    """Rows without a target or a measurement."""
    members: list[str]
    suspects: list[SuspectLabel]
    warnings: list[str]

    @property
    def figure_name(self) -> str:
        return "balanced accuracy" if self.task == "classes" else "RMSE"

    @property
    def balanced_accuracy(self) -> float | None:
        return self.figure.value if self.task == "classes" else None

    @property
    def rmse(self) -> float | None:
        return self.figure.value if self.task == "numbers" else None


def train(
    table: str | Path,
    *,
    target: str,
    out: str | Path,
    group: str | None = None,
    task: Task | None = None,
    axis_range: tuple[float, float] | None = None,
    backbone: str | Path | None = None,
    seed: int = 0,
    progress: Progress = lambda activity, fraction: None,
) -> Trained:
    """Learn the column `target`. Write the model to `out`, and its report to that name with `.html` added."""
    if task not in (None, "classes", "numbers"):
        raise InputError(f"--task {task}: it is 'classes' or 'numbers'")
    require_new(out := Path(out), report := Path(f"{out}.html"))
    require_cache()
    lesson = read_lesson(Path(table), target, group, task, axis_range, backbone, progress)
    search = searched(lesson.rows, lesson.targets, lesson.grouping.group, lesson.stretches, seed, progress)
    progress("writing the report", 0)
    assessment, warnings = assess(lesson, search.held_out_), list(lesson.warnings)
    guessing = 1 / len(assessment.recalls) if lesson.about.classes else float(lesson.targets.std())
    if assessment.figure.low <= guessing if lesson.about.classes else assessment.figure.high >= guessing:
        warnings.append("these data do not show that the model is better than guessing")
    trained = Trained(
        out,
        report,
        "classes" if lesson.about.classes else "numbers",
        assessment.figure,
        guessing,
        assessment.recalls,
        lesson.about.data,
        len(lesson.rows),
        int(lesson.grouping.group.max()) + 1,
        lesson.left_out,
        [f"{member.treatment}; {member.model}" for member in search.committee_.members],
        assessment.suspects,
        warnings,
    )
    page = rendered(
        "model.html.jinja",
        trained=trained,
        about=lesson.about,
        axis=spans(lesson.axis, lesson.about.unit) if len(lesson.axis) else "",
        basis=lesson.grouping.basis,
        folds=search.fold_.max() + 1,
        seed=seed,
        figures=figures(lesson, search, assessment),
    )
    marked = search.landmark_rows_
    model = OwnModel(
        lesson.about, lesson.axis, search.committee_, lesson.targets[marked], lesson.grouping.group[marked]
    )
    write_new({out: model.to_bytes(), report: page.encode()})
    for warning in warnings:
        logging.getLogger("polytwin").warning("warning: %s", warning)
    return trained
