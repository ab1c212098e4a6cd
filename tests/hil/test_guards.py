"""The safe stop and the guard, on devices that only note what they are sent."""

import math
import threading
from contextlib import nullcontext
from unittest.mock import Mock

import pytest

from hil.bench.devices import Device, Guarded
from hil.bench.safe_stop import safe_stop
from hil.bench.timebases import Halted, RealTime, Simulated
from instruments.binding import Binding
from instruments.dma.ramp import Ramp
from instruments.errors import InputError
from instruments.kinds import DRIVE, EJECTOR, HEATERS, KINDS, LAMP, LASER, STAGE, TESTER
from twin.plant import Plant

COMMANDS = [
    (LASER, "max_power_w", lambda laser, value: laser.switch_on(value)),
    (DRIVE, "max_speed_rpm", lambda drive, value: drive.run(speed_rpm=value)),
    (HEATERS, "max_temperature_c", lambda heaters, value: heaters.set_temperatures([1, 1, 1, value])),
    (EJECTOR, "max_pulse_s", lambda ejector, value: ejector.open(value)),
    (STAGE, "max_travel_mm", lambda stage, value: stage.move_to(value, 1, 1)),
    (STAGE, "max_travel_mm", lambda stage, value: stage.move_to(1, value, 1)),
    (STAGE, "max_speed_mm_s", lambda stage, value: stage.move_to(1, 1, value)),
    (TESTER, "max_temperature_c", lambda tester, value: tester.start(Ramp.model_construct(end_c=value))),
]


def device_of(kind, instrument, is_controlled=True, **limits):
    binding, lock = Binding(driver="own", address="here", limits=limits), threading.RLock()
    return Device(kind.name, kind, lambda: instrument, lambda: lock, is_controlled, binding, lock=lock)


@pytest.fixture(params=["in real time", "in lockstep"])
def timebase(request):
    return RealTime() if request.param == "in real time" else Simulated(Plant())


@pytest.fixture
def melt():
    """Notes every call to its laser, drive, heaters and lamp, which are on one line."""
    heard, lock = Mock(["laser", "drive", "heaters", "lamp"]), threading.RLock()
    heard.lamp = Mock(["switch"])
    devices = [device_of(kind, getattr(heard, kind.name)) for kind in (LASER, DRIVE, HEATERS, LAMP)]
    for device in devices:
        device.lock, device.turn = lock, lambda: lock
    return heard, devices


def test_every_limit_has_its_case():
    limits = {(kind, name) for kind in KINDS.values() for name, limit in kind.limits.items() if limit}
    assert limits == {(kind, name) for kind, name, _ in COMMANDS}


@pytest.mark.parametrize(("kind", "limit", "command"), COMMANDS)
def test_a_command_is_sent_up_to_its_limit_and_no_further(kind, limit, command):
    instrument = Mock()
    guarded = Guarded(device_of(kind, instrument, **{limit: 100}), nullcontext)
    for value in (100.01, -1, math.nan):
        with pytest.raises(InputError, match=f"outside the bench's {limit} of 100"):
            command(guarded, value)
    assert not instrument.mock_calls
    command(guarded, 100)
    assert len(instrument.mock_calls) == 1


def test_a_driver_that_has_no_link_is_cut_off_by_a_halt_too():
    laser, timebase = Mock(), RealTime()
    guarded = Guarded(device_of(LASER, laser), timebase.check)
    timebase.halt()
    with pytest.raises(Halted):
        guarded.switch_on(0.1)
    assert not laser.mock_calls


def test_each_hazard_is_cut_before_any_is_confirmed_and_the_lamp_comes_last(melt, timebase):
    heard, devices = melt
    assert safe_stop([devices], timebase) == dict.fromkeys(devices, "")
    assert [name for name, _, _ in heard.mock_calls] == [
        *("laser.cut", "drive.cut", "heaters.cut"),
        *("laser.switch_off", "laser.release_watchdog"),
        *("drive.stop", "drive.release_watchdog"),
        *("heaters.switch_off", "heaters.release_watchdog"),
        "lamp.switch",
    ]
    heard.lamp.switch.assert_called_once_with(False)


def test_a_driver_with_a_bug_is_named_keeps_its_watchdog_and_spares_the_next(melt, timebase):
    heard, devices = melt
    heard.drive.cut.side_effect = heard.drive.stop.side_effect = ZeroDivisionError
    assert list(safe_stop([devices], timebase).values()) == ["", "ZeroDivisionError()", "", ""]
    assert (heard.drive.release_watchdog.called, heard.heaters.switch_off.called) == (False, True)


def test_a_call_that_never_returns_holds_back_no_cut_and_nothing_counts_as_confirmed(melt, monkeypatch):
    monkeypatch.setattr("hil.bench.safe_stop.CONFIRM_S", 0.1)
    (heard, devices), is_cut = melt, threading.Event()
    heard.heaters.cut.side_effect = is_cut.set
    with devices[0].lock:
        problems = safe_stop([devices], RealTime())
        assert is_cut.wait(30)
    assert problems == dict.fromkeys(devices, "its stop did not end within 0.1 s")
