"""Wide tables: one spectrum a row, named columns first, then a column for each axis point."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from instruments.errors import InputError
from instruments.files.text import read_text
from instruments.readings import Floats

MAX_MEGABYTES = 500
MAX_ROWS_ABOVE_HEADER = 50
SEPARATORS = "\t;,|"
BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-"})
_AXIS_POINT = re.compile(r"(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)(?:nm)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class WideTable:
    path: Path
    labels: dict[str, list[str]]
    """The named columns, under their lower-case names."""
    axis: Floats
    """Ascending."""
    values: Floats
    """NaN where a cell is blank."""
    lines: list[int]


def read_wide_table(path: Path) -> WideTable:
    text = read_text(path, MAX_MEGABYTES)
    separator, header_line, header = _find_header(path, text)
    points = {i: point for i, cell in enumerate(header) if (point := _axis_point(cell))}
    axis = np.array([float(point.replace(",", ".")) for point in points.values()])
    named = {i: cell.strip().casefold() for i, cell in enumerate(header) if i not in points and cell.strip()}
    for names in (list(named.values()), axis.tolist()):
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"{path}:{header_line}: there are two columns headed '{twice}'")

    if len(turns := np.flatnonzero(np.diff(np.sign(np.diff(axis))))):
        around = ", ".join(list(points.values())[turns[0] : turns[0] + 3])
        raise InputError(
            f"{path}:{header_line}: the axis turns back at {around}; write it without thousands separators"
        )

    labels: dict[str, list[str]] = {name: [] for name in named.values()}
    rows, lines, width = [], [], max(points) + 1
    for line, cells in _rows(path, text, separator):
        if line <= header_line or cells == header or (cells[0].startswith("#") and len(cells) < width):
            continue
        if len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{path}:{line}: this row has {len(cells)} cells, but the header has {len(header)}")
        for column, name in named.items():
            labels[name].append(cells[column].strip() if column < len(cells) else "")
        rows.append(_numbers([cells[column] for column in points], axis, f"{path}:{line}"))
        lines.append(line)
    if not rows:
        raise InputError(f"{path}:{header_line}: there are no rows below the header")
    order = np.argsort(axis)
    return WideTable(path, labels, axis[order], np.array(rows)[:, order], lines)


def _axis_point(heading: str) -> str | None:
    match = _AXIS_POINT.fullmatch("".join(heading.split()))
    return match[1] if match else None


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}") from error


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The header is the first row that some separator splits into a name and then mostly numbers."""
    top = islice(io.StringIO(text[: 2 * 10**6], newline=None), MAX_ROWS_ABOVE_HEADER)
    for line, row in enumerate(top, start=1):
        for separator in SEPARATORS:
            if row.count(separator) >= 3:
                for _, cells in _rows(path, row, separator):
                    filled = [cell.strip() for cell in cells if cell.strip()]
                    point_count = sum(bool(_axis_point(cell)) for cell in filled)
                    if max(2, len(filled) / 2) < point_count < len(filled):
                        return separator, line, cells
    raise InputError(f"{path}:1: found no header with named columns followed by numbered ones (id, 900, 901, ...)")


def _numbers(cells: list[str], axis: Floats, where: str) -> Floats:
    try:
        return np.array([cell.replace(",", ".") or "nan" for cell in cells], dtype=float)
    except ValueError:
        return np.array([_number(cell, point, where) for cell, point in zip(cells, axis, strict=True)])


def _number(cell: str, point: float, where: str) -> float:
    typed = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if typed.casefold() in BLANKS:
        return np.nan
    try:
        return float(typed[:-1]) / 100 if typed.endswith("%") else float(typed)
    except ValueError:
        raise InputError(f"{where}: column {point:g}: '{cell[:40]}' is not a number") from None
