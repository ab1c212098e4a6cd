"""Each virtual device against figures worked out by hand."""

import numpy as np
import pytest

from instruments.streams import Streams
from twin.devices.lamp import LampWorld, VirtualLamp
from twin.devices.laser import LaserWorld, VirtualLaser
from twin.devices.spectrometer import Light, SpectrometerWorld, VirtualSpectrometer
from twin.devices.stage import VirtualStage
from twin.granulate.detectors import NIR22
from twin.materials.coefficients import WAVELENGTH_NM
from twin.plant import SteppedPlant


def test_a_warm_sensors_dark_counts_double():
    def dark_counts_s(temperature_c):
        world = SpectrometerWorld(temperature_c=temperature_c, temperature_drift_k=0, nonlinearity=(1,))
        darkness = Light(np.zeros_like(WAVELENGTH_NM), np.ones(1))
        plant = SteppedPlant()
        sensor = VirtualSpectrometer(plant, "A", NIR22, world, WAVELENGTH_NM, lambda *_: darkness, Streams(0))
        short, long = (plant.wait(sensor.expose(integration_s, 1)).counts.mean() for integration_s in (1, 2))
        return long - short

    assert dark_counts_s(25) == pytest.approx(6.2e6 / 190e6 * 65535, rel=0.05)
    assert dark_counts_s(33) == pytest.approx(2 * dark_counts_s(25), rel=0.01)


@pytest.mark.parametrize(("ends_on", "lit_share"), [(True, 0.25), (False, 0.75)])
def test_a_lamp_switched_during_an_exposure_lights_its_part_of_it(ends_on, lit_share):
    plant, wavelength_nm = SteppedPlant(), np.array([1200.0])
    lamp = VirtualLamp(plant, LampWorld(cold_deficit_k=0, drift_k=0), np.random.default_rng(0))
    lamp.switch(True)
    plant.sleep(1)
    steady = lamp.photons(wavelength_nm, 0)
    lamp.switch(not ends_on)
    plant.sleep(3)
    lamp.switch(ends_on)
    plant.sleep(1)
    assert lamp.photons(wavelength_nm, 1) == pytest.approx(lit_share * steady)


def test_a_laser_emits_less_until_it_is_warm():
    plant = SteppedPlant()
    laser = VirtualLaser(plant, LaserWorld(warm_up_s=60, power_drift_pct=0), Streams(0), lambda is_on: None)
    laser.switch_on(0.4)
    plant.sleep(59)
    assert 0 < laser.power_w() < 0.2
    plant.sleep(2)
    assert laser.power_w() == 0.4


@pytest.mark.parametrize(("distance_mm", "duration_s"), [(100, 2.25), (2, 0.2)])
def test_a_move_from_rest_pays_for_speeding_up_and_slowing_down(distance_mm, duration_s):
    """At 200 mm/s2. The short move never reaches its 50 mm/s."""
    plant = SteppedPlant()
    stage = VirtualStage(plant, 300)
    stage.move_to(150 + distance_mm, 150, 50)
    stage.wait_until_idle()
    assert plant.now_s() == pytest.approx(duration_s)
