"""Telling a wide table by its header: named columns, and then the points of an axis."""

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from instruments.files.delimited import Header, find_header
from instruments.files.headings import known_unit, names_an_axis
from instruments.files.measured import MIN_POINTS
from instruments.files.numbers import is_number

MIN_POINTS_WITHOUT_NAMES = 8
_AXIS_POINT = re.compile(
    r"(x|w|wl|wn|wave|wavelength|wavenumber|nm|r|a|)_?(-?\d[\d.,]*(?:e[-+]?\d+)?)_?(\(?1/cm\)?|[^\d.,:/-].{0,11}|)",
    re.IGNORECASE,
)


class Point(NamedTuple):
    prefix: str
    number: str
    suffix: str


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


def _is_bare_axis(cells: list[str]) -> bool:
    """Whether a row of nothing but numbers is an axis, and not one point of many spectra."""
    try:
        numbers = np.array([cell.replace(",", ".") for cell in cells if cell.strip()], dtype=float)
    except ValueError:
        return False
    if len(numbers) < MIN_POINTS_WITHOUT_NAMES or not (np.abs(numbers) < 1e9).all():
        return False
    steps = np.diff(numbers) * np.sign(numbers[1] - numbers[0])
    return bool(steps.min() > 0 and steps[0] < 3 * steps[1:].max())


def runs_downwards(head: str, header: Header) -> bool:
    """Whether the axis is the first column, and the row that looks like one holds ids, a label or values."""
    lines = head.split("\n")
    points = axis_points(header.cells)
    column = next(i for i, cell in enumerate(header.cells) if cell.strip() or i + 1 in points)
    firsts = [line.split(header.separator, column + 1)[column:][:1] for line in lines[header.line : -1][:200]]
    cells = [cell[0].strip(' "') for cell in firsts if cell and cell[0].strip(' "')]
    corner = header.cells[column].strip()
    if is_number(corner):
        return not _is_bare_axis([point.number for point in points.values()])
    try:
        down = np.array([cell.replace(",", ".") for cell in cells if is_number(cell)], dtype=float).clip(-1e99, 1e99)
    except ValueError:
        return False
    if len(down) < 3 or len(down) < len(cells) / 2 or len(set(np.sign(np.diff(down)))) > 1:
        return False
    if names_an_axis(corner):
        return True
    across = [point.number for point in points.values()]
    is_numbering = across[0] in ("0", "1") and across[-1] == str(len(across) - 1 + int(across[0]))
    has_ids_above = any(
        line.casefold().lstrip('"').startswith("id" + header.separator) for line in lines[: header.line - 1]
    )
    return has_ids_above or (is_numbering and abs(down[0]) > 1 and len(across) == len(header.cells) - 1)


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
    return _is_bare_axis(numbers)


def _squeezed(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading[:100]).split()).replace("\N{MINUS SIGN}", "-")
