"""A table whose column `file` lists other files, relative to itself."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from instruments.errors import InputError, InvalidValue
from instruments.files.cells import from_cell
from instruments.files.delimited import Header, find_header, rows_below
from instruments.files.text import existing_file, read_text

FILE_COLUMN = "file"
MAX_MEGABYTES, MAX_FILES = 20, 20_000
PEEKED_BYTES = 100_000


@dataclass(frozen=True)
class FileTable:
    path: Path
    columns: dict[str, list[str]]
    """Under their lower-case names."""
    lines: list[int]

    @classmethod
    def below(cls, path: Path, text: str, header: Header, most_files: int) -> Self:
        named = header.named(path)
        rows = list(rows_below(path, text, header, max(named) + 1))
        if len(rows) > most_files:
            raise InputError(f"{path}: it lists more files than the limit of {most_files:,}")
        columns = {name: [from_cell(cells[index]) for _, cells in rows] for index, name in named.items()}
        return cls(path, columns, [line for line, _ in rows])

    @property
    def ids(self) -> list[str]:
        """A row without one goes by its file."""
        names = self.columns[FILE_COLUMN]
        return [own or name for own, name in zip(self.columns.get("id", names), names, strict=True)]

    def files(self) -> list[Path]:
        paths = []
        for line, name in zip(self.lines, self.columns[FILE_COLUMN], strict=True):
            if not name or "\0" in name:
                raise InputError(f"{self.path}:{line}: the file is not named")
            try:
                paths.append(existing_file(self.path.parent / name.replace("\\", "/")))
            except (InvalidValue, OSError) as error:
                raise InputError(f"{self.path}:{line}: {error}") from error
        return paths


def list_header(path: Path, head: str) -> Header | None:
    return find_header(path, head, lambda filled: FILE_COLUMN in map(str.casefold, filled))


def lists_files(path: Path) -> bool:
    """Whether it is text with a column `file`, and no axis of its own."""
    try:
        with path.open("rb") as file:
            top = file.read(PEEKED_BYTES)
        encoding = "utf_16" if top.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf_8_sig"
        header = list_header(path, top.decode(encoding, "ignore"))
    except OSError, InputError:
        return False
    return header is not None and sum(cell.strip()[:1].isdigit() for cell in header.cells) < len(header.cells) / 2


def read_file_table(path: Path) -> FileTable:
    text = read_text(path, MAX_MEGABYTES)
    if not (header := list_header(path, text)):
        raise InputError(f"{path}:1: found no header with a column '{FILE_COLUMN}', which names the files")
    return FileTable.below(path, text, header, MAX_FILES)
