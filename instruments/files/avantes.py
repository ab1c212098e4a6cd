"""AvaSoft's text export of one measurement, and its table of several."""

import re

from instruments.errors import InputError
from instruments.files.columns import Columns
from instruments.files.headings import axis_meaning, one_meaning, plain, value_meaning
from instruments.files.measured import Acquisition, Meaning, Measured
from instruments.readings import Floats

MARK = re.compile(r"(?im)^\W*(data measured with spectrometer|nrofaverages-->|wave +;)")


def read_avantes(columns: Columns) -> Measured:
    return _several(columns) if "-->" in columns.preamble else _one(columns)


def _one(columns: Columns) -> Measured:
    """Versions order sample, dark and reference differently, but the result is last."""
    if len(columns.above) < 2 or not columns.above[-1][0].startswith("["):
        names = units = [""] * len(columns.numbers)
    else:
        names, units = ((row + [""] * len(columns.numbers))[: len(columns.numbers)] for row in columns.above[-2:])
        columns.require_width(columns.above[-1])
        if len([name for name in columns.above[-2] if name]) > len(names):
            raise InputError(f"{columns.where}: the rows have fewer cells than the header")
    plain_names = list(map(plain, names))
    sample = plain_names.index("sample") if "sample" in plain_names else None
    # In scope mode there may be no result, and the last column is then the dark or the reference.
    result = sample if sample and plain_names[-1].startswith(("dark", "ref")) and "count" in units[-1] else -1
    axis = axis_meaning(f"{names[0]} {units[0]}", columns.where)
    meaning = axis.of(value_meaning(f"{names[result]} {units[result]}"))
    counts = columns.numbers[sample] if sample else None
    return columns.measured(columns.numbers[0], columns.numbers[[result]], meaning, _acquisition(columns, counts))


def _several(columns: Columns) -> Measured:
    axis = axis_meaning(columns.headings(r"(?!.*-->).")[0], columns.where)
    modes = next((row[1 : len(columns.numbers)] for row in columns.above if plain(row[0]).startswith("mode")), [])
    values = one_meaning(map(value_meaning, modes), columns.where, "export each mode apart") if modes else Meaning()
    return columns.measured(columns.numbers[0], columns.numbers[1:], axis.of(values), _acquisition(columns, None))


def _acquisition(columns: Columns, counts: Floats | None) -> Acquisition:
    time_ms = columns.number(r"integration time(?: \[ms\])?|int\.time\[ms\]")
    return Acquisition(
        columns.cell(r"data measured with spectrometer \[?name\]?"),
        time_ms and time_ms / 1000,
        columns.count(r"averaging nr\. \[scans\]|average|nrofaverages"),
        counts,
    )
