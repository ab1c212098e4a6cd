"""A study's folder: each finished run, on disk at once, so that a killed study resumes."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hil.recording.header import versions
from hil.studies.design import Study
from hil.studies.job import Job, Row
from instruments.errors import InputError, RecorderError

FORMAT_VERSION = 1
JOURNAL, TABLE, REPORT = "journal.jsonl", "results.csv", "report.html"

Run = tuple[int, int]
"""A point and a replicate."""


class Journal:
    """Keeps only each row's place in memory."""

    def __init__(self, folder: Path, study: Study) -> None:
        self.folder = folder
        self.lost: list[str] = []
        self._path = folder / JOURNAL
        self._places: dict[Run, int] = {}
        self._calibrations: dict[str, list[str]] = {}
        self._turn = threading.Lock()
        self._head = {"version": FORMAT_VERSION, "study": study.file.name, "fingerprint": _fingerprint(study)}

    @contextmanager
    def opened(self) -> Iterator[None]:
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            if not self._path.exists() and (
                taken := [name for name in (TABLE, REPORT) if (self.folder / name).exists()]
            ):
                raise InputError(f"--out {self.folder}: it already holds '{taken[0]}', and that is never overwritten")
            (self.folder / "models").mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout as error:
            raise InputError(f"--out {self.folder}: another study is running in it") from error
        except OSError as error:
            raise InputError(f"{self.folder}: cannot make the output folder: {error.strerror}") from error
        try:
            with self.writing(self._path):
                self._file = self._path.open("a+b", buffering=0)
            with self._file:
                self._index()
                yield
        finally:
            lock.release()

    def row(self, run: Run) -> Row | None:
        if run not in self._places:
            return None
        with self._path.open("rb") as file:
            file.seek(self._places[run])
            return Row(**json.loads(file.readline())["row"])

    def rows(self, replicates: int) -> Iterator[tuple[Run, Row]]:
        """By point, whatever the order in which they ended."""
        return ((run, row) for run in sorted(self._places) if run[1] < replicates and (row := self.row(run)))

    def add(self, run: Run, row: Row) -> None:
        self._places[run] = self._append({"run": run, "row": vars(replace(row, models={}))})

    def add_loss(self, what: str) -> None:
        self.lost.append(what)
        self._append({"lost": what})

    def models(self, calibration: Job) -> dict[str, Path] | None:
        """By their keys in the scenario."""
        name = _name_of(calibration)
        paths = {key: (self.folder / "models" / f"{name}.{key}").resolve() for key in self._calibrations.get(name, ())}
        return paths if name in self._calibrations and all(path.is_file() for path in paths.values()) else None

    def add_models(self, calibration: Job, models: Mapping[str, bytes]) -> None:
        name = _name_of(calibration)
        for key, content in models.items():
            with self.writing(path := self.folder / "models" / f"{name}.{key}"):
                path.write_bytes(content)
        self._append({"calibration": name, "keys": list(models)})
        self._calibrations[name] = list(models)

    @contextmanager
    def writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RecorderError(
                f"{path}: cannot write: {error.strerror}; the same command resumes the study"
            ) from error

    def _append(self, entry: Mapping[str, Any]) -> int:
        with self._turn, self.writing(self._path):
            place, line = self._file.seek(0, os.SEEK_END), json.dumps(entry).encode() + b"\n"
            while line:
                line = line[self._file.write(line) :]
            return place

    def _index(self) -> None:
        whole = 0
        with self._path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n"):
                    break  # cut by a kill
                try:
                    self._take(json.loads(line), whole)
                except (ValueError, KeyError, TypeError) as error:
                    raise InputError(
                        f"{self._path}:{number}: this line is damaged; delete it, and the study resumes"
                    ) from error
                whole += len(line)
        self._file.truncate(whole)
        if not whole:
            self._append(self._head)

    def _take(self, entry: Mapping[str, Any], place: int) -> None:
        if not place and entry["version"] != FORMAT_VERSION:
            raise InputError(f"{self._path}: it has format {entry['version']}, which needs a newer polytwin")
        if not place and entry["fingerprint"] != self._head["fingerprint"]:
            cause = f"it holds {entry['study']} with other factors, files, options or versions"
            raise InputError(f"--out {self.folder}: {cause}, and a study is never overwritten")
        if "run" in entry:
            self._places[entry["run"][0], entry["run"][1]] = place
        elif "calibration" in entry:
            self._calibrations[entry["calibration"]] = entry["keys"]
        elif place:
            self.lost.append(entry["lost"])


def _fingerprint(study: Study) -> str:
    """Of all that a run depends on. More replicates, or other metrics to show, may follow in the same folder."""
    file, method = study.file, getattr(study.method, "__qualname__", study.method)
    factors = [(each.levels, each.entry and (each.entry.log, each.entry.whole)) for each in study.factors]
    design = (file.design, file.samples, file.seed)
    return _hash(design, factors, study.changes, study.assignments, method, study.inputs, versions())


def _name_of(calibration: Job) -> str:
    return f"{calibration.scenario.stem}-{calibration.seed}-{_hash(calibration.command({}))[:8]}"


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
