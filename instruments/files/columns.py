"""Text whose spectra run downwards: words above, a block of numbers, and perhaps words below."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from instruments.errors import InputError
from instruments.files.headings import names_an_axis
from instruments.files.measured import MIN_POINTS, Acquisition, Meaning, Measured, NoSpectra, measured
from instruments.files.numbers import BLANKS, is_cut_short, is_number, parse_rows
from instruments.readings import Floats

SEPARATORS = ("\t", ";", "|", ", ", ",", " ")
SAMPLED_LINES = 60


@dataclass(frozen=True, eq=False)
class Columns:
    path: Path
    above: list[list[str]]
    """The cells of each line that is not empty, in step with the columns of numbers."""
    numbers: Floats
    """One column a row."""
    line: int
    """The first with numbers."""
    preamble: str
    footer: str

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"

    def setting(self, name: str) -> str:
        """What follows the first name above the numbers that this pattern fits, in any of the vendors' styles."""
        match = re.search(rf"(?im)^[ \"]*(?:{name})\"?(?:-->|:|(?=[,;\t]))[,;\t\" ]*([^\n]*)", self.preamble)
        return match[1].strip() if match else ""

    def cell(self, name: str) -> str:
        """A setting without whatever stands beside it."""
        return re.split(r"[,;\t\"]", self.setting(name))[0]

    def count(self, name: str) -> int | None:
        return round(self.number(name) or 0) or None

    def number(self, name: str) -> float | None:
        """A setting that is a positive number."""
        mark = "[.]" if self.preamble.count(",") > self.preamble.count(":") + self.preamble.count(";") else "[.,]"
        match = re.match(rf"\d{{1,12}}(?:{mark}\d+)?(?:E[-+]?\d\d?)?", self.setting(name), re.IGNORECASE)
        return (float(match[0].replace(",", ".")) or None) if match else None

    def headings(self, first: str) -> list[str]:
        """The last row above the numbers whose first cell begins with this pattern."""
        row = next((row for row in reversed(self.above) if re.match(first, row[0], re.IGNORECASE)), None)
        if row is None:
            raise InputError(f"{self.where}: there are no headings above the numbers")
        self.require_width(row)
        return (row + [""] * len(self.numbers))[: len(self.numbers)]

    def measured(self, axis: Floats, values: Floats, meaning: Meaning, acquisition: Acquisition) -> Measured:
        return measured(self.path, self.line, axis, values, meaning, None, acquisition)

    def require_width(self, headings: list[str]) -> None:
        named = max(i + 1 for i, cell in enumerate(headings) if cell)
        if not np.isnan(self.numbers[max(named + 1, len(headings)) :]).all():
            cause = f"the rows have {len(self.numbers)} cells, but the header has {named}"
            raise InputError(f"{self.where}: {cause}; with decimal commas, part the columns by tabs or semicolons")

    def require_points(self, stated: float | None) -> None:
        if stated and (found := self.numbers.shape[1]) < stated:
            cause = f"the file is cut short: its header announces {stated:.0f} points, and {found} follow"
            raise InputError(f"{self.path}:{self.line + found - 1}: {cause}")


def read_columns(path: Path, text: str) -> Columns:
    lines = text.replace("\0", "").rstrip("\x1a").split("\n")
    filled = [(number, line) for number, line in enumerate(lines, start=1) if line.strip(' \t,;|"')]
    if not (layout := _layout([line for _, line in filled])):
        filled = _without_text_columns(filled)
    if not (layout := layout or _layout([line for _, line in filled])):
        cause = "found neither a header with numbered columns (id, 900, 901, ...) nor columns of numbers"
        raise NoSpectra(f"{path}:1: {cause if filled else 'the file is empty'}")
    separator, indent = layout
    rows = [(number, _with_tabs(line, separator)) for number, line in filled]
    rows = [(number, row[indent:] if row.startswith("\t" * indent) else row) for number, row in rows]
    is_data = ["\t" in row and is_number(row[: row.index("\t")]) for _, row in rows]
    start = next((i for i in range(len(rows)) if is_data[i : i + MIN_POINTS] == [True] * MIN_POINTS), None)
    if start is None:
        raise NoSpectra(f"{path}:{rows[-1][0]}: found fewer than {MIN_POINTS} rows of numbers; is the file cut short?")
    width = rows[start][1].count("\t")
    start = next((i for i in range(start) if is_data[i] and rows[i][1].count("\t") == width and i > start - 4), start)
    if start and _is_damaged(rows[start - 1][1].split("\t"), width + 1):
        start -= 1
    end = 1 + next(i for i in reversed(range(len(rows))) if i == start or _is_numbers(rows[i][1].split("\t", 9)[:9]))
    if end < len(rows) and re.match(r"\s*[-+.]?\d[-+\d.,eE]*\s*(\t|$)", rows[end][1]):
        end += 1  # a last row that is damaged is no footer
    skipped = {row for _, row in rows[:start]}
    data = [(number, row) for number, row in rows[start:end] if row not in skipped and not row.startswith("#")]
    if not data:
        raise InputError(f"{path}:{rows[start][0]}: found no rows of numbers")
    if data[-1][0] == len(lines) and is_cut_short([row.rpartition("\t")[2] for _, row in data]):
        raise InputError(f"{path}:{len(lines)}: the file is cut short in its last number")
    numbers = parse_rows(_of_one_width(path, data), lambda row, column: f"{path}:{data[row][0]}: column {column + 1}")
    above = [[cell.strip() for cell in row.split("\t")] for _, row in rows[:start]]
    preamble, footer = "\n".join(lines[: data[0][0] - 1]), "\n".join(lines[data[-1][0] :])
    return Columns(path, above, numbers.T, data[0][0], preamble, footer)


