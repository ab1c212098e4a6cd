"""A DMA's temperature sweep, exported as text with its units in the header."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from instruments.errors import InputError
from instruments.files.delimited import Header, find_header, rows_below
from instruments.files.numbers import parse_column
from instruments.files.text import read_text
from instruments.readings import Floats, Sweep

MAX_MEGABYTES = 20
STEADY_FREQUENCY = 1.05
NAMES = {
    "temperature": r"(?-i:T)|ts|(sample)?temp(erature)?",
    "storage": r"[egsk]('|stor(age)?)|storage(modulus|stiffness)?",
    "loss": r"[egsk](\"|''|loss)|loss(modulus|stiffness)?",
    "tan": r"tan(d|delta)?|lossfactor",
    "phase": r"phase(angle)?|delta",
    "frequency": r"(?-i:f)|(angular)?freq(uency)?",
}
"""A small t is time, and a capital F force."""
MODULI_MPA = {"pa": 1e-6, "kpa": 1e-3, "mpa": 1, "gpa": 1e3, "n/mm2": 1}
STIFFNESSES_N_MM = {"n/m": 1e-3, "kn/m": 1, "n/mm": 1, "kn/mm": 1e3}
_UNIT_IN_NAME = re.compile(r"(.*?)\s*(?:[\[(](.*)[\])]|/(.*))?")


def read_sweep(path: Path, shape_mm: float) -> Sweep:
    """A modulus times `shape_mm` is a stiffness. A last line that was cut short is left out."""
    if path.suffix.casefold().startswith(".xls"):
        raise InputError(f"{path}: a workbook cannot be followed as it grows; export the sweep as text")
    text = _with_tabs(without_footer(read_text(path, MAX_MEGABYTES))[0])
    if not (header := find_header(path, text, lambda cells: len(cells) > 2 and "storage" in map(_quantity, cells))):
        raise InputError(f"{path}:1: found no header with a storage modulus or stiffness, such as E' or E_stor")
    columns = {
        quantity: index for index, cell in reversed(list(enumerate(header.cells))) if (quantity := _quantity(cell))
    }
    rows = list(rows_below(path, text, header, max(columns.values()) + 1))
    units = [match[2] or match[3] or "" for cell in header.cells if (match := _UNIT_IN_NAME.fullmatch(cell.strip()))]
    if not re.search(r"^\s*[-+.,]?\d", rows[0][1][columns["storage"]]):
        units = [named or below for named, below in zip(units, rows.pop(0)[1], strict=False)]
    if not rows:
        raise InputError(f"{path}:{header.line}: there are no rows below the header")
    table = _Table(path, header, columns, units, rows)

    frequency_hz = math.nan
    if "frequency" in columns:
        lowest, highest = np.nanquantile(table.numbers("frequency"), (0.05, 0.95))
        if highest > STEADY_FREQUENCY * lowest:
            cause = "this is a frequency sweep; the station needs a temperature sweep at one frequency"
            raise InputError(f"{path}:{header.line}: {cause}")
        frequency_hz = float(highest * table.factor("frequency", {"hz": 1, "1/s": 1, "rad/s": 0.5 / math.pi}))
    to_n_mm = STIFFNESSES_N_MM | {unit: factor * shape_mm for unit, factor in MODULI_MPA.items()}
    storage_n_mm = table.numbers("storage") * table.factor("storage", to_n_mm)
    if "loss" in columns:
        phase_rad = np.arctan2(table.numbers("loss") * table.factor("loss", to_n_mm), storage_n_mm)
    elif "tan" in columns or "phase" not in columns:
        phase_rad = np.arctan(table.numbers("tan"))
    else:
        phase_rad = table.numbers("phase") * table.factor("phase", {"rad": 1, "deg": math.pi / 180, "": math.pi / 180})
    temperature = table.numbers("temperature") + table.factor("temperature", {"c": 0, "k": -273.15, "f": -32})
    return Sweep(
        temperature * table.factor("temperature", {"c": 1, "k": 1, "f": 5 / 9}), storage_n_mm, phase_rad, frequency_hz
    )


def without_footer(text: str) -> tuple[str, bool]:
    """The whole lines up to the last row of numbers, and whether words follow them, as they do in a finished export."""
    lines = text.splitlines(keepends=True)
    whole = len(lines) - (not text.endswith(("\n", "\r")))
    end = next((index + 1 for index in reversed(range(whole)) if _is_numbers(lines[index])), None)
    has_footer = end is not None and not _is_numbers("".join(lines[end:]), least=0)
    return "".join(lines[: end or whole]), has_footer


def _is_numbers(line: str, least: int = 3) -> bool:
    plain = re.sub(r"(?i)nan?|inf|in?$|n$", "0", line.strip())
    return bool(re.fullmatch(r"[-+\d.,;|eE\s\"]*", plain)) and len(re.findall(r"\d+", plain)) >= least


def _with_tabs(text: str) -> str:
    """Columns that are aligned with spaces become columns between tabs."""
    last_row = next(filter(_is_numbers, reversed(text.splitlines())), "")
    if len(re.split(r"(?<![,;|\s]) +(?![,;|\s])", last_row.strip())) < 3:
        return text
    return "\n".join(re.sub(r" {2,}| (?=[-\d])", "\t", line.strip()) for line in text.splitlines())


def _quantity(heading: str) -> str | None:
    match = _UNIT_IN_NAME.fullmatch(heading.strip().replace("tan(", "tan ").replace("Tan(", "tan "))
    name = re.sub(r"[^A-Za-z'\"]", "", match[1].translate({0x2032: "'", 0x2019: "'", 0x2033: '"'})) if match else ""
    return next((quantity for quantity, pattern in NAMES.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)


class _Table:
    def __init__(
        self,
        path: Path,
        header: Header,
        columns: Mapping[str, int],
        units: list[str],
        rows: list[tuple[int, list[str]]],
    ) -> None:
        self._path = path
        self._header = header
        self._columns = columns
        self._units = units
        self._rows = rows

    def numbers(self, quantity: str) -> Floats:
        if quantity not in self._columns:
            wanted = "loss modulus, tan delta or phase" if quantity == "tan" else quantity
            raise InputError(f"{self._path}:{self._header.line}: there is no column of {wanted}")
        column = self._columns[quantity]
        heading, cells = self._header.cells[column].strip(), [row[column] for _, row in self._rows]
        return parse_column(cells, lambda row: f"{self._path}:{self._rows[row][0]}: column {heading}")

    def factor(self, quantity: str, by_unit: Mapping[str, float]) -> float:
        typed = self._units[self._columns[quantity]].strip(" []()")
        # The degree sign is dropped, since each encoding spells it differently.
        unit = re.sub(r"[^a-z/\d]|deg(?=[cf])", "", typed.casefold().replace("²", "2").replace("℃", "c"))
        if not typed or unit not in by_unit:
            heading, known = self._header.cells[self._columns[quantity]].strip(), ", ".join(filter(None, by_unit))
            cause = f"has the unit '{typed[:40]}'" if typed else "has no unit"
            raise InputError(f"{self._path}:{self._header.line}: column {heading} {cause}; it takes one of {known}")
        return by_unit[unit]
