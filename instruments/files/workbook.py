"""Excel workbooks, as the text that saving each sheet would give."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from instruments.errors import InputError

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_MEGABYTES, MAX_UNPACKED_MEGABYTES, MAX_CELLS = 100, 400, 10_000_000
MAX_TEXT_CHARACTERS = 200_000_000
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["']""")
_UNPLACED = re.compile(rb"<(?:\w+:)?(?:c|row)\b(?![^>]{0,200}\sr\s*=)")


def sheets(path: Path, is_zip: bool) -> Iterator[tuple[str, str]]:
    """The name and text of each visible sheet that is not empty. A formula gives its saved result."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if is_zip:
        _require_bounded(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            tables = [
                (name, book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False))
                for name in names
            ]
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise InputError(f"{path}: the workbook is damaged, cut short or locked by a password: {error}") from error
    for name, rows in tables:
        if rows:
            csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(map(_typed, rows))
            yield name, text.getvalue()


def _typed(row: list[Any]) -> list[object]:
    """A group called 7 must not become 7.0, and each row must stay on its line."""
    return [
        int(cell)
        if isinstance(cell, float) and cell.is_integer()
        else re.sub(r"\s", " ", cell)
        if isinstance(cell, str)
        else cell
        for cell in row
    ]


def _require_bounded(path: Path) -> None:
    """The library unpacks everything, and fills in all cells up to the farthest."""
    cells = longest_text = uses = 0
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(f"{path}: this archive is no .xlsx workbook; export the spectra as text or .xlsx")
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
                raise InputError(f"{path}: unpacked, it is larger than the limit of {MAX_UNPACKED_MEGABYTES} MB")
            for member in archive.infolist():
                with archive.open(member) as file:
                    data = file.read(member.file_size + 1)  # fails if it is longer than it claims
                if b"sheetData" in data:
                    cells += _extent(data)
                    uses += data.count(b't="s"')
                elif b"<si" in data:
                    longest_text = max(longest_text, *map(len, data.split(b"<si")))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{path}: the workbook is damaged or cut short: {error}") from error
    if cells > MAX_CELLS:
        raise InputError(f"{path}: its sheets span more than the limit of {MAX_CELLS:,} cells; save it as CSV")
    if uses * longest_text > MAX_TEXT_CHARACTERS:
        raise InputError(f"{path}: its cells may repeat more text than the limit of {MAX_TEXT_CHARACTERS:,} characters")


def _extent(sheet: bytes) -> int:
    columns, last_row = {b""}, 0
    for match in _REFERENCE.finditer(sheet):
        columns.add(match[1])
        last_row = max(last_row, int(match[2][:12]))
    widest = max(columns, key=lambda letters: (len(letters), letters.upper()))[:8].upper()
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest)))
    if _UNPLACED.search(sheet):  # such a cell or row follows the one before it
        rows = re.split(rb"<(?:\w+:)?row\b", sheet)
        last_row, width = last_row + len(rows), width + max(row.count(b"<") for row in rows[1:] or [b""]) // 4
    return last_row * width
