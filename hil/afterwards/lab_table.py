"""A laboratory's results: a row for each sample, and a column for each material, in per cent by mass."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from instruments.errors import InputError, nearest_hint
from instruments.files.delimited import Header, find_header, rows_below
from instruments.files.numbers import BLANKS, number, parse_column
from instruments.files.text import read_text

MAX_MEGABYTES = 20
SAMPLE, SECONDS, CLOCK = ("sample", "sample id", "sample_id", "id", "label", "lot"), ("time_s", "at_s"), ("time",)
_UNIT = re.compile(r"[\s_]*(\(.*\)|\[.*\]|(wt)?[\s_.-]*(%|pct))$")


@dataclass(frozen=True)
class LabRow:
    where: str
    sample: str
    taken: float | datetime | time | None
    """Seconds from time zero, or by the clock of the computer that made the run."""
    shares_pct: Mapping[str, float]


class LabTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path, MAX_MEGABYTES, ["utf_8", "utf_16", "cp1252"])
        header = find_header(
            path, self._text, lambda cells: len(cells) > 1 and bool(_keys(cells) & {*SAMPLE, *SECONDS, *CLOCK})
        )
        if not header:
            raise InputError(
                f"{path}: expected a header with 'sample', 'time_s' or 'time', and a column for a material"
            )
        self._header: Header = header
        self._names = {index: _key(name) for index, name in header.named(path).items()}

    def require_a_column_of(self, materials: Collection[str]) -> None:
        if not self._columns(materials):
            others = [
                self._header.cells[i] for i, name in self._names.items() if name not in (*SAMPLE, *SECONDS, *CLOCK)
            ]
            hint = nearest_hint(others[0], materials) if others else ""
            raise InputError(f"{self.path}:{self._header.line}: no column is headed by a material of this run{hint}")

    def rows(self, materials: Collection[str]) -> list[LabRow]:
        columns, rows = self._columns(materials), []
        below = {
            f"{self.path}:{line}": cells + [""] * len(self._header.cells)
            for line, cells in rows_below(self.path, self._text, self._header, 1)
        }
        times_s = parse_column([self._first(cells, SECONDS) for cells in below.values()], list(below).__getitem__)
        for (where, cells), time_s in zip(below.items(), times_s.tolist(), strict=True):
            shares_pct = {name: _share_pct(cells[index], f"{where}: {name}") for index, name in columns.items()}
            sample, clock = self._first(cells, SAMPLE), self._first(cells, CLOCK)
            taken = time_s if not math.isnan(time_s) else _moment(clock, where) if clock else None
            if known_pct := {name: pct for name, pct in shares_pct.items() if not math.isnan(pct)}:
                rows.append(LabRow(where, sample, taken, known_pct))
        return rows

    def _columns(self, materials: Collection[str]) -> dict[int, str]:
        by_key = {_squeezed(name): name for name in materials}
        columns = {index: by_key[key] for index, name in self._names.items() if (key := _squeezed(name)) in by_key}
        self._header.require_distinct(self.path, list(columns.values()))
        return columns

    def _first(self, cells: list[str], names: Collection[str]) -> str:
        found = (cells[index].strip() for wanted in names for index, name in self._names.items() if name == wanted)
        return next((cell for cell in found if cell.casefold() not in BLANKS), "")


def _key(heading: str) -> str:
    heading = heading.strip().casefold()
    return "time_s" if re.fullmatch(r"time\s*[(\[]s[)\]]", heading) else _UNIT.sub("", heading)


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _keys(cells: list[str]) -> set[str]:
    return set(map(_key, cells))


def _share_pct(cell: str, where: str) -> float:
    share_pct = number(cell.strip().removesuffix("%"), where)
    if share_pct < 0 or share_pct > 100:
        raise InputError(f"{where}: {share_pct:g} is not a share in per cent")
    return share_pct


def _moment(cell: str, where: str) -> datetime | time:
    try:
        if re.fullmatch(r"\d{1,2}:\d\d(:\d\d)?", cell):
            return time.fromisoformat(cell.zfill(5 if cell.count(":") == 1 else 8))
        if ":" in cell:
            return datetime.fromisoformat(cell)
    except ValueError:
        pass
    advice = "write 2027-01-31 14:05 or 14:05, since day and month are ambiguous, or head seconds with 'time_s'"
    raise InputError(f"{where}: cannot read the time '{cell[:40]}'; {advice}")
