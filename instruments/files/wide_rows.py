"""Splitting a wide table's rows into labels and numbers."""

import csv
import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from instruments.errors import InputError
from instruments.files.delimited import Header
from instruments.files.numbers import is_cut_short

TOTALS = ("total", "grand total", "sum")


def wide_rows(path: Path, text: TextIO, header: Header, points: list[int]) -> Iterator[tuple[int, dict[int, str], str]]:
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
