"""Two-column text, and tables with one spectrum a column, from no program in particular."""

import re

import numpy as np

from instruments.errors import InputError
from instruments.files.cells import from_cell
from instruments.files.columns import Columns
from instruments.files.headings import axis_meaning, known_unit, names_an_axis, one_meaning, plain, value_meaning
from instruments.files.joining import joined
from instruments.files.measured import Meaning, Measured, Quantity, measured, named_after
from instruments.files.wide_table import QUANTITY_COLUMN, UNIT_COLUMN

_COUNTER = re.compile(r"pixels?(no|number)?|index|no\.?|point|row|unnamed:0")
_AID = re.compile(r"(dark|ref(erence)?|white|background|sample|raw)(signal|spectrum)?([\[(].*)?")


def read_column_table(columns: Columns, wanted: Quantity = "") -> Measured:
    rows = _header_rows(columns)
    units = rows.pop() if len(rows) > 1 and _is_units(rows[-1]) else [""] * len(columns.numbers)
    names = next((row for row in rows if plain(row[0]) == "id"), rows[-1] if rows else [""] * len(units))
    headings = [
        f"{name} ({unit.strip('[]()')})" if unit else name
        for name, unit in zip(next((row for row in rows if any(map(names_an_axis, row))), names), units, strict=True)
    ]
    others = [i for i, heading in enumerate(headings) if not _COUNTER.fullmatch(plain(heading)) or len(headings) < 3]
    axes = [i for i in others if names_an_axis(headings[i])] or others[:1]
    # Before a named axis, a column with no heading is the row's number.
    taken = [i for i in others if i not in axes and (names[i] or (i > axes[0] and not _is_blank(columns, i)))]
    if axes and plain(headings[axes[0]]).startswith("pixel"):
        raise InputError(f"{columns.where}: the axis is in pixels; save wavelengths or wavenumbers")
    meanings = {i: value_meaning(headings[i]) for i in taken}
    results = [i for i in taken if not _AID.fullmatch(plain(headings[i]))]
    if results and all(meanings[i].quantity for i in results):
        taken = results
    taken = [i for i in taken if wanted and meanings[i].quantity == wanted] or taken
    if not taken:
        raise InputError(f"{columns.where}: there is an axis, but no column of values")
    values = one_meaning([meanings[i] for i in taken], columns.where, "delete a column, or convert with --quantity")

    labels = _labels(columns, rows, names, taken)
    stated = labels.pop(UNIT_COLUMN, [""])[0]
    if (said := value_meaning(labels.get(QUANTITY_COLUMN, [""])[0])).quantity:
        values = one_meaning(
            map(value_meaning, labels.pop(QUANTITY_COLUMN)), columns.where, "keep each in its own table"
        )
    parts, values = [], values if values.quantity else said
    for axis, after in zip(axes, [*axes[1:], len(headings)], strict=True):
        if own := [
            index for index, column in enumerate(taken) if (axis < column or axis == axes[0]) and column < after
        ]:
            # Of two axes side by side, such as wavelength and Raman shift, the nearer one counts.
            meaning = _axis_meaning(columns, f"x ({stated})" if stated else headings[axis])
            spectra = columns.numbers[[taken[index] for index in own]]
            is_point = ~(np.isnan(columns.numbers[axis]) & np.isnan(spectra).all(axis=0))  # one may end before another
            spectra = spectra[:, is_point]
            chosen = {name: [cells[index] for index in own] for name, cells in labels.items()}
            axis_values = columns.numbers[axis, is_point]
            parts.append(measured(columns.path, columns.line, axis_values, spectra, meaning.of(values), chosen))
    return joined(parts)


def _axis_meaning(columns: Columns, heading: str) -> Meaning:
    """Many programs name the units in a line such as 'XUNITS 1/CM'."""
    units = {plain(row[0]): row[1] for row in columns.above if len(row) > 1}
    meaning = axis_meaning(heading, columns.where)
    if not meaning.unit and "xunits" in units:
        meaning = axis_meaning(units["xunits"], columns.where)
    return meaning.of(value_meaning(units.get("yunits", "")))


def _header_rows(columns: Columns) -> list[list[str]]:
    """Those just above the numbers that have a cell for most columns."""
    rows, width = list[list[str]](), len(columns.numbers)
    for row in reversed(columns.above):
        if plain(row[0]) in ("xunits", "yunits") or not any(cell.strip("-=_") for cell in row):
            continue
        if names_an_axis(row[0]) and len(row) > 1:
            if len(row) < width and not np.isnan(columns.numbers[len(row) :]).all():
                cause = f"the rows have {width} cells, but the header has {len(row)}"
                raise InputError(f"{columns.where}: {cause}; with decimal commas, part columns by tabs or semicolons")
        elif len(row) < width or any(row[width:]) or not (any(row[1:]) or names_an_axis(row[0])):
            if rows and (len(row) < width or any(row[width:])):
                break
            continue
        rows.insert(0, (row + [""] * width)[:width])
    return rows


def _is_units(row: list[str]) -> bool:
    return bool(known_unit(row[0]) or re.fullmatch(r"[\[(].*[\])]", row[0])) and not plain(row[0]).startswith("wave")


def _is_blank(columns: Columns, column: int) -> bool:
    return bool(np.isnan(columns.numbers[column]).all())


def _labels(columns: Columns, rows: list[list[str]], names: list[str], taken: list[int]) -> dict[str, list[str]]:
    """A wide table on its side has a row for each label. Otherwise headings are ids, if they tell spectra apart."""
    if plain(names[0]) == "id":
        named = [row for row in rows if row[0] and not names_an_axis(row[0])]
        return {row[0].casefold(): [from_cell(row[i]) for i in taken] for row in named}
    ids = [from_cell(names[i]) for i in taken]
    return {"id": ids if len(set(ids) - {""}) == len(ids) > 1 else named_after(columns.path, len(ids))}
