"""The belt's drive, and how far the belt has gone."""

from instruments.conveyor.layout import Layout
from instruments.errors import InstrumentError
from instruments.interfaces import Drive
from scenarios.procedure import Surroundings

POLL_S = 0.25
LONGEST_RAMP_S = 60.0
SPEED_TOLERANCE = 0.01


class Odometer:
    def __init__(self, around: Surroundings, layout: Layout) -> None:
        self._drive: Drive = around.instruments["belt"]
        self._clock = around.clock
        self._layout = layout
        self._travel_mm = self.speed_mm_s = self._wanted_mm_s = 0.0
        self._polled_s = self._set_s = self._clock.now_s()

    def set_speed(self, speed_m_s: float) -> None:
        self._wanted_mm_s, self._set_s = 1000 * speed_m_s, self._clock.now_s()
        self._drive.run(self._layout.drum_rpm(speed_m_s))

    def start(self, speed_m_s: float) -> None:
        self.set_speed(speed_m_s)
        while not self._is_at_speed:
            self._clock.sleep(POLL_S)
            self.poll()

    @property
    def is_due(self) -> bool:
        return self._clock.now_s() >= self._polled_s + POLL_S

    def poll(self) -> None:
        status, now_s = self._drive.status(), self._clock.now_s()
        if status.fault_code:
            raise InstrumentError(f"belt: its drive reports fault {status.fault_code}")
        speed_mm_s = self._layout.belt_mm_s(status.speed_rpm)
        self._travel_mm += (self.speed_mm_s + speed_mm_s) / 2 * (now_s - self._polled_s)
        self.speed_mm_s, self._polled_s = speed_mm_s, now_s
        if self._is_at_speed:
            self._set_s = now_s
        elif now_s - self._set_s > LONGEST_RAMP_S:
            speeds = f"{speed_mm_s / 1000:.2f} m/s, and not {self._wanted_mm_s / 1000:g}"
            raise InstrumentError(f"belt: after {LONGEST_RAMP_S:g} s it runs at {speeds}")

    def travel_mm(self, time_s: float | None = None) -> float:
        time_s = self._clock.now_s() if time_s is None else time_s
        return self._travel_mm + self.speed_mm_s * (time_s - self._polled_s)

    def seconds_to(self, travel_mm: float) -> float:
        """Negative once the belt has passed it."""
        return (travel_mm - self.travel_mm()) / max(self.speed_mm_s, 1)

    @property
    def _is_at_speed(self) -> bool:
        return abs(self.speed_mm_s - self._wanted_mm_s) <= SPEED_TOLERANCE * self._wanted_mm_s
