"""Estimating the blend at each scan, and watching for changes and faults."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.melt.blend_watch import BlendWatch
from algorithms.melt.estimation import Estimator
from algorithms.melt.grade_watch import GradeWatch, ShiftWatch
from algorithms.melt.tracking import Tracker
from instruments.readings import Floats
from scenarios.melt.model import Teaching
from scenarios.melt.procedures.line import NO_MELT
from scenarios.melt.procedures.probes import Scan
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Events, Record

OUTSIDE, CONTRADICTED = "outside the calibration", "contradicted by the other sensor"
TRIPS = ("over_pressure", "temperature_alarm", "sensor_break", "drive_fault", "line_stopped")
ALARM_WINDOW_SCANS, ALARM_SCANS = 5, 3
"""Each scan carries its own flags, but one odd scan is no event."""
LEAST_PRESSURE_SCATTER = 1e-3


@dataclass(frozen=True)
class Circumstances:
    scan_s: float
    void: str
    """Why the scan means nothing, if it does not."""
    pressure_bar: float
    trip: str
    is_lead_in: bool
    """Before time zero. It only makes a method that averages ready."""


class Judge:
    def __init__(self, record: Record, estimator: Estimator, teaching: Teaching, settings: MeltSettings) -> None:
        self._record = record
        self._estimator = estimator
        self._events = Events(record)
        self._tracker = Tracker()
        self._grade = GradeWatch()
        self._blend = BlendWatch(settings.tolerance_pct, settings.target_pct)
        self._pressure_watch = ShiftWatch()
        blends, log_bar = teaching.calibration.blend, np.log(teaching.pressure_bar.clip(0.1))
        scatter = np.sqrt(np.mean([log_bar[blends == blend].var() for blend in np.unique(blends)]))
        self._pressure_scatter = max(float(scatter), LEAST_PRESSURE_SCATTER)
        self._recent: deque[dict[str, bool]] = deque(maxlen=ALARM_WINDOW_SCANS)

    def add(self, scan: Scan, circumstances: Circumstances) -> None:
        if not circumstances.is_lead_in:
            decision = self._decide(scan, circumstances.void, circumstances.pressure_bar)
            self._record("decision", {"scan_s": circumstances.scan_s, **decision})
            self._raise_events(decision, circumstances.trip)
        elif not circumstances.void:
            self._tracker.add(self._estimator.estimate(scan.spectra))

    def _decide(self, scan: Scan, void: str, pressure_bar: float) -> dict[str, Any]:
        spectra = {sensor: np.full_like(row, np.nan) if void else row for sensor, row in scan.spectra.items()}
        estimates, faults = self._estimator.estimate(spectra), dict(scan.faults)
        share_pct, half_width_pct, by_sensor_pct = self._tracker.add(estimates)
        signatures = dict[str, Floats]()
        for sensor, opinion in estimates.opinions.items():
            signatures[sensor] = np.where(opinion.is_used[0], opinion.signature[0], np.nan)
            if not (void or opinion.is_used[0]):
                faults.setdefault(sensor, CONTRADICTED if opinion.misfit[0] <= 1 else OUTSIDE)
        self._grade.add(share_pct, signatures)
        self._blend.add(share_pct, list(by_sensor_pct.values()), self._grade.has_changed)
        pressure_bar = math.nan if void else max(pressure_bar, 0.1)
        return {
            "share_pct": share_pct,
            "half_width_pct": half_width_pct,
            "void": void,
            "faults": faults,
            "by_sensor_pct": {sensor: opinion.share_pct[0] for sensor, opinion in estimates.opinions.items()},
            "misfit": {sensor: opinion.misfit[0] for sensor, opinion in estimates.opinions.items()},
            "level_pct": self._blend.level_pct,
            "grade_shift": self._grade.shift,
            "pressure_shift": self._pressure_watch.shift(np.log([pressure_bar]) / self._pressure_scatter),
        }

    def _raise_events(self, decision: dict[str, Any], trip: str) -> None:
        faults, has_estimate = decision["faults"], math.isfinite(decision["share_pct"])
        for name in TRIPS:
            self._events.update(name, trip == name)
        self._events.update("laser_lost", not trip and faults.get("raman", "").startswith("laser"))
        self._events.update("blend_change", self._blend.has_changed)
        self._events.update("grade_change", self._grade.has_changed)
        self._recent.append(
            {
                "pressure_change": decision["pressure_shift"] > 1,
                "no_melt": decision["void"] == NO_MELT,
                "outside_calibration": bool({OUTSIDE, CONTRADICTED} & {*faults.values()}),
                "one_sensor": has_estimate and bool(faults),
                "no_estimate": not has_estimate,
            }
        )
        for name in self._recent[-1]:
            self._events.update(name, sum(conditions[name] for conditions in self._recent) >= ALARM_SCANS)
