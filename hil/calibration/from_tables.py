"""Tables of one spectrometer's raw dark, white and sample counts."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hil.calibration.file import WORLDS
from hil.calibration.observed import Kind, Observed, Reading, Sensor
from instruments.errors import InputError, blaming, known_name
from instruments.files.numbers import number
from instruments.files.spectra import Measured, read_spectra
from instruments.readings import SpectrometerInfo
from scenarios.referencing import MIN_PIXELS

KINDS: dict[str, Kind] = {"dark": "dark", "white": "white"}
SECONDS = {"integration_ms": 1e-3, "integration_s": 1.0}
SAME_AXIS_NM = 0.02
LEAST_PEAK_COUNTS = 20
"""A table that stays below this holds reflectance or absorbance."""


def observe_tables(paths: Sequence[Path], station: str | None, role: str | None, full_scale_counts: int) -> Observed:
    with blaming():
        station = known_name(station or "granulate", WORLDS, "station")
        role = known_name(role or "nir", WORLDS[station].DETECTORS, f"spectrometer of the {station} station")
    tables, sessions = [read_spectra(path) for path in paths], dict[str, int]()
    for table in tables:
        _require_counts(table, tables[0], full_scale_counts)
    readings = [_reading(table, row, sessions) for table in tables for row in range(len(table.values))]
    if not any(reading.kind == "dark" for reading in readings):
        raise InputError(f"{', '.join(map(str, paths))}: no row has the label 'dark', and every fit needs one")

    # A program averages its references as it does its samples, but may not save that.
    averages = {(each.batch, each.integration_s): each.averages for each in readings if each.averages}
    readings = [
        each._replace(averages=each.averages or averages.get((each.batch, each.integration_s), 1)) for each in readings
    ]
    usual, axis_nm = WORLDS[station].DETECTORS[role], tables[0].axis
    shortest_s = min(usual.min_integration_s, *(each.integration_s for each in readings))
    info = SpectrometerInfo("", axis_nm, full_scale_counts, shortest_s, usual.max_integration_s, (1.0,))
    sensor = Sensor(role, info, readings, np.arange(len(axis_nm)))
    return Observed(station, ", ".join(path.name for path in paths), "from your tables", [sensor])


def _require_counts(table: Measured, first: Measured, full_scale_counts: int) -> None:
    path, axis = table.path, table.axis
    peaks = np.nan_to_num(table.values).max(axis=1)
    if table.quantity not in ("counts", "") or peaks.max() < LEAST_PEAK_COUNTS:
        raise InputError(f"{path}: it holds {table.quantity or 'corrected spectra'}, and a fit needs raw counts")
    if "label" not in table.labels:
        raise InputError(f"{path}: it needs a column 'label', with dark, white or the material of each row")
    if not SECONDS.keys() & table.labels.keys():
        raise InputError(f"{path}: it needs a column {' or '.join(map(repr, SECONDS))}")
    if table.unit == "1/cm" or len(axis) < MIN_PIXELS:
        raise InputError(f"{path}: it needs a column for each of {MIN_PIXELS} or more pixels, headed by its nm")
    if axis.shape != first.axis.shape or np.abs(axis - first.axis).max() > SAME_AXIS_NM:
        raise InputError(f"{path}: its axis is not that of {first.path}; the tables must come from one spectrometer")
    if peaks.max() > full_scale_counts:
        raise InputError(
            f"{path}:{table.lines[peaks.argmax()]}: {peaks.max():g} counts is above the full scale of "
            f"{full_scale_counts}; give the mean of the exposures, not their sum"
        )


def _reading(table: Measured, row: int, sessions: dict[str, int]) -> Reading:
    cells, where = {name: column[row] for name, column in table.labels.items()}, f"{table.path}:{table.lines[row]}"

    def positive(column: str) -> float:
        if not 0 < (value := number(cells[column], f"{where}: column {column}")) < math.inf:
            raise InputError(f"{where}: column {column}: expected a number above zero, but it is '{cells[column]}'")
        return value

    if np.isfinite(table.values[row]).sum() < MIN_PIXELS:
        raise InputError(f"{where}: the row has fewer than {MIN_PIXELS} counts")
    column = next(name for name in SECONDS if name in cells)
    return Reading(
        KINDS.get(cells["label"].casefold(), "sample"),
        table.values[row],
        positive(column) * SECONDS[column],
        math.ceil(positive("averages")) if cells.get("averages") else 0,
        math.nan,
        sessions.setdefault(cells.get("session", ""), len(sessions)),
        ((cells["label"], 100.0),) if cells["label"] else (),
    )
