"""The barrel's and the cell's heated zones, each under its own controller. Every constant is assumed."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from instruments.melt.layout import ZONES
from instruments.readings import ProcessValue
from twin.melt.world import ExtruderWorld
from twin.physics.drift import Drift

COOLING_S = 1800.0
FULL_POWER_RISE_K = 520.0
"""How far above the room a zone would settle with its heater always on."""
PROPORTIONAL_BAND_K, INTEGRAL_S = 30.0, 300.0
DRAUGHT = 0.06
"""Standard deviation of the heat loss, against its mean."""


class Zone:
    def __init__(self, world: ExtruderWorld, rng: np.random.Generator) -> None:
        self.temperature_c = world.ambient_c if world.start_c is None else world.start_c
        self.set_point_c = 0.0
        self.heater_has_failed = False
        self.sensor_is_broken = False
        self._world = world
        self._draught = Drift(rng, 200, 3000)
        self._heat = self._integral = (self.temperature_c - world.ambient_c) / FULL_POWER_RISE_K

    def reading(self) -> ProcessValue:
        if self.sensor_is_broken:
            return ProcessValue(math.nan, "sensor break")
        return ProcessValue(round(self.temperature_c, 1))

    def advance(self, now_s: float, step_s: float) -> None:
        if not (self.set_point_c or self._heat or self._integral) and self.temperature_c == self._world.ambient_c >= 0:
            return  # off and cold
        error = (self.set_point_c - self.temperature_c) / PROPORTIONAL_BAND_K
        if 0 < error + self._integral < 1:  # no wind-up at either limit
            self._integral += error * step_s / INTEGRAL_S
        # A controller that has lost its sensor turns its output off.
        is_dead = self.heater_has_failed or self.sensor_is_broken
        output = 0 if is_dead else min(max(error + self._integral, 0), 1)
        self._heat += (output - self._heat) * -math.expm1(-step_s / self._world.heater_lag_s)
        loss_k = (self.temperature_c - self._world.ambient_c) * (1 + DRAUGHT * self._draught.at(now_s))
        self.temperature_c += (FULL_POWER_RISE_K * self._heat - loss_k) * step_s / COOLING_S


class VirtualHeaters:
    def __init__(self, world: ExtruderWorld, rng: np.random.Generator, on_switch: Callable[[bool], None]) -> None:
        self._on_switch = on_switch
        self.zones = {name: Zone(world, rng) for name in ZONES}

    def set_temperatures(self, temperatures_c: Sequence[float]) -> None:
        for name, temperature_c in zip(self.zones, temperatures_c, strict=True):
            self.set_temperature(name, temperature_c)

    def set_temperature(self, zone: str, temperature_c: float) -> None:
        self.zones[zone].set_point_c = temperature_c
        self._on_switch(any(each.set_point_c > 0 for each in self.zones.values()))

    def switch_off(self) -> None:
        self.set_temperatures([0] * len(ZONES))

    def temperatures_c(self) -> list[ProcessValue]:
        return [zone.reading() for zone in self.zones.values()]
