"""A diode laser with a hardware interlock."""

import math
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from instruments.errors import InstrumentError
from instruments.files.schema import Schema
from instruments.readings import LaserStatus
from instruments.streams import Streams
from twin.physics.drift import Drift
from twin.plant import Plant

MAX_POWER_W = 0.5  # assumed
LASER_PERIODS_S = (60, 30_000)
WARM_UP_POWER = 0.3  # assumed, against the set power


class LaserWorld(Schema):
    """All assumed."""

    warm_up_s: Annotated[float, Field(ge=0, le=3600)] = 60
    """It already emits in this time, at less than the set power."""
    power_drift_pct: Annotated[float, Field(ge=0, le=10)] = 1
    """Standard deviation over hours, as is the next."""
    drift_per_cm: Annotated[float, Field(ge=0, le=20)] = 0.08
    offset_per_cm: Annotated[float, Field(ge=-100, le=100)] = 0
    """How far its line lies from the nominal one. Every band moves by as much."""
    key_is_on: bool = True
    """Without its key it accepts every command and stays dark."""


class VirtualLaser:
    def __init__(self, plant: Plant, world: LaserWorld, streams: Streams, on_switch: Callable[[bool], None]) -> None:
        self.set_power_w = 0.0
        self.interlock_is_open = False
        self.has_tripped = False
        """Stays set after the interlock has closed, until it is cleared."""
        self._plant = plant
        self._world = world
        self._on_switch = on_switch
        self._lit_at_s = math.inf
        self._power_drift = Drift(streams.generator("power"), *LASER_PERIODS_S)
        self._line_drift = Drift(streams.generator("line"), 300, 30_000)

    def switch_on(self, power_w: float) -> None:
        if not 0 < power_w <= MAX_POWER_W:
            raise InstrumentError(f"laser: it cannot give {power_w:g} W")
        self.set_power_w = power_w
        self.clear_fault()
        self.start()

    def switch_off(self) -> None:
        self._lit_at_s = math.inf
        self._on_switch(False)

    def status(self) -> LaserStatus:
        fault = "interlock open" if self.has_tripped else ""
        return LaserStatus(math.isfinite(self._lit_at_s), round(self.power_w(), 4), fault)

    def start(self) -> None:
        if self._world.key_is_on and not self.has_tripped:
            self._lit_at_s = min(self._lit_at_s, self._plant.now_s())
            self._on_switch(True)

    def clear_fault(self) -> None:
        self.has_tripped = self.interlock_is_open

    def set_interlock(self, is_open: bool) -> None:
        self.interlock_is_open = is_open
        if is_open:
            self.has_tripped = True
            self.switch_off()

    def power_w(self) -> float:
        now_s = self._plant.now_s()
        if now_s < self._lit_at_s:
            return 0.0
        level = WARM_UP_POWER if now_s - self._lit_at_s < self._world.warm_up_s else 1
        return self.set_power_w * level * (1 + self._world.power_drift_pct / 100 * self._power_drift.at(now_s))

    def detuning_per_cm(self) -> float:
        return self._world.offset_per_cm + self._world.drift_per_cm * self._line_drift.at(self._plant.now_s())
