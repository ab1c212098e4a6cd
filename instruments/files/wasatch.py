"""ENLIGHTEN's CSV, by column or by row, of one measurement or of several."""

import re
from pathlib import Path

import numpy as np
from numpy.polynomial.polynomial import polyval

from instruments.errors import InputError
from instruments.files.columns import Columns
from instruments.files.delimited import find_header, rows_below
from instruments.files.headings import plain, value_meaning
from instruments.files.joining import joined
from instruments.files.measured import Acquisition, Meaning, Measured, measured, named_after
from instruments.files.numbers import parse_rows

MARK = re.compile(r"(?im)^\W*(enlighten version|pixel\W+(wavelength|wavenumber)\W+(wavenumber\W+)?processed)")
BY_ROWS = re.compile(r"(?i)\A\W*dash output")
ROW_SETTINGS = ("ccdc0", "ccdc1", "ccdc2", "ccdc3", "laserwavelength", "pixelcount")
OTHER_ROWS = ("pixels", "wavelengths", "wavenumbers", "raw", "dark", "reference")
MAX_PIXELS = 16384


def read_wasatch(columns: Columns) -> Measured:
    names = list(map(plain, columns.headings("pixel$|wave|processed")))
    if names.count("wavelength") > 1 or names.count("wavenumber") > 1:
        raise InputError(f"{columns.where}: it holds several spectrometers; export each one's measurements apart")
    technique = value_meaning(columns.cell("technique"))
    is_referenced = bool(re.search("refl|trans|absorb", columns.setting("technique"), re.IGNORECASE))
    filled = {name for name, column in zip(names, columns.numbers, strict=True) if np.nan_to_num(column).any()}
    # Its wavenumbers are shifts from the laser's line.
    if "wavenumber" in filled and not (is_referenced and "wavelength" in filled):
        axis, meaning = "wavenumber", Meaning("1/cm", "" if is_referenced else "raman")
    elif "wavelength" in filled:
        axis, meaning = "wavelength", Meaning("nm")
    else:
        raise InputError(f"{columns.where}: the axis is in pixels; save wavelengths or wavenumbers too")
    if not (result := next((name for name in ("processed", "corrected", "raw") if name in filled), "")):
        raise InputError(f"{columns.where}: there are no values under Processed or Raw")
    points = columns.numbers[names.index(axis)]
    _require_all_pixels(columns, is_interpolated=bool(np.ptp(np.diff(np.nan_to_num(points) / 4)) < 1e-6))
    time_ms = columns.number("integration time")
    acquisition = Acquisition(
        columns.cell("serial number"),
        time_ms and time_ms / 1000,
        columns.count("scan averaging"),
        columns.numbers[names.index("raw")] if "raw" in filled and names.count("raw") == 1 else None,
        is_referenced,
    )
    values = columns.numbers[[index for index, name in enumerate(names) if name == result]]
    meaning = meaning.of(Meaning("", "counts") if result == "raw" else technique)
    return columns.measured(points, values, meaning, acquisition)


def read_wasatch_rows(path: Path, text: str) -> Measured:
    """Each row has its own wavelength calibration and laser line, and its values run on past the header."""
    header = find_header(path, text, lambda cells: {"note", *ROW_SETTINGS} <= set(map(plain, cells)))
    if not header:
        raise InputError(f"{path}:2: found no header with Note, CCD C0 to C3, Laser Wavelength and Pixel Count")
    names, parts = list(map(plain, header.cells)), []
    first = max(index for index, name in enumerate(names) if name and not name.isdecimal()) + 1
    for line, cells in rows_below(path, text, header._replace(cells=header.cells + [""] * MAX_PIXELS), first):
        if plain(cells[names.index("note")]) not in OTHER_ROWS:
            parts.append(_row(path, line, [cells[names.index(name)] for name in ROW_SETTINGS] + cells[first:]))
    if not parts:
        raise InputError(f"{path}:{header.line}: there is no row with a processed spectrum")
    return joined(parts).with_ids(named_after(path, len(parts)))


def _row(path: Path, line: int, cells: list[str]) -> Measured:
    numbers = parse_rows(["\t".join(cells)], lambda row, column: f"{path}:{line}")[0]
    (*coefficients, laser_nm, pixels), values = np.split(numbers, [len(ROW_SETTINGS)])
    if not 0 < pixels <= len(values):
        raise InputError(f"{path}:{line}: the row is cut short: it announces {pixels:g} points, and has {len(values)}")
    with np.errstate(all="ignore"):
        axis, meaning = polyval(np.arange(int(pixels)), coefficients), Meaning("nm")
        if laser_nm > 0:
            axis, meaning = 1e7 / laser_nm - 1e7 / axis, Meaning("1/cm", "raman")
    return measured(path, line, axis, values[None, : int(pixels)], meaning)


def _require_all_pixels(columns: Columns, is_interpolated: bool) -> None:
    """An interpolated spectrum keeps the detector's pixel count, and does not always say that it is one."""
    if not is_interpolated and not columns.setting("interpolated").casefold().startswith("true"):
        first, last = columns.number("roi pixel start") or 0, columns.number("roi pixel end")
        columns.require_points(last - first if last else columns.number("pixel count"))
