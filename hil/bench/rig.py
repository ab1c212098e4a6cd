"""Opening a bench's devices, and leaving them safe."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain

from hil.bench.devices import Device
from hil.bench.file import Bench
from hil.bench.left_on import Mark, marks, warn_of_marks
from hil.bench.safe_stop import Problems, safe_stop
from hil.bench.timebases import RealTime, Timebase, Waits
from hil.bench.wiring import Wanted, Wiring
from instruments.errors import InstrumentError

WATCHDOG_FED_EVERY_S = 1.0

log = logging.getLogger("polytwin")


class Rig:
    def __init__(self, bench: Bench, timebase: Timebase, cleanup: ExitStack) -> None:
        self._bench = bench
        self._timebase = timebase
        self._wiring = Wiring(timebase, cleanup)
        self._in_use: list[list[Device]] = []
        self._controllable: list[list[Device]] = []
        self._is_live = self.is_stopping = False
        self._stopping = threading.Lock()
        self._unreported: Problems = {}

    def add(self, wanted: Wanted) -> dict[str, Device]:
        """By role. Nothing is opened yet."""
        section, devices = wanted.section, self._wiring.devices_for(wanted)
        in_use = {role: devices[role] for role in section.fills if role in wanted.roles}
        self._in_use.append([*in_use.values(), *(each.mirror for each in in_use.values() if each.mirror)])
        bound = (replace(devices[role], is_controlled=section.may_control(role)) for role in section.bindings)
        self._controllable.append(list(filter(_is_marked, bound)))
        return in_use

    @property
    def real_devices(self) -> list[Device]:
        return [each for each in chain(*self._in_use) if each.binding and self._bench.is_real_time]

    def inject(self, device: Device, fault: str) -> None:
        self._wiring.inject(device, fault)

    def open(self) -> list[str]:
        """Returns the roles that an earlier run had left on. Raises one InstrumentError for all the devices that are
        in use elsewhere, unsafe or not fit for a run."""
        recovered = []
        if self._bench.is_real_time:
            _raise_all(_failure(partial(self._wiring.lock, device)) for device in self.real_devices)
            recovered = self._recover()
            _raise_all(problem for _, problem in self.identify().values())
        for device in chain(*self._in_use):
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
        return [device for device in chain(*self._controllable) if any(map(self._mark(device).is_of, found))]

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
        for device in chain(*self._in_use):
            if self._bench.is_real_time and device.is_manual and device.kind.name == "lamp":
                log.warning("Switch the %s off by hand.", device.role)
        mirrors = {each.mirror for each in chain(*self._in_use)}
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
        warn_of_marks(self._wiring.locked)
        return [device.role for device in marked]

    def _mark(self, device: Device) -> Mark:
        assert device.binding
        return Mark.of(device.role, device.kind.name, device.binding, self._bench.path)


def unconfirmed(problems: Problems) -> list[str]:
    return [f"{device.role} is not confirmed safe: {problem}" for device, problem in problems.items() if problem]


def named(device: Device, problem: str) -> str:
    return problem if problem.startswith(device.role) else f"{device.role}: {problem}"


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
