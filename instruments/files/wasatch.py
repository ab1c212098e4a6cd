"""ENLIGHTEN's column-ordered CSV, of one measurement or of several."""

import re

import numpy as np

from instruments.errors import InputError
from instruments.files.columns import Columns
from instruments.files.headings import plain, value_meaning
from instruments.files.measured import Acquisition, Meaning, Measured, measured

MARK = re.compile(r"(?im)^\W*(enlighten version|pixel\W+(wavelength|wavenumber)\W+(wavenumber\W+)?processed)")
BY_ROWS = re.compile(r"(?i)\A\W*dash output")


def read_wasatch(columns: Columns) -> Measured:
    names = list(map(plain, columns.headings("pixel$|wave|processed")))
    if names.count("wavelength") > 1 or names.count("wavenumber") > 1:
        raise InputError(f"{columns.where}: it holds several spectrometers; export each one's measurements apart")
    technique = value_meaning(re.split(r"[,;\t\"]", columns.setting("technique"))[0])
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
        re.split(r"[,;\t\"]", columns.setting("serial number"))[0],
        time_ms and time_ms / 1000,
        round(columns.number("scan averaging") or 0) or None,
        columns.numbers[names.index("raw")] if "raw" in filled and names.count("raw") == 1 else None,
        is_referenced,
    )
    values = columns.numbers[[index for index, name in enumerate(names) if name == result]]
    meaning = meaning.of(Meaning("", "counts") if result == "raw" else technique)
    return measured(columns.path, columns.line, points, values, meaning, None, acquisition)


def _require_all_pixels(columns: Columns, is_interpolated: bool) -> None:
    """An interpolated spectrum keeps the detector's pixel count, and does not always say that it is one."""
    if not is_interpolated and not columns.setting("interpolated").casefold().startswith("true"):
        first, last = columns.number("roi pixel start") or 0, columns.number("roi pixel end")
        columns.require_points(last - first if last else columns.number("pixel count"))
