"""The column to be learnt, as classes or as numbers."""

import math
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hil.own_data.sources import Source
from instruments.errors import InputError
from instruments.files.numbers import BLANKS, number, parse_column

Task = Literal["classes", "numbers"]

MAX_CLASSES = 100
MOST_CODES = 20
MOSTLY = 0.8
LARGEST = 1e15


def target_cells(source: Source, target: str) -> list[str]:
    """Empty where there is none. Several columns of shares, joined by commas, give the name of the largest."""
    names = [name.strip() for name in target.split(",")]
    if target.strip().casefold() in source.labels or len(names) < 2:
        # A class may well be called "none".
        return ["" if cell.casefold() in BLANKS - {"none"} else cell for cell in source.column(target, "--target")]
    columns = [source.column(name, "--target") for name in names]
    shares = [parse_column(cells, source.place) for cells in columns]
    return [names[row.argmax()] if row.max() > 0 else "" for row in np.nan_to_num(shares).T]


def task_of(cells: list[str]) -> Task:
    """Whole numbers are codes of classes if there are two, or if they count from 0 or 1 without a gap."""
    numbers = [value for cell in cells if (value := _number(cell)) is not None]
    if len(numbers) < MOSTLY * len(cells):
        return "classes"
    levels = sorted(set(numbers))
    are_counted = levels[0] in (0, 1) and levels[-1] - levels[0] + 1 == len(levels) <= min(MOST_CODES, len(cells) / 2)
    return "classes" if all(map(float.is_integer, levels)) and (len(levels) <= 2 or are_counted) else "numbers"


def targets_of(source: Source, target: str, cells: list[str], task: Task) -> NDArray[Any]:
    if task == "classes":
        if not 2 <= (count := len(set(cells))) <= MAX_CLASSES:
            raise InputError(f"{source.path}: '{target}' must hold 2 to {MAX_CLASSES} classes, and holds {count}")
        return np.array(cells)
    for row in (row for row, cell in enumerate(cells) if _number(cell) is None):
        cause = f"'{cells[row][:40]}' under '{target}' is not a number; empty the cell, or give --task classes"
        raise InputError(f"{source.place(row)}: {cause}")
    numbers = parse_column([cell.removesuffix("%") for cell in cells], source.place)
    if len(set(numbers)) < 2:
        raise InputError(f"{source.path}: '{target}' is {cells[0]} in every row, so there is nothing to learn")
    return numbers


def _number(cell: str) -> float | None:
    """A per cent sign is only a unit here."""
    with suppress(InputError):
        if math.fabs(value := number(cell.removesuffix("%"), "")) < LARGEST:
            return value
    return None
