"""The melt station's interlocks, on the twin's extruder."""

import math
from types import SimpleNamespace

import pytest

from instruments.readings import DriveStatus, ProcessValue
from scenarios.melt.procedures.line import Line
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings
from tests.support import in_plant, make_melt_rig

FEED_PCT = {"PP-EP548R": 70, "PS-158K": 30}
SETTINGS = MeltSettings(nir_range_nm=None, barrel_c=(210, 210, 210), soak_s=120, scan_s=2)


def with_running_line(work):
    """Calls work(line, rig, plant). The barrel was hot from the start."""
    plant, rig = make_melt_rig(extruder={"start_c": 210})
    extruder = rig.extruder
    instruments = {"heaters": extruder.heaters, "screw": extruder.screw, "pressure": extruder, "laser": rig.laser}
    operator = SimpleNamespace(ask=lambda request: rig.feed(FEED_PCT))
    around = Surroundings(instruments | rig.spectrometers, plant, operator, lambda *_: None, lambda *_: None)

    def run():
        line = Line(around, SETTINGS)
        line.load("Feed.", FEED_PCT, 200)
        assert is_on(rig) == (True, True)
        return work(line, rig, plant)

    return in_plant(plant, run)


def is_on(rig):
    return rig.extruder.screw.speed_rpm() > 0, rig.laser.power_w() > 0


@pytest.mark.parametrize(
    ("part", "method", "reading", "event"),
    [
        ("screw", "status", DriveStatus(50, fault_code=7), "drive_fault"),
        ("screw", "status", DriveStatus(20), "drive_fault"),
        ("screw", "status", DriveStatus(math.nan), "drive_fault"),
        ("heaters", "temperatures_c", [ProcessValue(210)] * 3 + [ProcessValue(226)], "temperature_alarm"),
        ("heaters", "temperatures_c", [ProcessValue(194)] + [ProcessValue(210)] * 3, "temperature_alarm"),
        ("heaters", "temperatures_c", [ProcessValue(math.nan)] * 4, "sensor_break"),
        (None, "pressure_bar", ProcessValue(151), "over_pressure"),
        (None, "pressure_bar", ProcessValue(math.nan), "sensor_break"),
    ],
)
def test_one_bad_reading_stops_screw_and_laser_and_voids_the_scan(part, method, reading, event):
    def work(line, rig, _):
        setattr(getattr(rig.extruder, part) if part else rig.extruder, method, lambda: reading)
        _, void = line.scan()
        return line.extrusion.trip, void, is_on(rig)

    trip, void, running = with_running_line(work)
    assert trip
    assert (trip.event, void, running) == (event, trip.cause, (False, False))


def test_after_a_trip_the_barrel_soaks_anew_though_it_is_hot():
    def work(line, rig, plant):
        rig.inject("sensor_break", "pressure")
        line.scan()
        rig.inject("mended")
        mended_s = plant.now_s()
        while not line.resume():
            assert is_on(rig) == (False, False)
            plant.sleep(10)
        return plant.now_s() - mended_s

    assert with_running_line(work) == pytest.approx(SETTINGS.soak_s, abs=10)


def test_a_pause_leaves_no_laser_on_a_melt_that_stands_still():
    def work(line, rig, _):
        line.pause()
        return is_on(rig)

    assert with_running_line(work) == (False, False)
