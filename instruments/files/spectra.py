"""Measured spectra from any supported file. The content tells the format, and never the name."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from instruments.errors import InputError
from instruments.files import avantes, jcamp, nirscan, ocean, spc, wasatch, wide_table, workbook
from instruments.files.column_table import read_column_table
from instruments.files.columns import Columns, read_columns
from instruments.files.delimited import HEAD_CHARACTERS
from instruments.files.file_table import list_header
from instruments.files.joining import joined
from instruments.files.listed import read_listed
from instruments.files.measured import Measured, NoSpectra, Quantity, Unit, named_after
from instruments.files.text import open_text, reading
from instruments.files.wide_header import runs_downwards, wide_header

__all__ = ["Measured", "Quantity", "Unit", "read_spectra"]

MAX_MEGABYTES = 200
"""Of a file that is held whole, which is any but a wide table in text."""
PREAMBLE_CHARACTERS = 100_000
VENDORS: dict[re.Pattern[str], Callable[[Columns], Measured]] = {
    ocean.MARK: ocean.read_ocean,
    avantes.MARK: avantes.read_avantes,
    wasatch.MARK: wasatch.read_wasatch,
    nirscan.MARK: nirscan.read_nirscan,
}
UNREAD = {
    rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF|BM.{4}\0{4}": "a picture",
    rb"AVS\d": "a binary file of AvaSoft",
    rb"\n\n\xfe\xfe": "a binary file of OPUS",
    rb"Spectral Data File": "a binary file of OMNIC",
    rb"\x1f\x8b": "a compressed file",
    rb"%PDF": "a PDF",
}


def read_spectra(path: Path, quantity: Quantity = "", *, may_list: bool = True) -> Measured:
    """`quantity` chooses among columns of several quantities."""
    with reading(path, wide_table.MAX_MEGABYTES), path.open("rb") as file:
        start = file.read(32)
    if start.startswith((workbook.ZIP, workbook.COMPOUND)):
        with reading(path, workbook.MAX_MEGABYTES):
            return _from_workbook(path, start.startswith(workbook.ZIP), quantity, may_list)
    if kind := next((kind for mark, kind in UNREAD.items() if re.match(mark, start, re.DOTALL)), None):
        raise InputError(f"{path}: this is {kind}; spectra are read from text, Excel, JCAMP-DX and SPC")
    if spc.is_spc(start):
        with reading(path, MAX_MEGABYTES):
            return spc.read_spc(path, path.read_bytes())
    with open_text(path, wide_table.MAX_MEGABYTES) as text:
        return _from_text(path, text, quantity, may_list)


def _from_workbook(path: Path, is_zip: bool, quantity: Quantity, may_list: bool) -> Measured:
    """Every sheet with spectra. One of notes is passed over, but one with a bad cell is not."""
    parts, failures = {}, []
    for name, text in workbook.sheets(path, is_zip):
        try:
            parts[name] = _from_text(path, io.StringIO(text), quantity, may_list)
        except InputError as error:
            failures.append(InputError(f"{error} (sheet '{name}')"))
            if not isinstance(error, NoSpectra):
                raise failures[-1] from error
    if not parts:
        raise failures[0] if failures else InputError(f"{path}: the workbook is empty")
    if len(parts) == 1:
        return next(iter(parts.values()))
    whole = joined(
        [replace(part, labels={"sheet": [name] * len(part.ids)} | part.labels) for name, part in parts.items()]
    )
    own = named_after(path, len(whole.ids))
    ids = [new if old.startswith(path.name) else old for old, new in zip(whole.ids, own, strict=True)]
    return whole.with_ids(ids)


def _from_text(path: Path, text: TextIO, quantity: Quantity, may_list: bool) -> Measured:
    head = text.read(HEAD_CHARACTERS)
    preamble = head[:PREAMBLE_CHARACTERS]

    def whole() -> str:
        with reading(path, MAX_MEGABYTES):
            return head + text.read()

    if jcamp.MARK.match(preamble):
        return jcamp.read_jcamp(path, whole())
    if wasatch.BY_ROWS.match(preamble):
        return wasatch.read_wasatch_rows(path, whole())
    read_vendor = next((read for mark, read in VENDORS.items() if mark.search(preamble)), None)
    header = wide_header(path, head) if read_vendor in (None, ocean.read_ocean) else None
    listing = None if read_vendor or _is_mostly_numbers(head) else list_header(path, head)
    if listing and (not header or (listing.line < header.line and len(listing.named(path)) > len(header.cells) / 2)):
        if not may_list:
            raise InputError(f"{path}:{listing.line}: this is a list of files, and not a spectrum")
        return read_listed(path, whole(), listing, lambda each: read_spectra(each, quantity, may_list=False))
    if header and not runs_downwards(head, header):
        table = wide_table.read_below(path, text, header)
        if read_vendor:  # OceanView's time series
            meaning = ocean.ocean_axis(preamble, str(path))
            return replace(table, axis=table.axis * meaning.axis_factor, unit=meaning.unit, quantity=meaning.quantity)
        return table
    columns = read_columns(path, whole())
    return read_vendor(columns) if read_vendor else read_column_table(columns, quantity)


def _is_mostly_numbers(head: str) -> bool:
    """Whether 'File' only stood among the settings above a spectrum: a list has a file's name in every row."""
    lines = [line for line in head[:PREAMBLE_CHARACTERS].split("\n") if re.search(r"\w", line)]
    return 2 * sum(not re.search("(?i)[a-df-z]", line) for line in lines) > len(lines)
