"""Writing a table's cells so that a spreadsheet cannot take a user's text for a formula."""

import math
import re
from typing import Any

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


def to_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}" if math.isfinite(value) else ""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given."""
    text = cell.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
