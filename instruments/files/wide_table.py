"""Wide tables: one spectrum a row, named columns first, then a column for each axis point."""

from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from instruments.errors import InputError
from instruments.files.cells import from_cell
from instruments.files.delimited import HEAD_CHARACTERS, Header
from instruments.files.headings import axis_meaning, axis_unit, names_an_axis, one_meaning, value_meaning
from instruments.files.measured import MAX_VALUES, Meaning, Measured, named_after, scaled
from instruments.files.numbers import parse_rows
from instruments.files.text import open_text
from instruments.files.wide_header import Point, axis_points, wide_header
from instruments.files.wide_rows import wide_rows
from instruments.readings import Floats

MAX_MEGABYTES = 4000
MAX_SPECTRA = 2_000_000
BATCH_VALUES = 100_000
UNIT_COLUMN, QUANTITY_COLUMN = "axis_unit", "quantity"


def read_wide_table(path: Path) -> Measured:
    with open_text(path, MAX_MEGABYTES) as text:
        if not (header := wide_header(path, text.read(HEAD_CHARACTERS))):
            cause = "found no header with named columns followed by numbered ones (id, 900, 901, ...)"
            raise InputError(f"{path}:1: {cause}")
        return read_below(path, text, header)


def read_below(path: Path, text: TextIO, header: Header) -> Measured:
    """In batches, so that only the numbers are ever held whole."""
    where, points = f"{path}:{header.line}", axis_points(header.cells)
    named = {i: from_cell(name) for i, name in header.named(path, points).items()}
    if 0 not in points and 0 not in named and "id" not in named.values():
        named = {0: "id"} | named  # as pandas and R write their row names
    axis = _axis(path, header, points)
    order = slice(None, None, 1 if axis[0] < axis[-1] else -1)

    text.seek(0)
    most_rows = sum(piece.count("\n") for piece in iter(lambda: text.read(2**20), "")) + 1
    values = np.empty((min(most_rows, MAX_SPECTRA, MAX_VALUES // len(axis)), len(axis)))
    text.seek(0)
    labels: dict[str, list[str]] = {name: [] for name in named.values()}
    rows, lines = wide_rows(path, text, header, list(points)), list[int]()

    def place(row: int, column: int) -> str:
        return f"{path}:{lines[start + row]}: column {axis[column]:g}"

    while batch := list(islice(rows, max(BATCH_VALUES // len(axis), 1))):
        if (start := len(lines)) + len(batch) > len(values):
            raise InputError(f"{path}: it is past the limit of {MAX_SPECTRA:,} spectra or {MAX_VALUES:,} values")
        lines += [line for line, _, _ in batch]
        for column, name in named.items():
            labels[name] += [from_cell(cells.get(column, "")) for _, cells, _ in batch]
        values[start : len(lines)] = parse_rows([numbers for _, _, numbers in batch], place)[:, order]
    if not lines:
        raise InputError(f"{where}: there are no rows below the header")

    meaning = _meaning(where, header, points, labels)
    if not any(labels.get("id", ())):
        labels["id"] = named_after(path, len(lines))
    axis = scaled(axis[order], meaning.axis_factor)
    return Measured(path, labels["id"], labels, axis, values[: len(lines)], lines, *meaning[:3])


def _axis(path: Path, header: Header, points: dict[int, Point]) -> Floats:
    where, typed = f"{path}:{header.line}", [point.number for point in points.values()]
    axis = parse_rows(["\t".join(typed)], lambda row, column: where)[0]
    if not (np.abs(axis) < 1e100).all():
        raise InputError(f"{where}: '{typed[np.argmin(np.abs(axis) < 1e100)][:40]}' is no point of an axis")
    header.require_distinct(path, axis.tolist())
    if len(turns := np.flatnonzero(np.diff(np.sign(np.diff(axis))))):
        around = ", ".join(typed[turns[0] : turns[0] + 3])
        raise InputError(f"{where}: the axis turns back at {around}; write it in order, without thousands separators")
    return axis


def _meaning(where: str, header: Header, points: dict[int, Point], labels: dict[str, list[str]]) -> Meaning:
    """Takes the columns that tell it out of `labels`."""
    typed = {point.suffix or point.prefix * (point.prefix.casefold() == "nm") for point in points.values()}
    stated = [axis_unit(each, where) for each in sorted(typed | set(labels.pop(UNIT_COLUMN, ())))]
    if names_an_axis(corner := header.cells[0]) and min(points) == 1:
        stated.append(axis_meaning(corner, where))
        labels["id"] = labels.pop(next(iter(labels)))
    if len({(each.unit, each.axis_factor) for each in stated if each.unit}) > 1:
        raise InputError(f"{where}: the axis is given in more than one unit; keep each in a table of its own")
    axis = max(stated)
    quantities = [value_meaning(each) for each in set(labels.get(QUANTITY_COLUMN, ()))]
    if not any(each.quantity for each in quantities):
        return axis
    del labels[QUANTITY_COLUMN]
    return axis.of(one_meaning(quantities, f"{where}: column {QUANTITY_COLUMN}", "keep each in a table of its own"))
