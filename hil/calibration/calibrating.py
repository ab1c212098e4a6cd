"""`hil calibrate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from hil.calibration.drift import fit_drift
from hil.calibration.expected import optics_of
from hil.calibration.file import WORLDS, text_of, world_of
from hil.calibration.from_recording import observe_recording
from hil.calibration.from_tables import observe_tables
from hil.calibration.observed import Observed
from hil.calibration.page import page
from hil.calibration.parameter import Fits, Parameter
from hil.calibration.residence import fit_residence
from hil.calibration.spectrometer import fit_spectrometer
from hil.new_files import write_new
from instruments.errors import InputError, InvalidValue, blaming
from twin.devices.laser import LASER_PERIODS_S


@dataclass(frozen=True)
class Calibrated:
    path: Path
    page: Path
    station: str
    source: str
    data_source: str
    parameters: dict[str, Parameter]
    """By dotted key, determined or not."""
    world: dict[str, dict[str, Any]]
    """As in the file."""


def calibrate(
    *sources: str | Path,
    out: str | Path,
    station: str | None = None,
    role: str | None = None,
    materials: str | Path | None = None,
    full_scale_counts: int | None = None,
) -> Calibrated:
    """Fit the twin to one run, or to tables of one spectrometer's raw counts. Writes `out` and a page beside it."""
    path = Path(out)
    if path.suffix.casefold() == ".html" or not path.name:
        raise InputError(f"--out {out}: name a YAML file; its page is written beside it")
    page_path = path.with_suffix(".html")
    for each in (path, page_path):
        if each.exists():
            raise InputError(f"--out {path}: {each} exists, and a calibration is never overwritten")

    observed = _observed([Path(each) for each in sources], station, role, full_scale_counts)
    with blaming(str(sources[0])), threadpool_limits(1, "blas"):  # on these small fits, threads only spin
        fits, derived = _fitted(observed, None if materials is None else Path(materials))
        world = _validated(observed.station, fits.parameters)
    parameters = {each.key: each for each in fits.parameters + derived}
    text = text_of(observed.station, f"{observed.source} ({observed.data_source})", fits.parameters)
    html = page(observed, path.name, list(parameters.values()), fits.figures)
    write_new({path: text.encode(), page_path: html.encode()})
    return Calibrated(path, page_path, observed.station, observed.source, observed.data_source, parameters, world)


def _observed(paths: Sequence[Path], station: str | None, role: str | None, full_scale_counts: int | None) -> Observed:
    if not paths:
        raise InputError("name a run, or tables of raw counts")
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]}: no such run or table")
    if not (runs := [path for path in paths if path.is_dir() or path.suffix.casefold() == ".mcap"]):
        return observe_tables(paths, station, role, full_scale_counts or 65535)
    if len(paths) > 1:
        raise InputError(f"{runs[0]}: a run is fitted by itself, without other runs or tables")
    if role or full_scale_counts:
        raise InputError(f"{runs[0]}: --role and --full-scale-counts are for tables; a recording says both itself")
    return observe_recording(runs[0], station)


def _fitted(observed: Observed, materials: Path | None) -> tuple[Fits, list[Parameter]]:
    """The world's keys, and the values behind them that are no keys."""
    usual, parts, lamps, derived = WORLDS[observed.station](), [], [], []
    for sensor in observed.sensors:
        optics = optics_of(observed.station, sensor.role, observed.settings, materials)
        own, lamp = fit_spectrometer(sensor, usual.detector(sensor.role), getattr(usual, sensor.role), optics)
        parts.append(own)
        lamps += [lamp] * bool(lamp.parameters)
    parts += lamps[:1]  # one lamp serves both sensors
    if observed.station == "melt":
        times_s, powers = [each[0] for each in observed.laser_power], [100 * each[1] for each in observed.laser_power]
        parts.append(fit_drift("laser.power_drift_pct", times_s, powers, 0, LASER_PERIODS_S, "laser powers", "%"))
        extruder, residence = fit_residence(observed.steps)
        parts.append(extruder)
        derived.append(residence)
    parameters = [parameter for part in parts for parameter in part.parameters]
    return Fits(parameters, [figure for part in parts for figure in part.figures]), derived


def _validated(station: str, parameters: list[Parameter]) -> dict[str, dict[str, Any]]:
    """A fitted value that the twin would refuse becomes undetermined, so that the file always loads."""
    while True:
        try:
            WORLDS[station].model_validate(world := world_of(parameters))
        except ValidationError as failure:
            error = failure.errors()[0]
            key = ".".join(map(str, (*error["loc"], *getattr(error.get("ctx", {}).get("error"), "place", ()))[:2]))
            why = error["msg"].removeprefix("Value error, ").replace("Input", "it")
            index = next((i for i, each in enumerate(parameters) if each.key == key and each.uncertainty), None)
            if index is None:
                raise InvalidValue(f"the twin cannot stand in for this device: {key}: {why}") from failure
            why_not = f"the fit gives {parameters[index].shown_value}, which the twin refuses: {why}"
            parameters[index] = Parameter(key, why_not=why_not)
        else:
            return world
