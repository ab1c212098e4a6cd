"""Tables as people save them: any usual separator, a title above the header, and empty rows."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from instruments.errors import InputError

MAX_ROWS_ABOVE_HEADER = 50
HEAD_CHARACTERS = 2 * 10**6
SEPARATORS = "\t;,|"


class Header(NamedTuple):
    separator: str
    line: int
    cells: list[str]

    def named(self, path: Path, leaving_out: Collection[int] = ()) -> dict[int, str]:
        """The lower-case name of each column that has one."""
        names = {
            i: cell.strip().casefold() for i, cell in enumerate(self.cells) if i not in leaving_out and cell.strip()
        }
        self.require_distinct(path, list(names.values()))
        return names

    def require_distinct(self, path: Path, names: Sequence[object]) -> None:
        for twice in (name for name, count in Counter(names).items() if count > 1):
            raise InputError(f"{path}:{self.line}: there are two columns headed '{twice}'")


def find_header(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first row that some separator splits into cells that pass. The empty ones are not shown to the test."""
    top = islice(io.StringIO(text[:HEAD_CHARACTERS], newline=None), MAX_ROWS_ABOVE_HEADER)
    for line, row in enumerate(top, start=1):
        for separator in [mark for mark in SEPARATORS if mark in row] or ["\t"]:
            for _, cells in _rows(path, row, separator):
                if is_header([cell.strip() for cell in cells if cell.strip()]):
                    return Header(separator, line, cells)
    return None


def rows_below(path: Path, text: str, header: Header, least_width: int) -> Iterator[tuple[int, list[str]]]:
    """Each with its line. Comments and repeats of the header are left out."""
    is_empty = True
    for line, cells in _rows(path, text, header.separator):
        if line <= header.line or cells == header.cells or (cells[0].startswith("#") and len(cells) < least_width):
            continue
        if len(cells) < least_width or any(cell.strip() for cell in cells[len(header.cells) :]):
            raise InputError(f"{path}:{line}: this row has {len(cells)} cells, but the header has {len(header.cells)}")
        is_empty = False
        yield line, cells
    if is_empty:
        raise InputError(f"{path}:{header.line}: there are no rows below the header")


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}") from error
