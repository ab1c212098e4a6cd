"""The device that fills each role: a driver on its port, a part of the twin or a person."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from hil.bench import locks
from hil.bench.devices import Device
from hil.bench.drivers import find_driver
from hil.bench.ports import RealPorts, WirePorts
from hil.bench.safe_stop import TURN_S
from hil.bench.section import Section
from hil.bench.timebases import RealTime, Timebase
from hil.station import Twin
from instruments.binding import Opener
from instruments.errors import Recovered, unheard
from instruments.interfaces import Operator


@dataclass(frozen=True)
class Wanted:
    """What one station needs of its part of the bench."""

    section: Section
    prefix: str
    roles: Collection[str]
    controlled: Collection[str]
    operator: Operator
    twin: Twin | None = None
    by_hand: Callable[[str], Any] | None = None
    recovered: Recovered = unheard


class Wiring:
    """Shared by a bench's stations, as their lines and locks may be. A device is opened when it is first used."""

    def __init__(self, timebase: Timebase, cleanup: ExitStack) -> None:
        self.locked: set[str] = set()
        """The identities of the addresses that this run holds."""
        self._timebase = timebase
        self._cleanup = cleanup
        self._shared: dict[str, Any] = {}
        self._turns = defaultdict[str, Any](threading.RLock)
        self._wires: dict[Device, Callable[[str], None]] = {}

    def devices_for(self, wanted: Wanted) -> dict[str, Device]:
        """By role: those that are wanted, and every other that has a driver."""
        devices, is_real_time = self._bound(wanted), isinstance(self._timebase, RealTime)
        for role in wanted.roles:
            if role not in devices:
                build = _manual if wanted.section.fills[role] == "manual" else self._virtual
                devices[role] = build(wanted, role)
        for role in wanted.controlled if wanted.twin else ():
            device = devices[role]
            if device.kind.writes and (device.is_manual or (device.binding and is_real_time)):
                device.mirror = self._virtual(wanted, role)
        return devices

    def lock(self, device: Device) -> None:
        assert device.binding
        if (name := locks.identity(device.binding.address)) not in self.locked:
            self._cleanup.enter_context(locks.held(device.binding.address))
            self.locked.add(name)

    def inject(self, device: Device, fault: str) -> None:
        self._wires[device](fault)

    def _virtual(self, wanted: Wanted, role: str) -> Device:
        kind, twin = wanted.section.station.roles[role].kind, wanted.twin
        open_part = cache(lambda: twin and twin.instrument(role))
        return Device(wanted.prefix + role, kind, open_part, self._timebase.in_twin, role in wanted.controlled)

    def _bound(self, wanted: Wanted) -> dict[str, Device]:
        if not wanted.section.bindings:
            return {}
        section, ports = self._ports(wanted)

        @cache
        def open_role(role: str) -> Any:
            if (host := section.host_of(role)) != role:
                return open_role(host)
            device, binding = devices[role], section.bindings[role]
            if isinstance(ports, RealPorts):
                self.lock(device)
            opener = find_driver(binding.driver).kinds[device.kind.name]
            assert isinstance(opener, Opener)
            instrument = opener.open(binding, ports, device.role)
            if hasattr(instrument, "disconnect"):
                self._cleanup.callback(_disconnect, instrument, device.lock or threading.RLock())
            return instrument

        def device_for(role: str) -> Device:
            binding, kind = section.bindings[role], section.station.roles[role].kind
            lock = self._turns[binding.address] if isinstance(ports, RealPorts) else None
            turn, is_controlled = lock or nullcontext(), section.may_control(role) and role in wanted.controlled
            device = Device(
                wanted.prefix + role, kind, partial(open_role, role), lambda: turn, is_controlled, binding, lock=lock
            )
            if isinstance(ports, WirePorts):
                self._wires[device] = partial(ports.inject, binding.address)
            return device

        devices = {role: device_for(role) for role in section.bindings}
        return devices

    def _ports(self, wanted: Wanted) -> tuple[Section, RealPorts | WirePorts]:
        """With the section as these ports serve it."""
        timebase = self._timebase
        if isinstance(timebase, RealTime):
            return wanted.section, RealPorts(timebase, wanted.operator, wanted.recovered, self._cleanup, self._shared)
        from hil.bench.emulation import as_emulated, far_ends

        assert wanted.twin
        section = as_emulated(wanted.section, wanted.twin, has_usb=True)
        ports = WirePorts(timebase.plant, wanted.operator, wanted.recovered, self._cleanup, {})
        ports.far_ends = far_ends(timebase.plant, section, wanted.twin)
        return section, ports


def _manual(wanted: Wanted, role: str) -> Device:
    assert wanted.by_hand
    kind, stand_in = wanted.section.station.roles[role].kind, cache(partial(wanted.by_hand, role))
    return Device(wanted.prefix + role, kind, stand_in, nullcontext, True, is_manual=True)


def _disconnect(instrument: Any, lock: Any) -> None:
    """Not under a call that has yet to return, which could crash the process before its reports are written."""
    if lock.acquire(timeout=TURN_S):
        try:
            instrument.disconnect()
        finally:
            lock.release()
