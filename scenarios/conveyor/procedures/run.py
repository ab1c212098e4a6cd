"""The `run` procedure: one loop asks the sensor, takes the newest frame, decides and works the valve."""

import math
import time
from itertools import count

from algorithms.conveyor.classifier import Classifier
from algorithms.conveyor.health import Visibility
from algorithms.conveyor.tracker import Sighting
from instruments.conveyor.layout import LONGEST_ITEM_MM
from scenarios.conveyor.procedures.gate import Gate, Target
from scenarios.conveyor.procedures.lookout import Lookout
from scenarios.conveyor.procedures.odometer import Odometer
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.procedure import Events, Surroundings
from scenarios.span import Span

DRIVE_TURN_S = 0.02
"""About the time that asking the drive takes."""
RUN_OUT_SLACK = 1.3


class Sorter:
    def __init__(
        self,
        around: Surroundings,
        settings: ConveyorSettings,
        odometer: Odometer,
        lookout: Lookout,
        classifier: Classifier,
        visibility: Visibility,
    ) -> None:
        self._around = around
        self._settings = settings
        self._odometer = odometer
        self._lookout = lookout
        self._classifier = classifier
        self._visibility = visibility
        self._gate = Gate(around, settings, odometer)
        self._events = Events(around.record)
        self._numbers = count()

    def run(self, span: Span) -> None:
        """Then goes on until the belt is empty."""
        self._lookout.begin_sorting()
        layout, end_mm = self._settings.layout, math.inf
        run_out_mm = RUN_OUT_SLACK * (layout.field_mm + layout.nozzle_mm + 3 * LONGEST_ITEM_MM)
        while (travel_mm := self._odometer.travel_mm()) < end_mm:
            end_mm = math.inf if span.is_running else min(end_mm, travel_mm + run_out_mm)
            self._turn(span.fraction)

    def _turn(self, fraction: float) -> None:
        self._gate.poll_sensor()
        started_s = time.perf_counter()
        sightings = self._lookout.look()
        looking_s = time.perf_counter() - started_s
        for sighting in sightings:
            self._decide(sighting, looking_s)
        if self._odometer.is_due:
            self._gate.serve(DRIVE_TURN_S)
            self._odometer.poll()
            for note in self._around.operator.announcements():
                if note.kind == "speed":
                    self._odometer.set_speed(note.details["speed_m_s"])
            self._visibility.add_light(self._around.clock.now_s(), self._lookout.light)
            self._events.update("lamp_dim", self._visibility.is_dim)
            self._around.progress("sorting", fraction)

    def _decide(self, sighting: Sighting, looking_s: float) -> None:
        latency_s, number, visibility = self._settings.decision_latency_ms / 1000, next(self._numbers), self._visibility
        self._gate.serve(latency_s)
        started_s = time.perf_counter()
        probability = float(self._classifier.pet_probability([sighting.views])[0])
        computing_s = looking_s + time.perf_counter() - started_s
        self._around.clock.charge(latency_s)
        is_ejected = probability > self._settings.threshold
        if not math.isnan(probability):
            self._gate.add(Target(number, sighting.front_mm, sighting.rear_mm, is_ejected))

        visibility.add_item(sighting.views[0])
        self._events.update("lens_dirty", visibility.is_dull)
        places_mm = sighting.front_mm, sighting.rear_mm
        self._around.record("frames", {"decision": number, "shots": sighting.shots})
        self._around.record(
            "decision",
            {
                "number": number,
                "probability": probability,
                "is_ejected": is_ejected,
                "places_mm": places_mm,
                "passed_camera_s": [self._odometer.seconds_to(place_mm) for place_mm in places_mm],
                "camera_latency_s": self._lookout.latency_s,
                "has_alarm": visibility.is_dim or visibility.is_dull,
                "computing_s": computing_s,
            },
        )
