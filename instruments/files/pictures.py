"""Photographs, and tables that list files."""

import warnings
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from instruments.camera.jpeg import decode
from instruments.errors import InputError, InvalidValue
from instruments.files.delimited import Header, find_header, rows_below
from instruments.files.text import existing_file, read_text
from instruments.readings import Picture

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
MAX_MEGAPIXELS, MAX_PICTURE_MEGABYTES = 120, 200
MAX_TABLE_MEGABYTES, MAX_FILES = 20, 20_000
FILE_COLUMN = "file"
PEEKED_BYTES = 100_000


def read_picture(path: Path) -> Picture:
    too_large = f"{path}: the picture is past the limit of {MAX_MEGAPIXELS} megapixels or {MAX_PICTURE_MEGABYTES} MB"
    try:
        # Pillow gives the size without decoding.
        with warnings.catch_warnings(action="ignore"), Image.open(existing_file(path)) as header:
            megapixels = header.width * header.height / 1e6
        if megapixels > MAX_MEGAPIXELS or path.stat().st_size > MAX_PICTURE_MEGABYTES * 1e6:
            raise InputError(too_large)
        picture = decode(path.read_bytes())
    except InvalidValue as error:
        raise InputError(str(error)) from error
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'not a JPEG, PNG, BMP, TIFF or WebP picture'}") from error
    if picture is None:
        raise InputError(f"{path}: the picture is damaged or cut short")
    return picture


@dataclass(frozen=True)
class FileTable:
    path: Path
    columns: dict[str, list[str]]
    """Under their lower-case names."""
    lines: list[int]

    def files(self) -> list[Path]:
        paths = []
        for line, name in zip(self.lines, self.columns[FILE_COLUMN], strict=True):
            try:
                paths.append(existing_file(self.path.parent / name.replace("\\", "/")))
            except InvalidValue as error:
                raise InputError(f"{self.path}:{line}: {error if name else 'the file is not named'}") from error
        return paths


def lists_files(path: Path) -> bool:
    """Whether it is text with a column `file`, and no axis of its own."""
    try:
        with path.open("rb") as file:
            top = file.read(PEEKED_BYTES)
        encoding = "utf_16" if top.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf_8_sig"
        header = _header(path, top.decode(encoding, "ignore"))
    except (OSError, InputError):
        return False
    return header is not None and sum(cell.strip()[:1].isdigit() for cell in header.cells) < len(header.cells) / 2


def _header(path: Path, text: str) -> Header | None:
    return find_header(path, text, lambda filled: FILE_COLUMN in map(str.casefold, filled))


def read_file_table(path: Path) -> FileTable:
    text = read_text(path, MAX_TABLE_MEGABYTES)
    if not (header := _header(path, text)):
        raise InputError(f"{path}:1: found no header with a column '{FILE_COLUMN}', which names the files")
    named = header.named(path)
    rows = list(rows_below(path, text, header, max(named) + 1))
    if len(rows) > MAX_FILES:
        raise InputError(f"{path}: it lists more files than the limit of {MAX_FILES}")
    columns = {name: [cells[index].strip() for _, cells in rows] for index, name in named.items()}
    return FileTable(path, columns, [line for line, _ in rows])
