"""Numbers, however they are spelled."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from instruments.errors import InputError
from instruments.readings import Floats

Where = Callable[[int, int], str]
"""Names the place of a row and a column."""

BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-"})
_SPREADSHEET_ERRORS = frozenset({"#div/0!", "#value!", "#num!", "#nv", "--", "\N{EM DASH}", "\N{EN DASH}"})
_USUAL_BLANKS = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SPACED = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_IS_DECIMAL = {
    mark: re.compile(
        rf"\{mark}(?:(?!\d{{3}}(?!\d))|(?<=\d{{4}}.)|(?<!\d.)|(?<=(?<!\d)0.)|(?<=[.,]\d{{3}}.)(?<!\{mark}....))"
    )
    for mark in ".,"
}
"""Finds a mark that cannot be a thousands separator."""


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?", _tidy(cell)))


def parse_rows(rows: list[str], where: Where) -> Floats:
    """Each row has the same number of cells, between tabs. What is blank or infinite becomes NaN."""
    text = "\n".join(rows)
    marks, decimal = _marks(text)
    values = _quickly(text.replace(",", ".")) if len(marks) < 2 and decimal == marks else None
    if values is None:
        values = np.array(
            [
                [_number(cell, decimal, where, i, j) for j, cell in enumerate(row.split("\t"))]
                for i, row in enumerate(rows)
            ]
        )
    values[np.isinf(values)] = np.nan
    return values


def parse_column(cells: Sequence[str], where: Callable[[int], str]) -> Floats:
    """NaN for a blank. Whether 1,250 is above a thousand shows only beside the other numbers."""
    decimal = _marks("\n".join(cells))[1]
    return np.array([_number(cell, decimal, lambda row, _: where(row), i, 0) for i, cell in enumerate(cells)])


def number(cell: str, where: str) -> float:
    """NaN for a blank."""
    return _number(cell, _marks(cell)[1], lambda row, column: where, 0, 0)


def is_cut_short(cells: list[str]) -> bool:
    """For the end of a file with no last line break: only a fixed format can show that digits are missing."""
    *shapes, last = [re.sub(r"\d", "0", re.sub(r"^[-+\d]*", "", cell.strip())) for cell in cells[-100:]]
    if re.fullmatch(r"[-+]|[-+]?[\d.,]+[eE][-+]?", cells[-1].strip()):
        return cells[-1].strip() not in BLANKS
    return len(shapes) > 20 and len(set(shapes)) == 1 and last != shapes[0] and shapes[0].startswith(last)


def _marks(text: str) -> tuple[set[str], set[str]]:
    """The points and commas that it holds, and those of them that are decimal marks."""
    marks = {mark for mark in ".," if mark in text}
    decimal = {mark for mark in marks if _IS_DECIMAL[mark].search(text)} if "," in marks else marks
    # 1,234 among numbers like 987 may be either. Where all have three decimals, nothing else is likely.
    if marks == {","} and not decimal and not re.search(r"(?<![\d,])\d{3}(?![\d,])|,\d+,", text):
        decimal = marks
    return marks, decimal


def _tidy(cell: str) -> str:
    typed = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    return _SPACED.sub("", typed).removeprefix("'")


def _quickly(text: str) -> Floats | None:
    def parsed(text: str) -> Floats:
        return np.loadtxt(text.split("\n"), delimiter="\t", comments=None, ndmin=2)

    text = text.replace("%", "e-2")
    if "\t" not in text:
        return None  # NumPy would skip the blanks of a single column
    with suppress(ValueError):
        return parsed(text)
    with suppress(ValueError):
        text = "\t" + text.replace("\n", "\t\n\t") + "\t"  # so that every cell stands between tabs
        for blank in (f"\t{each}\t" for each in _USUAL_BLANKS if each in text):
            text = text.replace(blank, "\tnan\t").replace(blank, "\tnan\t")  # neighbours share a tab
        return parsed(text[1:-1].replace("\t\n\t", "\n"))
    return None


def _number(cell: str, decimal: set[str], where: Where, row: int, column: int) -> float:
    typed = _tidy(cell)
    if typed.casefold() in BLANKS or typed.casefold() in _SPREADSHEET_ERRORS:
        return np.nan
    typed, divisor = (typed[:-1].strip(), 100) if typed.endswith("%") else (typed, 1)
    if grouped := _GROUPED.fullmatch(typed):
        if typed.count(grouped[1]) > 1 or decimal == set(".,") - {grouped[1]}:
            typed = typed.replace(grouped[1], "")
        elif decimal != {grouped[1]}:
            cause = f"'{typed}' may have a decimal mark or a thousands separator; save it without thousands separators"
            raise InputError(f"{where(row, column)}: {cause}")
    elif "." in typed and "," in typed and (grouped := _GROUPED.fullmatch(re.sub(r"[.,]\d*$", "", typed))):
        typed = typed.replace(grouped[1], "")
    try:
        return float(typed.replace(",", ".").replace("_", "?")) / divisor
    except ValueError:
        raise InputError(f"{where(row, column)}: '{cell.strip()[:40]}' is not a number") from None
