"""Wide tables: one spectrum a row, named columns first, then a column for each axis point."""

import csv
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from instruments.errors import InputError
from instruments.files.cells import from_cell
from instruments.files.delimited import HEAD_CHARACTERS, Header, find_header
from instruments.files.headings import axis_meaning, axis_unit, known_unit, names_an_axis, one_meaning, value_meaning
from instruments.files.measured import MAX_VALUES, MIN_POINTS, Meaning, Measured, named_after, scaled
from instruments.files.numbers import is_cut_short, parse_rows
from instruments.files.text import open_text
from instruments.readings import Floats

MAX_MEGABYTES = 4000
MAX_SPECTRA = 2_000_000
BATCH_VALUES = 100_000
UNIT_COLUMN, QUANTITY_COLUMN = "axis_unit", "quantity"
MIN_POINTS_WITHOUT_NAMES = 8
TOTALS = ("total", "grand total", "sum")
_AXIS_POINT = re.compile(
    r"(x|w|wl|wn|wave|wavelength|wavenumber|nm|r|a|)_?(-?\d[\d.,]*(?:e[-+]?\d+)?)_?(\(?1/cm\)?|[^\d.,:/-].{0,11}|)",
    re.IGNORECASE,
)


class Point(NamedTuple):
    prefix: str
    number: str
    suffix: str


def read_wide_table(path: Path) -> Measured:
    with open_text(path, MAX_MEGABYTES) as text:
        if not (header := wide_header(path, text.read(HEAD_CHARACTERS))):
            cause = "found no header with named columns followed by numbered ones (id, 900, 901, ...)"
            raise InputError(f"{path}:1: {cause}")
        return read_below(path, text, header)


def wide_header(path: Path, head: str) -> Header | None:
    """A few numbers below a full row of names are a row of some other table."""
    header = find_header(path, head, _is_header) or _between_spaces(head)
    if header and header.line > 1 and len(axis_points(header.cells)) < MIN_POINTS_WITHOUT_NAMES:
        above = head.split("\n", header.line)[header.line - 2].split(header.separator)
        if len(above) == len(header.cells) and all(cell.strip() for cell in above):
            return None
    return header


def axis_points(cells: list[str]) -> dict[int, Point]:
    """By column. A name that merely holds a number, such as X2 or 2nd, is not spelled as the rest are."""
    matches = {i: _AXIS_POINT.fullmatch(_squeezed(cell)) for i, cell in enumerate(cells)}
    points = {i: Point(*match.groups()) for i, match in matches.items() if match}
    if not points:
        return {}
    (prefix, suffix), _ = Counter((point.prefix, point.suffix) for point in points.values()).most_common(1)[0]
    suffixes = {
        each for each in {point.suffix for point in points.values()} if each in ("", suffix) or known_unit(each)
    }
    return {i: point for i, point in points.items() if point.prefix == prefix and point.suffix in suffixes}


def is_bare_axis(cells: list[str]) -> bool:
    """Whether a row of nothing but numbers is an axis, and not one point of many spectra."""
    try:
        numbers = np.array([cell.replace(",", ".") for cell in cells if cell.strip()], dtype=float)
    except ValueError:
        return False
    if len(numbers) < MIN_POINTS_WITHOUT_NAMES or not (np.abs(numbers) < 1e9).all():
        return False
    steps = np.diff(numbers) * np.sign(numbers[1] - numbers[0])
    return bool(steps.min() > 0 and steps[0] < 3 * steps[1:].max())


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
    rows, lines = _rows(path, text, header, list(points)), list[int]()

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


def _between_spaces(head: str) -> Header | None:
    """Only on the first line, since any sentence has spaces."""
    cells = head.partition("\n")[0].split()
    is_long = len(axis_points(cells)) >= MIN_POINTS_WITHOUT_NAMES
    return Header(" ", 1, cells) if is_long and _is_header(cells) else None


def _is_header(cells: list[str]) -> bool:
    """Names, and then numbers. Few numbers among many names need an id to tell them from a row of settings."""
    if len(numbers := [point.number for point in axis_points(cells).values()]) < MIN_POINTS:
        return False
    if len(cells) / 2 < len(numbers) < len(cells) or cells[0].casefold() == "id":
        return True
    return is_bare_axis(numbers)


def _squeezed(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading[:100]).split()).replace("\N{MINUS SIGN}", "-")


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


def _rows(path: Path, text: TextIO, header: Header, points: list[int]) -> Iterator[tuple[int, dict[int, str], str]]:
    """Each row's line, its labels by column, and its numbers between tabs."""
    separator, first, width = header.separator, points[0], len(header.cells)
    is_one_block, others = points[-1] - first + 1 == len(points), sorted(set(range(width)) - set(points))
    lines = enumerate(text, start=1)
    for line, row in islice(lines, header.line, None):
        if not row.endswith("\n") and points[-1] == width - 1 and is_cut_short(row.split(separator)[first:] or [""]):
            raise InputError(f"{path}:{line}: the file is cut short in its last number")
        # Splitting every cell would take longer than parsing it.
        if is_one_block and (split := _split_labels(row, separator, first, width - 1 - points[-1], len(points))):
            labels, numbers = split
            if first and labels[0] != header.cells[0] and labels[0].strip().casefold() not in ("", *TOTALS):
                yield line, dict(zip(others, labels, strict=True)), numbers
                continue
        try:
            rest = chain([row], (more for _, more in lines))
            cells = next(csv.reader(rest, delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise InputError(f"{path}:{line}: {error}") from error
        if cells == header.cells or not "".join(cells).strip(" \t\x1a"):
            continue
        if cells[0].strip().casefold() in TOTALS and not any(cells[i].strip() for i in others[1:] if i < len(cells)):
            logging.getLogger("polytwin").warning("%s:%d: the row of totals is left out", path, line)
            continue
        if len(cells) <= points[-1] and cells[0].startswith(("#", ">>>")):
            continue
        if len(cells) <= points[-1] or "".join(cells[width:]).strip():
            hint = "; is the file cut short?" * (len(cells) < width and not row.endswith("\n"))
            raise InputError(f"{path}:{line}: this row has {len(cells)} cells, but the header has {width}{hint}")
        numbers = "\t".join(cells[first : points[-1] + 1] if is_one_block else [cells[i] for i in points])
        if numbers.count("\t") >= len(points) or "\n" in numbers:
            raise InputError(f"{path}:{line}: a number's cell holds a tab or a line break")
        yield line, {i: cells[i] for i in others if i < len(cells)}, numbers


def _split_labels(row: str, separator: str, before: int, after: int, points: int) -> tuple[list[str], str] | None:
    """None for a row that needs a full CSV parser."""
    *labels, rest = row.rstrip("\n").split(separator, before)
    numbers, *trailing = rest.rsplit(separator, after)
    labels += trailing
    if '"' in row:
        labels = [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in labels]
        if '"' in numbers or '"' in "".join(labels):
            return None
    if len(labels) != before + after or (separator != "\t" and "\t" in numbers):
        return None
    return (labels, numbers.replace(separator, "\t")) if numbers.count(separator) == points - 1 else None
