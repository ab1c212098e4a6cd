"""The CSV of TI's NIRscan Nano, and of the InnoSpectra devices that are built on it."""

import re

from instruments.errors import InputError
from instruments.files.columns import Columns
from instruments.files.headings import axis_meaning, plain, value_meaning
from instruments.files.measured import Acquisition, Meaning, Measured

MARK = re.compile(r"(?im)^\W*(scan config (name|information)|wavelength.{0,60}reference signal \(unitless\))")


def read_nirscan(columns: Columns) -> Measured:
    headings = columns.headings("wavelength")
    # A scan in several sections announces each one's points, so the first is only the least.
    columns.require_points(columns.number("number of measurement points|digital resolution"))
    meanings = [
        Meaning("", "counts") if plain(heading).startswith(("samplesignal", "intensity")) else value_meaning(heading)
        for heading in headings
    ]
    quantities = [meaning.quantity for meaning in meanings]
    result = next((quantities.index(each) for each in ("absorbance", "reflectance", "counts") if each in quantities), 0)
    if not result:
        raise InputError(f"{columns.where}: there is no column of absorbance, reflectance or the sample's signal")
    meaning = axis_meaning(headings[0], columns.where).of(meanings[result])
    acquisition = Acquisition(columns.cell("serial number"))
    return columns.measured(columns.numbers[0], columns.numbers[[result]], meaning, acquisition)
