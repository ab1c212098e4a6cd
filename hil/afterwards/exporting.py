"""A recording as CSV tables."""

import csv
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hil.afterwards import WINDOW_S
from hil.afterwards.lab import Joined, Lab
from hil.evaluation import evaluate
from hil.folders import recordings_of
from hil.recording.reader import Recording, StationRecording
from hil.station import Station, find_station
from instruments.errors import InputError, RecorderError
from instruments.files.cells import to_cell, to_line
from scenarios.recorded import Row

TABLES = {"decision": "decisions", "verdict": "verdicts", "event": "events", "sample": "samples", "trip": "trips"}
PROCESS_VALUES = ("temperatures_c", "pressure_bar", "status")


def export(
    run: str | Path,
    *,
    out: str | Path | None = None,
    truth: str | Path | None = None,
    delay_s: float | None = None,
    window_s: float = WINDOW_S,
) -> list[Path]:
    """By default into `tables` beside each recording. Returns the files."""
    recordings, lab = list(map(Recording, recordings_of(run))), None if truth is None else Lab(truth, delay_s, window_s)
    stations = [
        (each, find_station(entry["station"]), entry) for each in recordings for entry in each.header()["stations"]
    ]
    joined = [lab.joined(station, entry, recording) if lab else [] for recording, station, entry in stations]
    for left_over in lab.left_over() if lab else ():
        logging.getLogger("polytwin").warning("%s", left_over)
    folders = {
        each: each.path.with_name("tables") if out is None else Path(out, each.path.parent.name * (len(recordings) > 1))
        for each in recordings
    }
    for folder in folders.values() if out is not None else ():
        if folder.is_file() or any(folder.glob("*.csv")):
            raise InputError(f"--out {folder}: it already holds tables, and those are never overwritten")
    written: list[Path] = []
    try:
        for recording, folder in folders.items():
            folder.mkdir(parents=True, exist_ok=True)
            metrics = evaluate(recording.path, lab.score if lab else None).metrics
            written += _table(
                folder / "metrics.csv", [{"metric": key, **vars(each)} for key, each in metrics.items()].copy
            )
        for (recording, station, entry), own in zip(stations, joined, strict=True):
            written += _of_station(folders[recording], recording, station, entry, own)
    except OSError as error:
        raise RecorderError(f"{error.filename or run}: cannot write: {error.strerror}") from error
    return written


def _of_station(
    folder: Path, recording: Recording, station: Station, entry: Mapping[str, Any], joined: Sequence[Joined]
) -> Iterator[Path]:
    recorded, prefix = StationRecording(recording, entry["prefix"]), Path(entry["prefix"]).name
    tables = TABLES | {f"{role}/{method}": role for role in station.roles for method in PROCESS_VALUES}
    for topic, name in tables.items():
        yield from _table(folder / f"{prefix}{name}.csv", partial(_flat_messages, recorded, topic))
    rows = station.rows(recorded, station.settings.model_validate(entry["settings"]))
    yield from _wide_tables(folder, prefix, rows, joined)


def _table(path: Path, rows: Callable[[], Iterable[Mapping[str, Any]]]) -> Iterator[Path]:
    """Goes through the rows twice, to find the columns without holding them all."""
    if columns := list({key: None for row in rows() for key in row}):
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerow(map(to_cell, columns))
            csv.writer(file).writerows([to_cell(row.get(key)) for key in columns] for row in rows())
        yield path


def _wide_tables(folder: Path, prefix: str, rows: Iterable[Row], joined: Sequence[Joined]) -> list[Path]:
    """A row that falls in a sample's window has that sample's results."""
    materials = list({name: None for each in joined for name in each.row.shares_pct})
    starts_s, ends_s = np.array([each.window_s for each in joined]).reshape(-1, 2).T
    files, paths = dict[str, Any](), list[Path]()
    with ExitStack() as opened:
        for row in rows:
            if row.sensor not in files:
                paths.append(folder / f"{prefix}{row.sensor}.csv")
                files[row.sensor] = opened.enter_context(paths[-1].open("w", newline="", encoding="utf-8-sig"))
                axis = (f"{point:.7g}" for point in row.axis)
                csv.writer(files[row.sensor]).writerow(["id", "time_s", "sample", *map(to_cell, materials), *axis])
            within = np.flatnonzero((starts_s <= row.time_s) & (row.time_s <= ends_s))
            own = joined[within.item(0)] if len(within) else None
            labels = [f"t{row.time_s:.3f}", row.time_s, own.sample if own else row.sample]
            labels += [own and own.row.shares_pct.get(name) for name in materials]
            numbers = ",%.7g" * len(row.values) % tuple(row.values.tolist())
            files[row.sensor].write(f"{to_line(labels)}{numbers}\r\n")
    return paths


def _flat_messages(recorded: StationRecording, topic: str) -> Iterator[dict[str, Any]]:
    return ({"time_s": time_s, **_flat(data.get("result", data), "")} for _, time_s, data in recorded.messages(topic))


def _flat(value: Any, key: str) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {}
    if not isinstance(value, dict | list):
        return {} if value is None else {key: value}
    entries = value.items() if isinstance(value, dict) else enumerate(value, start=1)
    return {name: each for step, inner in entries for name, each in _flat(inner, f"{key}.{step}".lstrip(".")).items()}
