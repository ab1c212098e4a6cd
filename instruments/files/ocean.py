"""Text from OceanView, SpectraSuite, OOIBase32 and the Jaz. Their headers are translated, but not their markers."""

import re

from instruments.errors import InputError
from instruments.files.columns import Columns
from instruments.files.headings import axis_meaning, axis_unit, names_an_axis, plain
from instruments.files.measured import Acquisition, Meaning, Measured

MARK = re.compile(r"(?m)^\W{0,2}>>>>>.*<<<<<|\A\W*(OOIBase32|SpectraSuite|Jaz) .*File")
SECONDS = {"sec|s": 1, "msec|ms": 1e-3, "usec|µsec|us": 1e-6}


def read_ocean(columns: Columns) -> Measured:
    # A spliced spectrum has more points than its header says, and a subrange has fewer.
    if ">>>>>" not in columns.footer and "subrange" not in columns.preamble.casefold():
        columns.require_points(columns.number(r"(?:[^:\n]* )?p[ií]xel(?:s|es|n|i)?(?: [^:\n]*)?"))
    meaning, rows, counts = ocean_axis(columns.preamble, columns.where), slice(1, None), None
    # The Jaz heads its columns: wavelength, dark, reference, sample and processed.
    if (letters := columns.above[-1] if columns.above else [""])[0] == "W" and len(letters) >= len(columns.numbers):
        letters = letters[: len(columns.numbers)]
        if not (result := next((letter for letter in "PS" if letter in letters), "")):
            raise InputError(f"{columns.where}: there is neither a processed column (P) nor the sample's (S)")
        rows = slice(letters.index(result), letters.index(result) + 1)
        counts = columns.numbers[letters.index("S")] if "S" in letters else None
        meaning = Meaning("nm", "counts" if result == "S" else "")
    times_s = [
        time * factor
        for unit, factor in SECONDS.items()
        if (time := columns.number(rf"[^:\n]*int[eé]gra[^:\n]*\((?:{unit})\)"))
    ]
    acquisition = Acquisition(
        columns.cell(r"e?spe[ck]tr[oó]m\w+(?: serial number)?"),
        times_s[0] if times_s else None,
        columns.count(r"spectra averaged|scans to average|promedio[^:\n]*"),
        counts,
        columns.setting("reference spectrum present").casefold().startswith("yes"),
    )
    return columns.measured(columns.numbers[0], columns.numbers[rows], meaning, acquisition)


def ocean_axis(preamble: str, where: str) -> Meaning:
    """Only OceanView names its axis. None of the programs names the quantity."""
    if not (mode := re.search(r"(?im)^\W*xaxis mode:([^\n,;\t\"]*)", preamble)):
        return Meaning()
    if plain(mode[1]) in ("wavelength", "wavelengths"):
        return Meaning("nm")
    return axis_meaning(mode[1], where) if names_an_axis(mode[1]) else axis_unit(mode[1], where)
