"""The `teach` procedure: each calibration blend is fed, purged through and scanned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.melt.estimation import Calibration
from instruments.errors import InstrumentError
from scenarios.melt.model import Teaching
from scenarios.melt.procedures.line import Line
from scenarios.melt.procedures.probes import Scan
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings, spoken_shares

MOST_FAULTS_IN_A_ROW = 12
"""Enough for the Raman exposure to halve from its longest to its shortest."""


class Syllabus(NamedTuple):
    blend: Sequence[str]
    shares_pct: Sequence[float]
    """Of the first component, in each calibration blend."""
    scans: int


def teach(around: Surroundings, line: Line, settings: MeltSettings, syllabus: Syllabus) -> Teaching:
    blend, shares_pct, scans = syllabus
    taken, pressures_bar = [], []
    for done, share_pct in enumerate(shares_pct):
        around.progress("teaching", done / len(shares_pct))
        feed_pct = {name: pct for name, pct in zip(blend, (share_pct, 100 - share_pct), strict=True) if pct}
        described = spoken_shares(feed_pct)
        line.load(f"Feed {described}.", feed_pct, settings.settle_s)
        for _ in range(scans):
            taken.append(_sound_scan(line, described))
            pressures_bar.append(line.extrusion.pressure_bar)
    spectra = {sensor: np.concatenate([scan.spectra[sensor] for scan in taken]) for sensor in line.probes.axes}
    numbers = np.repeat(np.arange(len(shares_pct)), scans)
    calibration = Calibration(line.probes.axes, spectra, np.array(shares_pct, float)[numbers], numbers)
    return Teaching(blend, calibration, np.array(pressures_bar), line.probes.serial_numbers, settings.ranges)


def _sound_scan(line: Line, described: str) -> Scan:
    for _ in range(MOST_FAULTS_IN_A_ROW):
        scan, void = line.scan()
        line.require_running()
        if not (void or scan.faults):
            return scan
    causes = ", ".join(f"{sensor} {fault}" for sensor, fault in scan.faults.items())
    causes = void or f"{causes}; a sensor that cannot see this melt is left out by setting its range to null"
    raise InstrumentError(f"cannot teach {described}: {MOST_FAULTS_IN_A_ROW} scans in a row were flagged: {causes}")
