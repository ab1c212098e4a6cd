"""Each driver against its emulator, through any order of commands and faults. A call may fail with a named error,
but what it returns must be true, and nothing moves that was not asked to."""

from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from instruments.cobolt.driver import CoboltLaser
from instruments.errors import InstrumentError
from instruments.grbl.driver import GrblController
from instruments.modbus.client import ModbusClient
from instruments.modbus.controller import ModbusController
from instruments.modbus.drive import ModbusDrive
from instruments.modbus.maps import ControllerMap, Drive, Line
from instruments.obp.driver import ObpSpectrometer
from instruments.readings import ProcessValue
from instruments.streams import Streams
from twin.devices.drive import VirtualDrive
from twin.devices.laser import LaserWorld, VirtualLaser
from twin.emulators.cobolt import CoboltEmulator
from twin.emulators.delta import DeltaDrive
from twin.emulators.eurotherm import Eurotherm
from twin.emulators.faults import WIRE_FAULTS
from twin.emulators.grbl import GrblEmulator, settings_for
from twin.emulators.modbus import ModbusEmulator
from twin.emulators.obp import ObpEmulator, profile_of
from twin.granulate.rig import GranulateRig
from twin.granulate.world import GranulateWorld
from twin.plant import SteppedPlant
from twin.wire import WireLink


def faults_of(driver, *but):
    return st.sampled_from([name for name in WIRE_FAULTS[driver] if name not in ("unplugged", *but)])


