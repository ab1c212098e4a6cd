"""Writing a table's cells so that a spreadsheet cannot take a user's text for a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable
from typing import Any

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


def to_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}" if math.isfinite(value) else ""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def to_line(values: Iterable[Any]) -> str:
    """A row of a CSV file without its ending, so that numbers can follow."""
    csv.writer(text := io.StringIO()).writerow(map(to_cell, values))
    return text.getvalue().removesuffix("\r\n")


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given."""
    text = cell.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
