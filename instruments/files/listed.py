"""A table whose column `file` lists instrument files, relative to itself."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from instruments.errors import InputError
from instruments.files.cells import from_cell
from instruments.files.delimited import Header, find_header, rows_below
from instruments.files.joining import joined
from instruments.files.measured import Measured

FILE_COLUMN = "file"
MAX_FILES = 100_000


def list_header(path: Path, head: str) -> Header | None:
    return find_header(path, head, lambda filled: FILE_COLUMN in map(str.casefold, filled))


def read_listed(path: Path, text: str, header: Header, read: Callable[[Path], Measured]) -> Measured:
    """Each spectrum has the labels and the line of its row."""
    named = header.named(path)
    rows = list(rows_below(path, text, header, max(named) + 1))
    if len(rows) > MAX_FILES:
        raise InputError(f"{path}: it lists more files than the limit of {MAX_FILES:,}")
    parts = []
    for line, cells in rows:
        row = {name: from_cell(cells[index]) for index, name in named.items()}
        if not row[FILE_COLUMN] or "\0" in row[FILE_COLUMN]:
            raise InputError(f"{path}:{line}: the file is not named")
        try:
            part = sample_only(read(path.parent / row[FILE_COLUMN].replace("\\", "/")))
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from error
        count, own = len(part.ids), row.pop("id", "") or row[FILE_COLUMN]
        ids = [own] if count == 1 else [f"{own}#{number}" for number in range(1, count + 1)]
        labels = part.labels | {name: [cell] * count for name, cell in row.items()} | {"id": ids}
        parts.append(replace(part, ids=ids, labels=labels, lines=[line] * count))
    return replace(joined(parts), path=path)


def sample_only(part: Measured) -> Measured:
    """A row's labels are not those of the dark and the reference that were saved with its sample."""
    if part.labels.get("block") != ["sample", "dark", "reference"]:
        return part
    return replace(part, ids=part.ids[:1], labels={"id": part.ids[:1]}, values=part.values[:1], lines=part.lines[:1])
