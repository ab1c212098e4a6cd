"""Making a rig safe. First each hazard is sent its stop, in order and with hardly a wait; then each is confirmed.
So a device that is silent costs the others only a moment."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from threading import Thread

from hil.bench.devices import Device
from hil.bench.timebases import RealTime, Timebase

TURN_S = 0.2
"""For a call that is under way to unwind. After that the stop is sent regardless."""
CUT_S = 0.45
"""The longest that one hazard keeps the next waiting."""
CONFIRM_S = 40.0
"""Longer than a drive takes to ramp down."""

Problems = dict[Device, str]
"""For each device, why it is not confirmed safe, or an empty string."""


def safe_stop(stations: Sequence[Sequence[Device]], timebase: Timebase) -> Problems:
    """Takes each station's devices in the order of their stop. One that is only observed gets nothing."""
    stations = [[each for each in devices if each.is_controlled and each.kind.stop] for devices in stations]
    problems = {device: f"its stop did not end within {CONFIRM_S:g} s" for devices in stations for device in devices}
    if isinstance(timebase, RealTime):
        _await([timebase.exempt(partial(_in_real_time, each, timebase, problems)) for each in stations], CONFIRM_S)
    else:
        timebase.run([partial(_in_lockstep, devices, problems) for devices in stations])
    return dict(problems)


def _in_lockstep(devices: Sequence[Device], problems: Problems) -> None:
    for device in devices:
        with suppress(Exception):
            getattr(device.open(), "cut", lambda: None)()
    _confirm(devices, problems)


def _in_real_time(devices: Sequence[Device], timebase: RealTime, problems: Problems) -> None:
    cutting, by_line = [], defaultdict[object, list[Device]](list)
    for device in devices:
        by_line[device.lock or device].append(device)
        if device.kind.is_hazard and device.binding:
            cutting.append(timebase.exempt(partial(_cut, device)))
            cutting[-1].join(CUT_S)
    _await(cutting, CUT_S)
    _await([timebase.exempt(partial(_confirm, line, problems)) for line in by_line.values()], CONFIRM_S)


def _cut(device: Device) -> None:
    has_turn = device.lock.acquire(timeout=TURN_S)
    try:
        with suppress(Exception):  # the confirmation will name it
            if hasattr(instrument := device.open(), "cut"):
                instrument.cut()
            elif device.kind.stop:
                device.kind.stop(instrument)
    finally:
        if has_turn:
            device.lock.release()


def _confirm(devices: Sequence[Device], problems: Problems) -> None:
    for device in devices:
        assert device.kind.stop
        try:
            with device.turn():
                device.kind.stop(instrument := device.open())
                problems[device] = ""
                with suppress(Exception):  # a watchdog that stays armed is the safe way to fail
                    getattr(instrument, "release_watchdog", lambda: None)()
        except Exception as error:  # whatever a user's driver raises, the next device must get its stop
            problems[device] = str(error) or repr(error)


def _await(threads: Sequence[Thread], longest_s: float) -> None:
    deadline_s = time.monotonic() + longest_s
    for thread in threads:
        thread.join(max(deadline_s - time.monotonic(), 0))
