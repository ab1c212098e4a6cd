"""A bench on its own, with no scenario: identifying its devices, and making them safe."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hil.bench.devices import Device
from hil.bench.drivers import find_driver
from hil.bench.file import Bench, find_bench
from hil.bench.locks import IN_USE
from hil.bench.rig import Rig, named
from hil.bench.session import open_rig
from hil.bench.timebases import RealTime
from hil.bench.wiring import Wanted
from hil.interruption import Interruption
from hil.station import station_names
from instruments.camera.newest import without_secrets
from instruments.errors import InstrumentError
from instruments.interfaces import Note


@dataclass(frozen=True)
class Finding:
    role: str
    device: str
    """Its driver and address, or `virtual`, `manual` or `absent`."""
    state: str
    problem: str = ""
    remedy: str = ""


class _Nobody:
    def ask(self, request: Note) -> None:
        raise InstrumentError(f"a person must do this: {request.text}")

    def announcements(self) -> list[Note]:
        return []


def doctor(bench: str | Path) -> list[Finding]:
    """Only reads. There is a finding for every role."""
    if not (found := find_bench(bench)).is_real_time:
        return _of_emulated(bench, found)
    with _whole(found, is_controlled=False) as (rig, findings):
        left_on = {device.role for device in rig.left_on()}
        for device, (state, problem) in rig.identify().items():
            assert device.binding
            remedy = "" if IN_USE in problem else find_driver(device.binding.driver).remedy
            if not problem and device.role in left_on:
                problem, remedy = "an earlier run did not end safely", f"hil safe --bench {bench}"
            how = "controlled" if device.binding.control else "observed"
            state = f"{state}; {how}" if state and device.kind.is_hazard else state
            findings[device.role] = Finding(device.role, _described(device), state, problem, problem and remedy)
    return list(findings.values())


def safe(bench: str | Path) -> list[Finding]:
    """Stops every device that the bench controls, and writes to no other. Signals do not interrupt it."""
    if not (found := find_bench(bench)).is_real_time:
        return [Finding("all", found.base, "nothing to do: the twin lives only as long as its run")]
    with Interruption().caught(has_devices=True), _whole(found, is_controlled=True) as (rig, findings):
        problems = rig.make_safe(is_forced=True)
        for device in rig.real_devices:
            state = "safe" if device in problems else "observed, so left alone" if device.kind.stop else "only reads"
            if device.kind.is_sensor and device.kind.stop:
                state = "cannot be switched from here; check it by hand"
            problem = problems.get(device) and f"not confirmed safe: {named(device, problems[device])}"
            remedy = "" if not problem or IN_USE in problem else "switch it off by hand"
            findings[device.role] = Finding(
                device.role, _described(device), "" if problem else state, problem or "", remedy
            )
    return list(findings.values())


@contextmanager
def _whole(bench: Bench, is_controlled: bool) -> Iterator[tuple[Rig, dict[str, Finding]]]:
    with ExitStack() as cleanup:
        cleanup.callback((timebase := RealTime()).close)
        rig, findings = Rig(bench, timebase, cleanup), {}
        for name, section in bench.sections.items():
            prefix, roles = f"{name}." * bool(name), list(section.bindings)
            rig.add(Wanted(section, prefix, roles, roles if is_controlled else [], _Nobody()))
            for role, fill in section.fills.items():
                state = "switch it off by hand" if is_controlled and (fill, role) == ("manual", "lamp") else ""
                findings[prefix + role] = Finding(prefix + role, str(fill), state)
        yield rig, findings


def _of_emulated(choice: str | Path, bench: Bench) -> list[Finding]:
    findings = []
    for station in [section.station.name for section in bench.sections.values()] or station_names():
        with open_rig(station, bench=choice) as rig:
            for role, device in rig.devices.items():
                try:
                    state, problem = device.kind.identify(rig[role]), ""
                except InstrumentError as error:
                    state, problem = "", str(error)
                remedy = find_driver(device.binding.driver).remedy if problem and device.binding else ""
                described = f"{device.binding.driver}, emulated" if device.binding else "virtual"
                findings.append(Finding(f"{station}.{role}", described, state, problem, remedy))
    return findings


def _described(device: Device) -> str:
    assert device.binding
    return f"{device.binding.driver} at {without_secrets(device.binding.address)}"
