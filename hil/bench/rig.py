"""Opening a bench's devices, and leaving them safe."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from hil.bench import locks
from hil.bench.devices import Device
from hil.bench.drivers import find_driver
from hil.bench.file import Bench, Section
from hil.bench.left_on import Mark, marks
from hil.bench.ports import RealPorts, WirePorts
from hil.bench.safe_stop import TURN_S, Problems, safe_stop
from hil.bench.timebases import RealTime, Timebase, Waits
from hil.station import Twin
from instruments.binding import Opener
from instruments.errors import InstrumentError, Recovered, unheard
from instruments.interfaces import Operator

WATCHDOG_FED_EVERY_S = 1.0

log = logging.getLogger("polytwin")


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


class Rig:
    def __init__(self, bench: Bench, timebase: Timebase, cleanup: ExitStack) -> None:
        self._bench = bench
        self._timebase = timebase
        self._cleanup = cleanup
        self._shared: dict[str, Any] = {}
        self._turns = defaultdict[str, Any](threading.RLock)
        self._locked: set[str] = set()
        self._in_use: list[list[Device]] = []
        self._controllable: list[list[Device]] = []
        self._wires: dict[Device, Callable[[str], None]] = {}
        self._is_live = self.is_stopping = False
        self._stopping = threading.Lock()
        self._unreported: Problems = {}

    def add(self, wanted: Wanted) -> dict[str, Device]:
        """By role. Nothing is opened yet."""
        section, timebase = wanted.section, self._timebase
        devices = self._bound(wanted)
        for role in (role for role in wanted.roles if role not in section.bindings):
            devices[role] = self._virtual(wanted, role)
            if section.fills[role] == "manual":
                assert wanted.by_hand
                kind, stand_in = section.station.roles[role].kind, cache(partial(wanted.by_hand, role))
                devices[role] = Device(wanted.prefix + role, kind, stand_in, nullcontext, True, is_manual=True)
        mirrors = []
        for role in wanted.controlled if wanted.twin else ():
            device = devices[role]
            if device.kind.writes and (device.is_manual or (device.binding and isinstance(timebase, RealTime))):
                device.mirror = self._virtual(wanted, role)
                mirrors.append(device.mirror)
        in_use = {role: devices[role] for role in section.fills if role in wanted.roles}
        self._in_use.append([*in_use.values(), *mirrors])
        return in_use

    @property
    def real_devices(self) -> list[Device]:
        return [each for devices in self._in_use for each in devices if each.binding and self._bench.is_real_time]

    def inject(self, device: Device, fault: str) -> None:
        self._wires[device](fault)

    def open(self) -> list[str]:
        """Returns the roles that an earlier run had left on. Raises one InstrumentError for all the devices that are
        in use elsewhere, unsafe or not fit for a run."""
        recovered = []
        if self._bench.is_real_time:
            _raise_all(_failure(partial(self._lock, device)) for device in self.real_devices)
            recovered = self._recover()
            _raise_all(problem for _, problem in self.identify().values())
        for device in (each for devices in self._in_use for each in devices):
            with device.turn():
                device.open()
        return recovered

    def go_live(self) -> None:
        """Before the first command."""
        for device in filter(_is_marked, self.real_devices):
            self._mark(device).write()
        self._is_live = True
        for device in filter(_is_marked, self.real_devices):
            if hasattr(device.open(), "feed_watchdog"):
                next(waits := _feeding(device))
                self._timebase.in_background(waits)

    def identify(self) -> dict[Device, tuple[str, str]]:
        """What each real device says it is, or else the problem. The lines are asked side by side."""
        assert isinstance(self._timebase, RealTime)
        found, lines = dict[Device, tuple[str, str]](), defaultdict[object, list[Device]](list)
        for device in self.real_devices:
            lines[device.lock].append(device)

        def ask(line: Sequence[Device]) -> None:
            for device in line:
                try:
                    with device.turn():
                        found[device] = device.kind.identify(device.open()), ""
                except InstrumentError as error:
                    found[device] = "", named(device, str(error))

        self._timebase.run([partial(ask, line) for line in lines.values()])
        return {device: found[device] for device in self.real_devices}

    def left_on(self) -> list[Device]:
        """Of the devices that this bench may control, whether or not the run will."""
        found = marks()
        devices = (each for devices in self._controllable for each in devices)
        return [device for device in devices if any(map(self._mark(device).is_of, found))]

    def make_safe(self, is_forced: bool = False) -> Problems:
        """Only if the run had gone live. Each problem is returned once."""
        self.is_stopping, self._is_live = True, self._is_live or is_forced
        self.stop_unasked()
        problems, self._unreported = self._unreported, {}
        return problems

    def stop_unasked(self) -> None:
        """From any thread. The next `make_safe` tells how it went."""
        self._timebase.halt()
        with self._stopping:
            if self._is_live:
                self._unreported, self._is_live = self._stop_all(), False

    def _stop_all(self) -> Problems:
        problems = self._stop([[each for each in devices if not each.is_manual] for devices in self._in_use])
        for device in (each for devices in self._in_use for each in devices if each.is_manual):
            if self._bench.is_real_time and device.kind.name == "lamp":
                log.warning("Switch the %s off by hand.", device.role)
        mirrors = {each.mirror for devices in self._in_use for each in devices}
        return {device: text for device, text in problems.items() if device not in mirrors}

    def _stop(self, stations: Sequence[Sequence[Device]]) -> Problems:
        problems = safe_stop(stations, self._timebase)
        for device, problem in problems.items():
            if self._bench.is_real_time and _is_marked(device) and not problem:
                self._mark(device).clear()
        return problems

    def _recover(self) -> list[str]:
        """After a run that was killed. A device that this bench only observes, or does not name, gets no write."""
        if marked := self.left_on():
            problems = self._stop([[each for each in devices if each in marked] for devices in self._controllable])
            _raise_all(f"an earlier run left the rig on, and {text}" for text in unconfirmed(problems))
            log.warning("An earlier run did not end safely. Made safe: %s.", ", ".join(each.role for each in marked))
        for mark in marks():
            if locks.identity(mark.addresses[0]) in self._locked or mark.is_abandoned():
                if mark.served and not Path(mark.bench).exists():  # its twin has gone
                    mark.clear()
                else:
                    advice = f"run 'hil safe --bench {mark.bench}', or check it by hand and delete {mark.path}"
                    log.warning("An earlier run may have left %s on, at %s; %s.", mark.role, mark.addresses[0], advice)
        return [device.role for device in marked]

    def _mark(self, device: Device) -> Mark:
        assert device.binding
        return Mark.of(device.role, device.kind.name, device.binding, self._bench.path)

    def _lock(self, device: Device) -> None:
        assert device.binding
        if (name := locks.identity(device.binding.address)) not in self._locked:
            self._cleanup.enter_context(locks.held(device.binding.address))
            self._locked.add(name)

    def _virtual(self, wanted: Wanted, role: str) -> Device:
        kind, twin = wanted.section.station.roles[role].kind, wanted.twin
        open_part = cache(lambda: twin and twin.instrument(role))
        return Device(wanted.prefix + role, kind, open_part, self._timebase.in_twin, role in wanted.controlled)

    def _bound(self, wanted: Wanted) -> dict[str, Device]:
        section, timebase, devices = wanted.section, self._timebase, dict[str, Device]()
        ports: RealPorts | WirePorts
        if isinstance(timebase, RealTime):
            ports = RealPorts(timebase, wanted.operator, wanted.recovered, self._cleanup, self._shared)
        elif section.bindings:
            from hil.bench.emulation import as_emulated, far_ends

            assert wanted.twin
            section = as_emulated(section, wanted.twin, has_usb=True)
            ports = wires = WirePorts(timebase.plant, wanted.operator, wanted.recovered, self._cleanup, {})
            wires.far_ends = far_ends(timebase.plant, section, wanted.twin)

        @cache
        def open_role(role: str) -> Any:
            if (host := section.host_of(role)) != role:
                return open_role(host)
            binding, how = section.bindings[role], find_driver(section.bindings[role].driver).kinds
            if isinstance(timebase, RealTime):
                self._lock(devices[role])
            opener = how[devices[role].kind.name]
            assert isinstance(opener, Opener)
            instrument = opener.open(binding, ports, wanted.prefix + role)
            if hasattr(instrument, "disconnect"):
                self._cleanup.callback(_disconnect, instrument, devices[role].lock or threading.RLock())
            return instrument

        controllable: list[Device] = []
        for role, binding in section.bindings.items():
            lock = self._turns[binding.address] if isinstance(timebase, RealTime) else None
            turn = partial(_itself, lock or nullcontext())
            parts = wanted.prefix + role, section.station.roles[role].kind, partial(open_role, role), turn
            may_control = section.may_control(role)
            devices[role] = Device(*parts, may_control and role in wanted.controlled, binding, lock=lock)
            controllable += filter(_is_marked, [Device(*parts, may_control, binding, lock=lock)])
            if isinstance(ports, WirePorts):
                self._wires[devices[role]] = partial(ports.inject, binding.address)
        self._controllable.append(controllable)
        return devices


def unconfirmed(problems: Problems) -> list[str]:
    return [f"{device.role} is not confirmed safe: {problem}" for device, problem in problems.items() if problem]


def named(device: Device, problem: str) -> str:
    return problem if problem.startswith(device.role) else f"{device.role}: {problem}"


def _disconnect(instrument: Any, lock: Any) -> None:
    """Not under a call that has yet to return, which could crash the process before its reports are written."""
    if lock.acquire(timeout=TURN_S):
        try:
            instrument.disconnect()
        finally:
            lock.release()


def _itself(value: Any) -> Any:
    return value


def _is_marked(device: Device) -> bool:
    return bool(device.binding and device.is_controlled and device.kind.stop and not device.kind.is_sensor)


def _feeding(device: Device) -> Waits:
    while True:
        with device.turn():
            device.open().feed_watchdog()
        yield WATCHDOG_FED_EVERY_S


def _failure(attempt: Callable[[], None]) -> str:
    try:
        attempt()
    except InstrumentError as error:
        return str(error)
    return ""


def _raise_all(problems: Iterable[str]) -> None:
    if found := list(dict.fromkeys(filter(None, problems))):
        raise InstrumentError("; ".join(found))
