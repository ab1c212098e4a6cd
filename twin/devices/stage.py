"""An XY stage."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from instruments.errors import InstrumentError
from instruments.grbl.codec import PLANNER_MOVES
from instruments.readings import Floats
from twin.plant import Plant

HISTORY_S = 1000.0  # longer than any exposure


class _Waypoint(NamedTuple):
    time_s: float
    x_mm: float
    y_mm: float


class VirtualStage:
    """Moves run at their speed. One that starts from rest loses the time to speed up and to slow down."""

    max_speed_mm_s = 50.0  # assumed
    acceleration_mm_s2 = 200.0  # assumed

    def __init__(self, plant: Plant, travel_mm: float) -> None:
        self.travel_mm = travel_mm
        self._plant = plant
        self._path = deque([_Waypoint(plant.now_s(), travel_mm / 2, travel_mm / 2)])
        self._ends_s: deque[float] = deque()

    def identify(self) -> str:
        return f"virtual, with {self.travel_mm:g} mm of travel"

    def home(self) -> None:
        self.wait_until_idle()
        self.enqueue(self.travel_mm, self.travel_mm, self.max_speed_mm_s)
        self.wait_until_idle()

    def move_to(self, x_mm: float, y_mm: float, speed_mm_s: float) -> None:
        if not (0 <= x_mm <= self.travel_mm and 0 <= y_mm <= self.travel_mm):
            raise InstrumentError(f"({x_mm:g}, {y_mm:g}) mm is outside the travel of {self.travel_mm:g} mm")
        if not 0 < speed_mm_s <= self.max_speed_mm_s:
            raise InstrumentError(f"{speed_mm_s:g} mm/s is outside the limit of {self.max_speed_mm_s:g} mm/s")
        if (delay_s := self.time_to_free_slot_s()) > 0:
            self._plant.sleep(delay_s)
        self.enqueue(x_mm, y_mm, speed_mm_s)

    def wait_until_idle(self) -> None:
        self._plant.sleep(self.time_to_idle_s())

    def position_mm(self) -> tuple[float, float]:
        x_mm, y_mm = self.track_mm(np.array([self._plant.now_s()]))[0]
        return float(x_mm), float(y_mm)

    def stop(self) -> None:
        here = _Waypoint(self._plant.now_s(), *self.position_mm())
        while self._path and self._path[-1].time_s >= here.time_s:
            self._path.pop()
        self._path.append(here)
        self._ends_s.clear()

    def enqueue(self, x_mm: float, y_mm: float, speed_mm_s: float) -> None:
        """Add a move without waiting or checking, as a controller does."""
        now_s, last = self._plant.now_s(), self._path[-1]
        distance_mm = math.hypot(x_mm - last.x_mm, y_mm - last.y_mm)
        duration_s = distance_mm / speed_mm_s
        if last.time_s <= now_s:
            self._path.append(last := last._replace(time_s=now_s))
            peak_mm_s = min(speed_mm_s, math.sqrt(distance_mm * self.acceleration_mm_s2))
            duration_s = distance_mm / peak_mm_s + peak_mm_s / self.acceleration_mm_s2 if distance_mm else 0
        self._path.append(_Waypoint(last.time_s + duration_s, x_mm, y_mm))
        self._ends_s.append(last.time_s + duration_s)
        while self._path[1].time_s < now_s - HISTORY_S:
            self._path.popleft()

    def queued_count(self) -> int:
        while self._ends_s and self._ends_s[0] <= self._plant.now_s() + 1e-9:
            self._ends_s.popleft()
        return len(self._ends_s)

    def time_to_free_slot_s(self) -> float:
        return self._ends_s[0] - self._plant.now_s() if self.queued_count() >= PLANNER_MOVES else 0.0

    def time_to_idle_s(self) -> float:
        return self._ends_s[-1] - self._plant.now_s() if self.queued_count() else 0.0

    def track_mm(self, times_s: Floats) -> Floats:
        """Where the probe was at each of these ascending times, as rows of x and y."""
        recent = []
        for waypoint in reversed(self._path):
            recent.append(waypoint)
            if waypoint.time_s <= times_s[0]:
                break
        time_s, x_mm, y_mm = zip(*reversed(recent), strict=True)
        track_mm = np.empty((len(times_s), 2))
        track_mm[:, 0], track_mm[:, 1] = np.interp(times_s, time_s, x_mm), np.interp(times_s, time_s, y_mm)
        return track_mm
