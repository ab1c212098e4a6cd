"""The twin's parts behind the protocols that a bench names. They take its lines and units, but keep their own
registers, so a wrong map shows."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hil.bench.section import Section
from hil.station import Twin
from instruments.errors import InputError
from instruments.melt.layout import ZONES
from instruments.obp.binding import LampLine, ObpBinding, Sensor
from instruments.ocean_usb.binding import MODELS as USB_MODELS
from instruments.readings import SpectrometerInfo
from twin.devices.lamp import LampWorld, VirtualLamp
from twin.emulators.port import Emulator, Send
from twin.melt.detectors import NIRQUEST512, QE65_PRO
from twin.plant import Plant
from twin.wire import DEFAULT_BAUD, Transport

ON_USB = {"nirquest512": NIRQUEST512, "qe65-pro": QE65_PRO}
LONGEST_EXPOSURE_S = 10
"""That any procedure asks for."""


class OnLink(NamedTuple):
    transport: Transport
    emulate: Callable[[Send], Emulator]
    baud: int


class _Member(NamedTuple):
    kind: str
    binding: Any
    part: Any


def as_emulated(section: Section, twin: Twin, has_usb: bool) -> Section:
    """Each spectrometer with the twin's own sensor. One on USB moves to OBP if it cannot be emulated there."""
    fills = dict(section.fills)
    for role, binding in section.bindings.items():
        if section.station.roles[host := section.host_of(role)].kind.name != "spectrometer":
            continue
        info, is_on_usb = twin.parts[host].identify(), binding.driver == "ocean-usb"
        if is_on_usb and has_usb and _passes_for(info, binding.address):
            continue
        address = f"socket://{host}.wire:1" if is_on_usb else binding.address
        if role != host:
            fills[role] = LampLine(driver="obp", address=address)
            continue
        sensor = Sensor(
            pixel_count=len(info.wavelength_nm),
            full_scale_counts=info.full_scale_counts,
            min_integration_s=info.min_integration_s,
            max_integration_s=info.max_integration_s,
            averages_on_device=True,
        )
        kept = {} if is_on_usb else binding.model_dump(include={"baud", "checksum"})
        fills[role] = ObpBinding(driver="obp", address=address, sensor=sensor, **kept)
    return replace(section, fills=fills)


def _passes_for(info: SpectrometerInfo, model: str) -> bool:
    """The USB driver takes these from the model's name, and does not ask the device."""
    usual = ON_USB[model]
    return (
        len(info.wavelength_nm) == usual.pixel_count
        and info.full_scale_counts == usual.full_scale_counts
        and info.min_integration_s == usual.min_integration_s
        and info.max_integration_s >= LONGEST_EXPOSURE_S
    )


def far_ends(plant: Plant, section: Section, twin: Twin) -> dict[str, Any]:
    """By address: an OnLink, a pyusb backend, a virtual camera or a virtual tester."""
    members, roles = defaultdict[str, list[_Member]](list), section.station.roles
    for role, binding in section.bindings.items():
        members[binding.address].append(_Member(roles[role].kind.name, binding, twin.parts[role]))
    parts = {roles[role].kind.name: part for role, part in twin.parts.items()}
    return {address: _far_end(plant, group, parts) for address, group in members.items()}


def _far_end(plant: Plant, group: list[_Member], parts: Mapping[str, Any]) -> Any:
    _, binding, part = next(member for member in group if member.kind != "lamp")
    lamp_line = next((member.part.switch for member in group if member.kind == "lamp"), lambda on: None)
    match binding.driver:
        case "obp":
            from twin.emulators.obp import ObpEmulator

            return _on_link(binding, partial(ObpEmulator, plant, part, lamp_line=lamp_line))
        case "grbl":
            from twin.emulators.grbl import GrblEmulator, settings_for

            unused = VirtualLamp(plant, LampWorld(), np.random.default_rng(0))
            lamp = next((member.part for member in group if member.kind == "lamp"), unused)
            return _on_link(binding, partial(GrblEmulator, plant, part, lamp, settings_for(part)))
        case "cobolt":
            from twin.emulators.cobolt import CoboltEmulator

            return _on_link(binding, partial(CoboltEmulator, part))
        case "modbus":
            from twin.emulators.modbus import ModbusEmulator

            units = {unit: device for member in group for unit, device in _units(plant, member, parts).items()}
            return _on_link(binding, partial(ModbusEmulator, plant, binding, units))
        case "ocean-usb":
            try:
                from twin.emulators.ocean_usb import OceanUsbBackend
            except ModuleNotFoundError as error:
                raise InputError(f"the driver ocean-usb needs {error.name}: pip install 'polytwin[usb]'") from error
            return OceanUsbBackend(plant, part, USB_MODELS[binding.address], lamp_line)
    return part


def _on_link(binding: Any, emulate: Callable[[Send], Emulator]) -> OnLink:
    if binding.address.startswith("socket://") and getattr(binding, "framing", "tcp") == "tcp":
        return OnLink("tcp", emulate, DEFAULT_BAUD)
    return OnLink("tcp" if binding.address.startswith("socket://") else "pty", emulate, binding.baud)


def _units(plant: Plant, member: _Member, parts: Mapping[str, Any]) -> dict[int, Any]:
    from twin.emulators.delta import DeltaDrive
    from twin.emulators.eurotherm import Eurotherm

    kind, binding, part = member
    if kind == "heaters":
        zones = zip(ZONES, binding.zone_units, strict=True)
        return {unit: Eurotherm(part.zones[zone].reading, partial(part.set_temperature, zone)) for zone, unit in zones}
    if kind == "gauge":
        return {binding.unit: Eurotherm(part.pressure_bar)}
    if kind == "drive":
        return {binding.unit: DeltaDrive(plant, part, binding.rpm_per_hz)}

    from twin.emulators.waveshare import WaveshareModule

    return {binding.unit: WaveshareModule(parts["ejector"], parts["part sensor"].level)}
