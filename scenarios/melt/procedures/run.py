"""The `run` procedure: estimate the blend at each scan, and watch for changes and faults."""

import math
from collections import deque
from typing import Any

import numpy as np

from algorithms.melt.blend_watch import BlendWatch
from algorithms.melt.estimation import Estimator
from algorithms.melt.grade_watch import GradeWatch, ShiftWatch
from algorithms.melt.tracking import Tracker
from instruments.readings import Floats
from scenarios.melt.model import Teaching
from scenarios.melt.procedures.line import NO_MELT, Line
from scenarios.melt.procedures.probes import Scan
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Events, Surroundings

OUTSIDE, CONTRADICTED = "outside the calibration", "contradicted by the other sensor"
TRIPS = ("over_pressure", "temperature_alarm", "sensor_break", "drive_fault")
ALARM_WINDOW_SCANS, ALARM_SCANS = 5, 3
"""Each scan carries its own flags, but one odd scan is no event."""
LEAST_PRESSURE_SCATTER = 1e-3


class Monitor:
    def __init__(
        self, around: Surroundings, line: Line, estimator: Estimator, teaching: Teaching, settings: MeltSettings
    ) -> None:
        self._around = around
        self._line = line
        self._estimator = estimator
        self._settings = settings
        self._events = Events(around.record)
        self._tracker = Tracker()
        self._grade = GradeWatch()
        self._blend = BlendWatch(settings.tolerance_pct, settings.target_pct)
        self._pressure_watch = ShiftWatch()
        blends, log_bar = teaching.calibration.blend, np.log(teaching.pressure_bar.clip(0.1))
        scatter = np.sqrt(np.mean([log_bar[blends == blend].var() for blend in np.unique(blends)]))
        self._pressure_scatter = max(float(scatter), LEAST_PRESSURE_SCATTER)
        self._recent: deque[dict[str, bool]] = deque(maxlen=ALARM_WINDOW_SCANS)
        self._may_resume = False

    def lead_in(self, scans: int) -> None:
        for _ in range(scans):
            scan, void = self._line.scan()
            self._line.require_running()
            if not void:
                self._tracker.add(self._estimator.estimate(scan.spectra))

    def run(self, duration_s: float) -> None:
        clock = self._around.clock
        start_s = clock.now_s()
        while (elapsed_s := clock.now_s() - start_s) < duration_s:
            self._around.progress("running", elapsed_s / duration_s)
            self._may_resume |= any(note.kind == "mended" for note in self._around.operator.announcements())
            if self._may_resume:
                self._may_resume = not self._line.resume()
            scan_start_s, (scan, void) = clock.now_s(), self._line.scan()
            decision = self._decide(scan, void)
            self._around.record("decision", {"scan_s": clock.now_s() - scan_start_s, **decision})
            self._raise_events(decision)

    def _decide(self, scan: Scan, void: str) -> dict[str, Any]:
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
        pressure_bar = math.nan if void else max(self._line.extrusion.pressure_bar, 0.1)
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

    def _raise_events(self, decision: dict[str, Any]) -> None:
        trip, faults, has_estimate = self._line.extrusion.trip, decision["faults"], math.isfinite(decision["share_pct"])
        for name in TRIPS:
            self._events.update(name, bool(trip and trip.event == name))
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
