"""From the camera's frames to sightings of items."""

import math
from collections import Counter

import numpy as np

from algorithms.conveyor.health import frame_fault, has_dropped
from algorithms.conveyor.tracker import Sighting, Tracker
from instruments.camera.jpeg import decode
from instruments.conveyor.layout import LANE_MM, LONGEST_ITEM_MM
from instruments.errors import InstrumentError
from instruments.interfaces import Camera
from instruments.readings import Frame, Picture
from scenarios.conveyor.procedures.odometer import Odometer
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.procedure import Events, Surroundings

FAULTS = ("dropped", "frozen", "black", "resized", "unread")
LATE_READER_FRAMES = 8
"""A decision or a pulse may cost a few."""
FAULT_HOLDS_S = 1.0
"""So that a fault which comes and goes is one event."""
USUAL_LATENCY_S = 0.03
"""Of a camera, until teaching finds otherwise."""
BACKGROUND_FRAMES, BACKGROUND_EVERY_S = 15, 0.25


class Lookout:
    """Building this takes the background, so the belt must be running and empty."""

    def __init__(self, around: Surroundings, settings: ConveyorSettings, odometer: Odometer) -> None:
        self._camera: Camera = around.instruments["camera"]
        self._settings = settings
        self._odometer = odometer
        self._record, self._events = around.record, Events(around.record)
        self.latency_s = USUAL_LATENCY_S
        self._before: Frame | None = None
        self._is_sorting = False
        self._faults_s = dict.fromkeys(FAULTS, -math.inf)
        self.background = self._take_background(around)
        around.record("background", {"picture": self.background})
        self._tracker = Tracker(self.background, settings.layout.mm_per_px, LANE_MM, LONGEST_ITEM_MM)

    @property
    def light(self) -> float:
        return self._tracker.light

    def begin_sorting(self) -> None:
        """Frames that passed while the method was fitted were not missed."""
        self._before, self._is_sorting = None, True

    def look(self) -> list[Sighting]:
        if not (frame := self._camera.newest()) or (picture := self._usable(frame)[0]) is None:
            return []
        travel_mm = self._odometer.travel_mm(frame.arrived_s - self.latency_s)
        step_mm = self._odometer.speed_mm_s / self._settings.layout.frames_per_s
        return self._tracker.update(frame, picture, travel_mm, step_mm)

    def _usable(self, frame: Frame) -> tuple[Picture | None, str]:
        layout, picture = self._settings.layout, decode(frame.jpeg)
        if has_dropped(frame, self._before, layout.frames_per_s):
            self._faults_s["dropped"] = frame.arrived_s
        if self._before and (unread := frame.number - self._before.number - 1):
            self._record("unread", {"frames": unread, "for_s": frame.arrived_s - self._before.arrived_s})
            if unread > LATE_READER_FRAMES and self._is_sorting:
                self._faults_s["unread"] = frame.arrived_s
        if fault := frame_fault(frame, picture, self._before, (layout.height_px, layout.width_px)):
            self._faults_s[fault] = frame.arrived_s
        for name, at_s in self._faults_s.items():
            self._events.update(f"frames_{name}", frame.arrived_s - at_s < FAULT_HOLDS_S)
        self._before = frame
        return None if fault else picture, fault

    def _take_background(self, around: Surroundings) -> Picture:
        pictures, faults = list[Picture](), Counter[str]()
        while len(pictures) < BACKGROUND_FRAMES:
            around.clock.sleep(BACKGROUND_EVERY_S)
            if frame := self._camera.newest():
                picture, fault = self._usable(frame)
                pictures += [] if picture is None else [picture]
                faults[fault] += bool(fault)
            if faults.total() > BACKGROUND_FRAMES:
                layout = self._settings.layout
                cause = f"its frames are {faults.most_common(1)[0][0]}"
                raise InstrumentError(
                    f"camera: {cause}; it must show a lit belt at {layout.width_px} x {layout.height_px}"
                )
        return np.median(pictures, axis=0).round().astype(np.uint8)