class OnAWire(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.plant, self.is_mended = SteppedPlant(), True

    def connect(self, emulate):
        self.link = WireLink(self.plant, "pty", emulate)
        return self.link

    def inject(self, fault):
        self.link.inject(fault)
        self.is_mended = False

    @rule(duration_s=st.sampled_from([0.001, 0.3, 5]))
    def wait(self, duration_s):
        self.plant.sleep(duration_s)

    @rule()
    def mend(self):
        self.link.inject("mended")

    def teardown(self):
        """Whatever has happened, the driver works again once the fault is gone."""
        try:
            self.link.inject("mended")
            self.plant.sleep(60)
            with suppress(InstrumentError):
                self.finish()
            self.finish()
        finally:
            self.link.close()


class Obp(OnAWire):
    def __init__(self):
        super().__init__()
        rig = GranulateRig(self.plant, GranulateWorld(), Streams(0), lambda topic, data: None)
        spectrometer, self.taken = rig.spectrometers["nir"], []
        expose = spectrometer.expose
        spectrometer.expose = lambda *exposure: self.taken.append(expose(*exposure)) or self.taken[-1]
        link = self.connect(partial(ObpEmulator, self.plant, spectrometer))
        self.driver = ObpSpectrometer(link, self.plant, profile_of(spectrometer), checksum=True)
        self.finish()

    @rule(fault=faults_of("obp"))
    def go_wrong(self, fault):
        self.inject(fault)

    @rule(
        integration_s=st.sampled_from([0.001, 0.1, 3]),
        averages=st.integers(1, 3),
        meanwhile=st.none() | faults_of("obp", "old_reply"),
    )
    def scan(self, integration_s, averages, meanwhile):
        with suppress(InstrumentError):
            self.finish(integration_s, averages, meanwhile)

    def finish(self, integration_s=0.01, averages=1, meanwhile=None):
        count = len(self.taken)
        self.driver.start(integration_s, averages)
        if meanwhile:
            self.inject(meanwhile)
        reading, true = self.driver.read(), self.taken[-1].value
        assert (len(self.taken) > count, true.integration_s, true.averages) == (True, integration_s, averages)
        np.testing.assert_array_equal(reading.counts, true.counts)


class Grbl(OnAWire):
    def __init__(self):
        super().__init__()
        self.rig = rig = GranulateRig(self.plant, GranulateWorld(), Streams(0), lambda topic, data: None)
        self.driver = GrblController(
            self.connect(partial(GrblEmulator, self.plant, rig.stage, rig.lamp, settings_for(rig.stage))), self.plant
        )
        self.lines, write = [], self.link.write
        self.link.write = lambda data: (self.lines.append(data), write(data))
        self.driver.home()
        self.destination_mm = None

    # GRBL's lines have no checksum, so one flipped digit in a report cannot be told from the truth.
    @rule(fault=faults_of("grbl", "flipped_bit", "garbled"))
    def go_wrong(self, fault):
        self.inject(fault)

    @rule(x_mm=st.integers(0, 300), y_mm=st.integers(0, 300))
    def move(self, x_mm, y_mm):
        self.lines.clear()
        with suppress(InstrumentError):
            self.driver.move_to(x_mm, y_mm, 50)
            self.destination_mm = x_mm, y_mm
        assert len(self.lines) <= 1

    @rule()
    def arrive(self):
        with suppress(InstrumentError):
            self.driver.wait_until_idle()
            assert not self.rig.stage.queued_count()
            assert self.destination_mm is None or self.rig.stage.position_mm() == pytest.approx(
                self.destination_mm, abs=0.1
            )

    @rule()
    def stop(self):
        self.destination_mm = None
        with suppress(InstrumentError):
            self.driver.stop()
            assert not (self.rig.stage.queued_count() or self.rig.lamp.is_on)

    @rule()
    def home(self):
        self.destination_mm = None
        with suppress(InstrumentError):
            self.driver.home()

    def finish(self):
        self.driver.home()
        self.driver.move_to(10, 20, 50)
        self.driver.wait_until_idle()
        assert self.rig.stage.position_mm() == pytest.approx((10, 20), abs=0.01)


class Cobolt(OnAWire):
    def __init__(self):
        super().__init__()
        self.laser = VirtualLaser(self.plant, LaserWorld(warm_up_s=0), Streams(0), lambda is_on: None)
        self.driver = CoboltLaser(self.connect(partial(CoboltEmulator, self.laser)), self.plant)
        self.most_w = 0

    @rule(fault=faults_of("cobolt"))
    def go_wrong(self, fault):
        self.inject(fault)

    @rule(is_open=st.booleans())
    def interlock(self, is_open):
        self.laser.set_interlock(is_open)

    @rule(power_w=st.sampled_from([0.05, 0.4]))
    def switch_on(self, power_w):
        self.most_w = max(self.most_w, power_w)
        with suppress(InstrumentError):
            self.driver.switch_on(power_w)

    @rule(is_cut=st.booleans())
    def switch_off(self, is_cut):
        if is_cut:
            self.driver.cut()
        with suppress(InstrumentError):
            self.finish()

    @invariant()
    def gives_no_more_than_was_asked_for(self):
        assert self.laser.power_w() <= 1.1 * self.most_w

    def finish(self):
        self.driver.switch_off()
        self.most_w = 0
        assert not self.laser.power_w()


class ModbusRtu(OnAWire):
    line = Line()

    def __init__(self):
        super().__init__()
        self.motor, self.set_points = VirtualDrive(self.plant, lambda is_on: None), {}
        units = {
            unit: Eurotherm(partial(ProcessValue, 100.0 * unit), partial(self.set_points.__setitem__, unit))
            for unit in (2, 3)
        }
        link = self.connect(
            partial(ModbusEmulator, self.plant, self.line, units | {1: DeltaDrive(self.plant, self.motor, 2)})
        )
        client = ModbusClient(link, self.plant, self.line)
        self.zones = {unit: ModbusController(client, "zone", unit, ControllerMap()) for unit in units}
        self.drive = ModbusDrive(client, self.plant, "screw", Drive())

    @rule(fault=st.deferred(lambda: faults_of("modbus")))
    def go_wrong(self, fault):
        # TCP has a checksum of its own, under Modbus, so damaged bytes never arrive.
        if self.line.framing == "rtu" or fault not in ("garbled", "flipped_bit"):
            self.inject(fault)

    @rule(unit=st.sampled_from([2, 3]))
    def read(self, unit):
        with suppress(InstrumentError):
            assert self.zones[unit].reading() == ProcessValue(100 * unit)

    @rule(unit=st.sampled_from([2, 3]), value=st.integers(0, 300))
    def write(self, unit, value):
        with suppress(InstrumentError):
            self.zones[unit].set_point(value)
            assert self.set_points.get(unit, 0) == value

    @rule(speed_rpm=st.integers(1, 100))
    def run(self, speed_rpm):
        with suppress(InstrumentError):
            self.drive.run(speed_rpm)

    @rule(is_cut=st.booleans())
    def stop(self, is_cut):
        if is_cut:
            self.drive.cut()
        with suppress(InstrumentError):
            self.finish()

    def finish(self):
        self.drive.stop()
        self.plant.sleep(1)
        assert self.motor.speed_rpm() == 0


class ModbusTcp(ModbusRtu):
    line = Line(framing="tcp")


@pytest.mark.parametrize("machine", [Obp, Grbl, Cobolt, ModbusRtu, ModbusTcp])
def test_driver_against_emulator(machine):
    machine.TestCase.settings = settings(max_examples=30, stateful_step_count=20)
    machine.TestCase().runTest()
