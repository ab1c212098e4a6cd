"""Joining one station's twin, operator and devices."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from hil.bench.devices import Device
from hil.bench.fit import Fit
from hil.bench.ports import HaltableLink
from hil.bench.rig import Rig
from hil.bench.timebases import RealTime, Timebase
from hil.bench.wiring import Wanted
from hil.operator.desk import Desk
from hil.operator.served import ServedOperator
from hil.station import Twin
from instruments.interfaces import Operator
from instruments.link import SerialLink
from instruments.manual import Prompt
from scenarios.procedure import Record, record_recovery


def unrecorded(topic: str, data: object) -> None:
    """A Record."""


@dataclass(frozen=True)
class SetUp:
    desk: Desk
    devices: Mapping[str, Device]
    twin: Twin | None


def set_up(
    fit: Fit, rig: Rig, timebase: Timebase, prompt: Prompt, record: Record, truth: Record, cleanup: ExitStack
) -> SetUp:
    """The truth is the twin's only if every sensor is virtual. Otherwise the timeline declares it."""
    plan, section, twin = fit.plan, fit.section, None
    if fit.has_twin:
        with timebase.in_twin():
            twin = plan.station.twin(timebase.plant, plan, truth if fit.truth == "twin" else unrecorded)
    script = plan.station.script(plan, unrecorded if fit.truth == "twin" else truth)
    desk = Desk(fit, script, twin, prompt, timebase, record)
    if section.operator and isinstance(timebase, RealTime):
        link = HaltableLink(timebase, partial(SerialLink, section.operator))
        desk.served = ServedOperator(cleanup.enter_context(closing(link)))

    def by_hand(role: str) -> object:
        build = plan.station.roles[role].by_hand
        return build and build(desk.prompt, plan.settings)

    operator: Operator = desk
    recovered = partial(record_recovery, record)
    devices = rig.add(Wanted(section, plan.prefix, fit.roles, fit.controlled, operator, twin, by_hand, recovered))
    desk.inject = lambda role, fault: rig.inject(devices[role], fault)
    return SetUp(desk, devices, twin)
