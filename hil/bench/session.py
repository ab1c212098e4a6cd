"""A station's instruments for the user's own code, with a run's guards and safe stop."""

import math
import select
import signal
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hil.bench.devices import Guarded
from hil.bench.file import find_bench
from hil.bench.fit import Fit
from hil.bench.rig import Rig, unconfirmed
from hil.bench.setup import SetUp, set_up, unrecorded
from hil.bench.timebases import GLANCE_S, RealTime, Simulated, Timebase
from hil.interruption import ENDING, SUSPENDING, Aborted, Interruption
from hil.operator.person import Terminal, has_terminal
from hil.station import Method, Plan, find_station
from instruments.errors import InputError, InstrumentError, InvalidValue
from instruments.manual import Prompt
from instruments.streams import Streams
from scenarios.format import BenchStep
from twin.plant import SteppedPlant


class Unavailable(InputError):
    """The bench has no such station or role, cannot do a step, or needs a person who is not there."""


class OpenRig:
    """Each role is an attribute and an item."""

    def __init__(self, fit: Fit, rig: Rig, parts: SetUp, timebase: Timebase) -> None:
        self.clock = timebase.clock
        self.devices = parts.devices
        self._fit, self._rig, self._desk = fit, rig, parts.desk
        self._instruments = {role: Guarded(device, timebase.check) for role, device in parts.devices.items()}

    def __getitem__(self, role: str) -> Any:
        if role not in self._instruments:
            raise Unavailable(f"this bench has no '{role}'; it has {', '.join(self._instruments)}")
        return self._instruments[role]

    def __getattr__(self, role: str) -> Any:
        if role.startswith("_") or role not in self._fit.section.fills:
            raise AttributeError(f"this station has no role '{role}'")
        return self[role]

    def perform(self, **step: Any) -> None:
        """One step, as a timeline would give it, but with names spelt exactly."""
        schema = BenchStep if "wire_fault" in step else self._fit.plan.station.step
        try:
            valid = schema.model_validate(step | {"at_s": 0})
        except ValidationError as error:
            raise InputError(f"step {step}: {error.errors()[0]['msg']}") from error
        if why := self._fit.why_skipped(valid):
            raise Unavailable(f"step {step}: {why}")
        self._desk.perform(valid)

    def make_safe(self) -> None:
        """Ends the use of the rig. Raises InstrumentError if a device is not confirmed safe."""
        if unsafe := unconfirmed(self._rig.make_safe()):
            raise InstrumentError("; ".join(unsafe))


@contextmanager
def open_rig(
    station: str,
    *,
    bench: str | Path = "twin",
    seed: int = 0,
    world: Mapping[str, Any] | None = None,
    operator: Prompt | None = None,
    interruption: Interruption | None = None,
) -> Iterator[OpenRig]:
    """A signal makes the rig safe at once, whatever the block is doing, and then raises KeyboardInterrupt in it."""
    fit, interruption = _fit(station, bench, seed, world), interruption or Interruption()
    timebase: Timebase = RealTime() if fit.bench.is_real_time else Simulated(SteppedPlant())
    with interruption.caught(fit.bench.is_real_time), ExitStack() as cleanup:
        cleanup.callback(timebase.close)
        rig = Rig(fit.bench, timebase, cleanup)
        parts = set_up(fit, rig, timebase, operator or _terminal(timebase, cleanup), unrecorded, unrecorded, cleanup)
        opened = OpenRig(fit, rig, parts, timebase)

        def interrupt(reason: Aborted) -> None:
            if isinstance(timebase, RealTime):
                timebase.cancel(reason)
            if not rig.is_stopping:
                raise reason

        try:
            with interruption.passed_to(interrupt, is_once=True):
                rig.open()
                rig.go_live()
                if isinstance(timebase, RealTime):
                    cleanup.enter_context(_watched(rig, timebase))
                yield opened
        finally:
            opened.make_safe()
        interruption.check()


@contextmanager
def _watched(rig: Rig, timebase: RealTime) -> Iterator[None]:
    """Python runs a signal's handler only between the main thread's bytecodes, and that thread may be deep in a
    computation. So another thread learns of the signal from the interpreter's wake-up socket."""
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    is_main = threading.current_thread() is threading.main_thread()
    previous = signal.set_wakeup_fd(theirs.fileno()) if is_main else -1
    ending = {getattr(signal, name, None) for name in (*ENDING, SUSPENDING)}

    def watch() -> None:
        while not (rig.is_stopping or timebase.failure):
            if select.select([ours], [], [], GLANCE_S)[0] and ending & {*ours.recv(64)}:
                break
        rig.stop_unasked()

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    with ours, theirs:
        try:
            yield
        finally:
            watcher.join()
            if is_main:
                signal.set_wakeup_fd(previous)


def _fit(name: str, choice: str | Path, seed: int, world: Mapping[str, Any] | None) -> Fit:
    bench = find_bench(choice)
    try:
        station = find_station(name)
        if not (section := bench.section_for("", station)):
            raise Unavailable(f"{choice} has no station '{station.name}', or has two")
        sections = station.world.model_validate(world), section.without_absent(station.settings()), station.teach()
    except InvalidValue as error:
        raise InputError(str(error)) from error
    except ValidationError as error:
        raise InputError(
            "world.{}: {}".format(".".join(map(str, error.errors()[0]["loc"])), error.errors()[0]["msg"])
        ) from error
    plan = Plan(station, "", Streams(seed, f"{station.name}."), math.inf, Method("default"), *sections)
    return Fit(plan, bench, section, uses_all=True)


def _terminal(timebase: Timebase, cleanup: ExitStack) -> Prompt:
    def prompt(text: str) -> None:
        if not has_terminal():
            raise Unavailable(f"a person is needed, but there is no terminal (with pytest, give -s): {text}")
        with (terminal := Terminal(timebase.check, lambda line: "Press Enter once it is done.")).listening():
            terminal.prompt(text)

    return prompt
