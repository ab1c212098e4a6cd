"""Checking and completing a plan of the conveyor station, and what it will ask of a bench."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hil.station import Demand, Plan
from instruments.errors import InvalidValue
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.conveyor.setup import ConveyorStep


def resolve(plan: Plan) -> Plan:
    if not any(step.feed for step in plan.timeline):
        raise InvalidValue("nothing is fed; add a step such as {at_s: 0, feed: 100}", "timeline")
    last = [ConveyorStep(at_s=plan.duration_s, feed=0)] if math.isfinite(plan.duration_s) else []
    return replace(plan, timeline=[*plan.timeline, *last])


def demands(plan: Plan) -> Iterator[Demand]:
    settings: ConveyorSettings = plan.settings
    fastest_m_s = max(settings.speed_m_s, *(step.speed_m_s or 0 for step in plan.timeline))
    yield Demand("belt", "max_speed_rpm", settings.layout.drum_rpm(fastest_m_s), f"speed of {fastest_m_s:g} m/s")
    yield Demand("ejector", "max_pulse_s", settings.pulse_ms / 1000, "settings.pulse_ms")
