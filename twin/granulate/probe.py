"""The light that reaches one fibre of the probe as the stage carries it over the table."""

import math

import numpy as np

from instruments.granulate import layout
from instruments.readings import Floats
from twin.devices.lamp import VirtualLamp
from twin.devices.spectrometer import Light
from twin.devices.stage import VirtualStage
from twin.granulate.bed import STEEL
from twin.granulate.frame import SampleFrame
from twin.materials.coefficients import WAVELENGTH_NM
from twin.physics.detector import Detector
from twin.physics.surfaces import ptfe_reflectance
from twin.plant import Plant

TRACK_STEP_S = 0.1  # 2 mm at the paper's speed
# Assumed, as the paper gives none: the light that each fibre gathers, and where its spot lies.
PHOTONS_S = {"vis": 4.2e11, "nir": 4.3e11}
SPOT_OFFSET_MM = {"vis": (-0.25, -0.25), "nir": (0.25, 0.25)}
RIPPLE_MODES = 24
BEND_LENGTH_MM = 100.0
"""Bending trades light between a fibre's modes, so its transmission follows the place of the stage."""
BRUSH_MARK_DEPTH = 0.04
_FRAME_CORNER_MM = np.array(layout.FRAME_CORNER_MM)
_BRUSH_MARKS_PER_MM = np.array([[0.031, 0.07, 0.013], [0.11, 0.23, 0.47]])


class Fibre:
    def __init__(
        self,
        plant: Plant,
        sensor: str,
        detector: Detector,
        ripple_pct: float,
        lamp: VirtualLamp,
        stage: VirtualStage,
        frame: SampleFrame,
        rng: np.random.Generator,
    ) -> None:
        self._plant = plant
        self._sensor_index = layout.SENSORS.index(sensor)
        self._offset_mm = np.array(SPOT_OFFSET_MM[sensor])
        self._photons_s = PHOTONS_S[sensor]
        self._lamp = lamp
        self._stage = stage
        self._frame = frame
        first, end = np.searchsorted(WAVELENGTH_NM, [detector.response[0][0], detector.response[-1][0]]).tolist()
        first = min(first, len(WAVELENGTH_NM) - 2)  # a grid needs two points, also for a sensor that sees none
        self._band = slice(first, max(end, first + 2))
        self.grid_nm = WAVELENGTH_NM[self._band]
        self._white = ptfe_reflectance(self.grid_nm)
        order = np.arange(1, RIPPLE_MODES + 1)[:, None]
        modes = (
            np.cos(order * np.linspace(0, np.pi, len(self.grid_nm)) + rng.uniform(0, 2 * np.pi, order.shape)) / order
        )
        self._ripples = modes * 2 * ripple_pct / 100 / np.linalg.norm(1 / order)
        self._bend_per_mm = rng.normal(0, 2 * np.pi / BEND_LENGTH_MM, (2, RIPPLE_MODES))
        self._bend_phase = rng.uniform(0, 2 * np.pi, RIPPLE_MODES)

    def light(self, start_s: float, exposures: int) -> Light:
        duration_s = self._plant.now_s() - start_s
        count = exposures * math.ceil(duration_s / exposures / TRACK_STEP_S)
        times_s = start_s + np.arange(0.5, count) * duration_s / count
        track_mm = self._stage.track_mm(times_s) + self._offset_mm
        reflectance, brightness = self._view(times_s, track_mm)
        bends = np.sin(track_mm.dot(self._bend_per_mm) + self._bend_phase).sum(axis=0) / count
        transmission = 1 + bends.dot(self._ripples)
        photons_s = self._photons_s * self._lamp.photons(self.grid_nm, start_s) * reflectance * transmission
        by_exposure = brightness.reshape(exposures, -1).sum(axis=1)
        return Light(photons_s, by_exposure * (exposures / by_exposure.sum()))

    def _view(self, times_s: Floats, track_mm: Floats) -> tuple[Floats, Floats]:
        in_frame_mm, renewals = track_mm - _FRAME_CORNER_MM, self._frame.renewal_at(times_s)
        is_within = (in_frame_mm >= 0) & (in_frame_mm <= layout.FRAME_SIDE_MM)
        if renewals[0] == renewals[-1] and is_within.all() and (bed := self._frame.bed(int(renewals[0]))):
            return bed.view(in_frame_mm, self._sensor_index, self._band)

        on_white = (np.abs(track_mm - layout.WHITE_TILE_CENTRE_MM) <= layout.WHITE_TILE_SIDE_MM / 2).all(axis=1)
        in_frame, on_steel = is_within.all(axis=1), ~on_white
        total, brightness = np.count_nonzero(on_white) * self._white, np.ones(len(times_s))
        for renewal in range(renewals[0], renewals[-1] + 1):
            points = np.flatnonzero(in_frame & (renewals == renewal))
            if len(points) and (bed := self._frame.bed(renewal)):
                reflectance, brightness[points] = bed.view(in_frame_mm[points], self._sensor_index, self._band)
                total += len(points) * reflectance
                on_steel[points] = False
        if on_steel.any():
            marks = 1 + BRUSH_MARK_DEPTH * np.sin(track_mm[on_steel] @ _BRUSH_MARKS_PER_MM).sum(axis=1)
            total += marks.sum() * STEEL[self._band]
            brightness[on_steel] = marks * STEEL.mean()
        return total / len(times_s), brightness
