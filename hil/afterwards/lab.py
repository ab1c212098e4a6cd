"""Joining a laboratory's results to a recording."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from hil.afterwards import WINDOW_S
from hil.afterwards.lab_table import LabRow, LabTable
from hil.recording.reader import Recording, StationRecording
from hil.station import Station
from instruments.errors import InputError
from scenarios.metrics import root_mean_square, shown, signed_mean, with_interval
from scenarios.recorded import Answer
from scenarios.scoring import Findings, Plot, Series, Table

MOST_ROWS = 60
DAY_S = 86_400


@dataclass(frozen=True)
class Joined:
    row: LabRow
    sample: str
    window_s: tuple[float, float]
    """In which the sample was at the sensor."""
    estimate_pct: Mapping[str, float]
    """The mean answer in that time. Empty if there was none."""
    answers: int


class Lab:
    def __init__(self, table: str | Path, delay_s: float | None = None, window_s: float = WINDOW_S) -> None:
        if not 0 < window_s <= DAY_S or not abs(delay_s or 0) <= DAY_S:
            raise InputError("the window must be above zero, and it and the delay at most a day")
        self._table = LabTable(Path(table))
        self._delay_s, self._window_s = delay_s, window_s
        self._materials: set[str] = set()
        self._joined_rows: set[str] = set()

    def joined(self, station: Station, entry: Mapping[str, Any], recording: Recording) -> list[Joined]:
        """A row is found by its sample if the run knows that, and otherwise by its time."""
        recorded = StationRecording(recording, entry["prefix"])
        answers = list(station.answers(recorded))
        materials = {name for answer in answers for name in answer.shares_pct}
        self._materials |= materials
        marks, of_sample = defaultdict[str, list[float]](list), defaultdict[str, list[Answer]](list)
        for _, time_s, data in recorded.messages("sample"):
            marks[data["label"].casefold()].append(time_s)
        for answer in answers:
            of_sample[answer.sample.casefold()].append(answer)
        times_s, joined = np.array([answer.time_s for answer in answers]), []
        delay_s = entry["sample_delay_s"] if self._delay_s is None else self._delay_s
        for row in self._table.rows(materials):
            if row.sample and (own := of_sample.get(row.sample.casefold())):
                window_s = own[0].time_s, own[-1].time_s
            elif (taken_s := _taken_s(row, marks.get(row.sample.casefold(), []), recording)) is not None:
                window_s = taken_s - delay_s - self._window_s / 2, taken_s - delay_s + self._window_s / 2
                own = answers[slice(*np.searchsorted(times_s, window_s))]
            else:
                continue
            given = [answer.shares_pct for answer in own if answer.shares_pct]
            estimate_pct = {name: float(np.mean([each[name] for each in given])) for name in row.shares_pct if given}
            joined.append(
                Joined(row, row.sample or f"line {row.where.rpartition(':')[2]}", window_s, estimate_pct, len(given))
            )
            self._joined_rows.add(row.where)
        _require_per_cent(joined, self._table.path)
        return joined

    def score(self, station: Station, entry: Mapping[str, Any], recording: Recording) -> Findings:
        joined = self.joined(station, entry, recording)
        if not (pairs := [(each, name) for each in joined for name in each.estimate_pct]):
            return Findings(figures=[_samples(joined)] if joined else [])
        samples = np.array([each.sample.casefold() for each, _ in pairs])
        names, errors = np.array([name for _, name in pairs]), np.array([_error(*pair) for pair in pairs])
        own = {str(name): names == name for name in dict.fromkeys(names)}
        biases = {name: signed_mean(errors[rows], samples[rows]) for name, rows in own.items()}
        by_material = {name: root_mean_square(errors[rows], samples[rows]) for name, rows in own.items()}
        metrics = {
            "lab.rmse_pct": root_mean_square(errors, samples),
            "lab.bias_pct": max(
                filter(None, biases.values()), key=lambda bias: round(abs(bias.value), 6), default=None
            ),
        }
        rows = [
            [name, str(len({*samples[own[name]]})), with_interval(biases[name]), with_interval(by_material[name])]
            for name in own
        ]
        columns = ["Material", "Samples", "Bias (points)", "RMS error (points)"]
        caption = f"Station less laboratory, from {self._table.path.name}."
        summary = Table("Against the laboratory", caption, ["lab.bias_pct"], columns, rows, True)
        return Findings(metrics, [summary, _parity(pairs), _samples(joined)])

    def left_over(self) -> list[str]:
        """Once every station has been joined: the rows that none of them knew. Raises InputError if that is all."""
        self._table.require_a_column_of(self._materials)
        left = [row for row in self._table.rows(self._materials) if row.where not in self._joined_rows]
        if not self._joined_rows:
            raise InputError(f"{self._table.path}: no row names a sample that was marked in this run, or a time in it")
        return [
            f"{row.where}: {f'sample {row.sample}' if row.sample else 'this time'} is not in the run" for row in left
        ]


def _taken_s(row: LabRow, marks_s: Sequence[float], recording: Recording) -> float | None:
    if len(marks_s) > 1 and row.taken is None:
        raise InputError(f"{row.where}: {row.sample} was marked {len(marks_s)} times, so give its time too")
    if len(marks_s) == 1 or row.taken is None:
        return marks_s[0] if marks_s else None
    length_s, taken = recording.last_s - recording.origin_s, row.taken
    if isinstance(taken, datetime | time) and recording.has_started:
        zero = datetime.fromisoformat(next(recording.messages("run/started")).data["at"])
        if isinstance(taken, time):
            if length_s > DAY_S:
                raise InputError(f"{row.where}: the run is longer than a day, so give the date too")
            taken = datetime.combine(zero.date(), taken, zero.tzinfo)
            taken += timedelta(days=taken < zero)
        taken = (taken.replace(tzinfo=taken.tzinfo or zero.tzinfo) - zero).total_seconds()
    return taken if isinstance(taken, float) and 0 <= taken <= length_s else None


def _require_per_cent(joined: Sequence[Joined], path: Path) -> None:
    pairs = [(each.row.shares_pct[name], pct) for each in joined for name, pct in each.estimate_pct.items()]
    if pairs and 0 < (most := max(lab for lab, _ in pairs)) <= 1 and max(pct for _, pct in pairs) > 30 * most:
        raise InputError(f"{path}: its shares are all 1 or less, so they look like fractions; give per cent")


def _error(each: Joined, name: str) -> float:
    return each.estimate_pct[name] - each.row.shares_pct[name]


def _parity(pairs: Sequence[tuple[Joined, str]]) -> Plot:
    series = []
    for name in dict.fromkeys(name for _, name in pairs):
        own = [each for each, other in pairs if other == name]
        series.append(
            Series(name, [each.row.shares_pct[name] for each in own], [_error(each, name) for each in own], "points")
        )
    span_pct = [extreme(each.row.shares_pct[name] for each, name in pairs) for extreme in (min, max)]
    series.append(Series("", span_pct, [0, 0], "dashed", 6))
    labels = "Laboratory (wt %)", "Station less laboratory (points)"
    return Plot("Error against the laboratory", "Each point is a sample.", ["lab.rmse_pct"], *labels, series)


def _samples(joined: Sequence[Joined]) -> Table:
    rows = [
        [
            *(each.sample, "{:.0f} to {:.0f}".format(*each.window_s), str(each.answers), name, f"{pct:g}"),
            shown(each.estimate_pct[name]) if each.estimate_pct else "no answer",
        ]
        for each in joined
        for name, pct in each.row.shares_pct.items()
    ]
    columns = ["Sample", "At the sensor (s)", "Answers", "Material", "Laboratory (%)", "Station (%)"]
    unanswered = sum(not each.estimate_pct for each in joined)
    caption = (
        f"{min(len(rows), MOST_ROWS)} of {len(rows)} results. The station gave no answer for {unanswered} samples."
    )
    return Table("Samples", caption, ["lab.rmse_pct"], columns, rows[:MOST_ROWS])