def _without_text_columns(filled: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Remarks beside the numbers are dropped only below a header that names an axis, or any table would pass."""
    for separator in "\t;|,":
        top = [_with_tabs(line, separator).split("\t") for _, line in filled[:SAMPLED_LINES]]
        if (at := next((i for i, row in enumerate(top) if row[1:] and any(map(names_an_axis, row))), None)) is None:
            continue
        below = top[at + 1 :]
        kept = [i for i in range(len(top[at])) if any(is_number(row[i]) for row in below if i < len(row))]
        rows = [(number, _with_tabs(line, separator).split("\t")) for number, line in filled[at:]]
        return [(number, "\t".join(row[i] for i in kept if i < len(row))) for number, row in rows]
    return filled


def _layout(lines: list[str]) -> tuple[str, int] | None:
    """The separator that makes the most lines into numbers, and how many empty columns stand before them."""
    sample = [line[:400] for line in lines[:: max(len(lines) // SAMPLED_LINES, 1)]]
    best: tuple[str, list[list[str]]] = ("", [])
    for separator in SEPARATORS:
        rows = [_with_tabs(line, separator).split("\t")[:9] for line in sample]
        if len(fitting := [cells for cells in rows if _is_numbers(cells)]) > len(best[1]):
            best = separator, fitting
    if not best[1]:
        return None
    return best[0], min(next(i for i, cell in enumerate(cells) if cell.strip()) for cells in best[1])


def _is_damaged(cells: list[str], width: int) -> bool:
    """Whether a line holds values, with a slip in its first cell, so that it must not pass for headings."""
    has_values = all(is_number(cell) and re.search(r"[.,]", cell) for cell in cells[1:])
    return len(cells) == width and has_values and sum(map(str.isdigit, cells[0])) > max(2, len(cells[0]) / 3)


def _is_numbers(cells: list[str]) -> bool:
    known = [cell.strip().rstrip("% ") for cell in cells if cell.strip().casefold() not in BLANKS]
    # '900,0.5' would pass for one number with a thousands separator.
    known = [cell for cell in known if cell.casefold().lstrip("-") not in ("inf", "infinity")]
    return (
        len(cells) > 1
        and len(known) > 0
        and all(is_number(cell) and not re.search(r",\d{0,2}\.", cell) for cell in known)
    )


def _with_tabs(line: str, separator: str) -> str:
    if separator == " ":
        is_words = re.search(r"[a-df-zA-DF-Z]", re.sub(r"(?i)nan?|inf", "", line))
        # Headings hold single spaces, so wider gaps part them if there are any.
        gap = r"\s{2,}|\t" if is_words and re.search(r"\S\s{2,}\S", line) else r"\s+(?![\s(\[])"
        return re.sub(gap, "\t", line.strip())
    if '"' not in line or separator == ", ":
        return line.replace(separator, "\t")
    try:
        return "\t".join(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return line


def _of_one_width(path: Path, data: list[tuple[int, str]]) -> list[str]:
    """Separators after a row's last cell may come and go."""
    width = max(row.rstrip().count("\t") for _, row in data)
    usual = int(np.median([row.count("\t") for _, row in data]))
    for number, row in data:
        if not min(width, usual) <= row.count("\t") or row.rstrip().count("\t") > usual:
            hint = "; the file is cut short" * (number == data[-1][0] and row.count("\t") < usual)
            cells = row.count("\t") + 1
            raise InputError(f"{path}:{number}: this row has {cells} cells, but the others have {usual + 1}{hint}")
    width = max(width, 1)
    return [(kept := row.rstrip()) + "\t" * (width - kept.count("\t")) for _, row in data]
