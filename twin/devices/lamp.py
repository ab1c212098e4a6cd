"""A halogen lamp."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from instruments.files.schema import Schema
from instruments.readings import Floats
from twin.physics.drift import Drift
from twin.physics.radiation import planck_photons
from twin.plant import Plant

LAMP_PERIODS_S = (120, 30_000)


class LampWorld(Schema):
    """All assumed: the paper says only that the bulb takes 0.9 W."""

    temperature_k: Annotated[float, Field(ge=1500, le=3500)] = 2800
    warm_up_s: Annotated[float, Field(gt=0)] = 60
    """The time constant of the envelope and the reflector."""
    cold_deficit_k: Annotated[float, Field(ge=0, le=500)] = 20
    drift_k: Annotated[float, Field(ge=0, le=100)] = 1.5
    """Standard deviation over hours."""


class VirtualLamp:
    def __init__(self, plant: Plant, world: LampWorld, rng: np.random.Generator) -> None:
        self.is_on = False
        self.output = 1.0
        """Light against a healthy bulb's."""
        self._plant = plant
        self._world = world
        self._drift = Drift(rng, *LAMP_PERIODS_S)
        self._switched_at_s = plant.now_s()
        self._warmth_when_switched = 0.0

    def switch(self, on: bool) -> None:
        if on != self.is_on:
            self._warmth_when_switched = self._warmth(self._plant.now_s())
            self._switched_at_s = self._plant.now_s()
            self.is_on = on

    def photons(self, wavelength_nm: Floats, start_s: float) -> Floats:
        """The mean output from `start_s` until now, across the last switching."""
        now_s = self._plant.now_s()
        since_switch = min(1.0, (now_s - self._switched_at_s) / (now_s - start_s))
        lit = since_switch if self.is_on else 1 - since_switch
        middle_s = max((start_s + now_s) / 2, self._switched_at_s)
        temperature_k = (
            self._world.temperature_k
            - self._world.cold_deficit_k * (1 - self._warmth(middle_s))
            + self._world.drift_k * self._drift.at(middle_s)
        )
        return lit * self.output * planck_photons(wavelength_nm, temperature_k)

    def _warmth(self, time_s: float) -> float:
        remaining = math.exp((self._switched_at_s - time_s) / self._world.warm_up_s)
        return self.is_on + (self._warmth_when_switched - self.is_on) * remaining
