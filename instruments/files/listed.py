"""The spectra of the instrument files that a table lists."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from instruments.errors import InputError
from instruments.files.delimited import Header
from instruments.files.file_table import FileTable
from instruments.files.joining import joined
from instruments.files.measured import Measured, numbered

MAX_FILES = 100_000


def read_listed(path: Path, text: str, header: Header, read: Callable[[Path], Measured]) -> Measured:
    """Each spectrum has the labels and the line of its row."""
    table, parts = FileTable.below(path, text, header, MAX_FILES), []
    for row, (line, own, file) in enumerate(zip(table.lines, table.ids, table.files(), strict=True)):
        try:
            part = sample_only(read(file))
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from error
        ids = numbered(own, count := len(part.ids))
        labels = part.labels | {name: [cells[row]] * count for name, cells in table.columns.items()} | {"id": ids}
        parts.append(replace(part, ids=ids, labels=labels, lines=[line] * count))
    return replace(joined(parts), path=path)


def sample_only(part: Measured) -> Measured:
    """A row's labels are not those of the dark and the reference that were saved with its sample."""
    if part.labels.get("block") != ["sample", "dark", "reference"]:
        return part
    return replace(part, ids=part.ids[:1], labels={"id": part.ids[:1]}, values=part.values[:1], lines=part.lines[:1])
