"""results.csv and report.html."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

from hil.recording.header import versions
from hil.reports.page import rendered
from hil.studies.design import Study
from hil.studies.drawing import MOST_ROWS, Answer, listed
from hil.studies.job import Row, calibration_of, job_of
from hil.studies.journal import REPORT, TABLE, Journal, Run
from hil.studies.tally import Tally, tally_of
from instruments.files.cells import to_cell
from scenarios.scoring import Table

MODELS = {
    "retrained": "was taught again at every point",
    "as calibrated": "stayed as it was calibrated, once for each replicate, without the other factors' changes",
    "stored": "was the stored one that the scenario names",
}


@dataclass(frozen=True)
class Summary:
    answer: str
    runs: int
    unanswered: int
    headlines: list[Table]


def write_outputs(study: Study, journal: Journal, is_whole: bool) -> Summary:
    with journal.writing(path := journal.folder / TABLE), path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(to_cell, cells) for cells in _table(study, journal))
    tally = tally_of(study, journal)
    if not is_whole:
        answer = Answer(
            f"The study was stopped after {tally.runs} runs, so there is no answer yet. The same command resumes it."
        )
    elif tally.unanswered == tally.runs:
        answer = Answer(f"No run gave an answer: {next(journal.rows(study.file.replicates))[1].reason}.")
    else:
        answer = import_module(f"hil.studies.{study.file.design}_answer").answer(study, tally)
    errors = ((run, row) for run, row in journal.rows(study.file.replicates) if row.verdict == "error")
    page = rendered(
        "study.html.jinja",
        study=study,
        answer=answer,
        tally=tally,
        models=_models(tally),
        lost=journal.lost,
        errors=[_described(study, journal, *each) for each in islice(errors, MOST_ROWS)],
        runs=[_described(study, journal, *each) for each in islice(journal.rows(study.file.replicates), MOST_ROWS)],
        versions=versions(),
    )
    with journal.writing(path := journal.folder / REPORT):
        path.write_text(page, "utf-8")
    headlines = [each for each in (*answer.figures, *answer.details) if isinstance(each, Table) and each.is_headline]
    return Summary(answer.sentence, tally.runs, tally.unanswered, headlines)


def _table(study: Study, journal: Journal) -> Iterator[list[Any]]:
    measured = {name for _, row in journal.rows(study.file.replicates) for name in row.metrics}
    metrics, factors = [*study.metrics, *sorted(measured - {*study.metrics})], [each.name for each in study.factors]
    heads = [f"{name} (factor)" if name in metrics else name for name in factors]
    yield ["point", "replicate", *heads, "seed", "verdict", *metrics, "model_was", "reason", "rerun"]
    for (point, replicate), row in journal.rows(study.file.replicates):
        values = [row.metrics.get(name, [None])[0] for name in metrics]
        yield [
            *(point, replicate, *(level.value for level in study.levels_at(point))),
            *(study.file.seed + replicate, row.verdict),
            *("inf" if value == math.inf else value for value in values),
            *(row.model, row.reason, _command(study, journal, (point, replicate))),
        ]


def _command(study: Study, journal: Journal, run: Run) -> str:
    levels = study.levels_at(run[0])
    if (job := job_of(study, levels, run[1])).is_retrained:
        return job.command({})
    models = journal.models(calibration := calibration_of(study, levels, run[1]))
    return calibration.command({}) if models is None else job.command(models)


def _described(study: Study, journal: Journal, run: Run, row: Row) -> dict[str, Any]:
    where = ", ".join(
        factor.spoken(level) for factor, level in zip(study.factors, study.levels_at(run[0]), strict=True)
    )
    return {"where": f"{where}, seed {study.file.seed + run[1]}", "row": row, "command": _command(study, journal, run)}


def _models(tally: Tally) -> str:
    sentences = []
    for how, words in MODELS.items():
        if chosen := sorted(level for each, level in tally.models if each == how):
            sentences.append(f"With {listed(chosen)}, the model {words}." if all(chosen) else f"The model {words}.")
    return " ".join(sentences)
