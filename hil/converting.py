"""Instrument files to one wide table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

import orjson

from instruments.errors import InputError, RecorderError, blaming, known_name
from instruments.files.cells import to_line
from instruments.files.headings import axis_meaning, axis_unit, names_an_axis
from instruments.files.joining import joined
from instruments.files.measured import Meaning, Measured, Quantity, scaled
from instruments.files.spectra import read_spectra
from instruments.files.wide_header import axis_points
from instruments.files.wide_table import QUANTITY_COLUMN, UNIT_COLUMN


def convert(*files: str | Path, out: str | Path, unit: str | None = None, quantity: str | None = None) -> Path:
    """`unit` and `quantity` are for files that do not say. Returns the table, which reads back as the files do."""
    out, said = Path(out), _said(unit or "", quantity or "")
    if not files:
        raise InputError("name at least one file to convert")
    if out.suffix.casefold() != ".csv":
        raise InputError(f"--out {out}: the table is a CSV file, so its name must end in .csv")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        table = out.open("xb")
    except OSError as error:
        cause = "it already exists, and a file is never overwritten" if out.is_file() else error.strerror
        raise InputError(f"--out {out}: {cause}") from error
    try:
        with table:
            parts = [_told(read_spectra(Path(file), said.quantity), said) for file in files]
            table.writelines(_lines(joined(_named_apart(parts))))
    except BaseException as error:
        out.unlink()  # half a table would pass for a whole one
        if isinstance(error, OSError):
            raise RecorderError(f"{out}: cannot write: {error.strerror}") from error
        raise
    return out


def _said(unit: str, quantity: str) -> Meaning:
    axis = axis_meaning(unit, "--unit") if names_an_axis(unit) else axis_unit(unit, "--unit")
    with blaming("--quantity"):
        name = quantity and known_name(quantity, [each for each in get_args(Quantity) if each], "quantity")
    return axis.of(Meaning("", cast(Quantity, name)))


def _told(part: Measured, said: Meaning) -> Measured:
    for key in ("unit", "quantity"):
        if (own := getattr(part, key)) and getattr(said, key) not in ("", own):
            raise InputError(f"{part.path}: the file says that its {key} is {own}, not {getattr(said, key)}")
    axis = part.axis if part.unit else scaled(part.axis, said.axis_factor)
    return replace(part, axis=axis, unit=part.unit or said.unit, quantity=part.quantity or said.quantity)


def _named_apart(parts: Sequence[Measured]) -> list[Measured]:
    """Files of one name in different folders go by their paths."""
    names, apart = Counter(part.path.name for part in parts), []
    for part in parts:
        if names[name := part.path.name] > 1:
            ids = [str(part.path) + each.removeprefix(name) if each.startswith(name) else each for each in part.ids]
            part = part.with_ids(ids)
        apart.append(part)
    return apart


def _lines(spectra: Measured) -> Iterator[bytes]:
    stated = {UNIT_COLUMN: spectra.unit, QUANTITY_COLUMN: spectra.quantity + " (%)" * spectra.is_percent}
    stated = {name: cell for name, cell in stated.items() if cell}
    if QUANTITY_COLUMN in stated.keys() & spectra.labels.keys():
        raise InputError(f"{spectra.path}: rename its column '{QUANTITY_COLUMN}', which the table needs for itself")
    labels = {"id": spectra.ids} | spectra.labels
    points = [repr(point).removesuffix(".0") for point in spectra.axis.tolist()]
    if len(axis_points([*labels, *points])) != len(points):
        raise InputError(f"{spectra.path}: one of its labels is named by a number, and would be taken for a point")
    yield f"\ufeff{to_line([*labels, *stated, *points])}\r\n".encode(errors="replace")
    for cells, values in zip(zip(*labels.values(), strict=True), spectra.values, strict=True):
        numbers = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b"null", b"")
        yield to_line([*cells, *stated.values()]).encode(errors="replace") + b"," + numbers + b"\r\n"
