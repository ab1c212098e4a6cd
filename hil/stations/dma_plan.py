"""Checking and completing a plan of the DMA station, and what it will ask of a bench."""

from collections.abc import Iterator
from dataclasses import replace

from hil.station import Demand, Plan
from instruments.errors import InvalidValue
from scenarios.dma.setup import Offered, taught_lots
from scenarios.dma.timeline import expanded
from twin.dma.stock import grades
from twin.dma.world import DmaWorld

MOLTEN_FOR_K, SOLID_FOR_K = 25, 50


def offered_in(world: DmaWorld) -> dict[str, Offered]:
    return {name: Offered(grade.group, grade.polymer.water_pct > 0) for name, grade in grades(world).items()}


def resolve(plan: Plan) -> Plan:
    offered, ramp = offered_in(plan.world), plan.settings.ramp
    if plan.model:
        if (taught_ramp := plan.model.manifest["ramp"]) != ramp.model_dump():
            raise InvalidValue(f"the model was taught with the ramp {taught_ramp}; set settings.ramp to that", "model")
        if missing := set(plan.model.manifest["classes"]) - set(offered):
            raise InvalidValue(f"the model was taught {min(missing)}; define it under world.grades", "model")
        taught = plan.model.manifest["classes"]
    else:
        taught = list(dict.fromkeys(lot.grade for lot in taught_lots(plan.teach, offered)))
    for name, grade in grades(plan.world).items():
        if name in taught and ramp.end_c < (least_c := grade.polymer.soft_c + MOLTEN_FOR_K):
            cause = f"the ramp must end in the melt, so for {name} settings.ramp.end_c must be {least_c:.0f} or more"
            raise InvalidValue(cause, "settings")
        if name in taught and ramp.start_c > (most_c := grade.polymer.soft_c - SOLID_FOR_K):
            cause = f"the ramp starts too hot: for {name}, settings.ramp.start_c must be {most_c:.0f} or less"
            raise InvalidValue(cause, "settings")
    if {"paper", "unknown"} & {*plan.score} and len({offered[name].group for name in taught}) < 2:
        raise InvalidValue("'paper' and 'unknown' need two or more taught groups", "score")
    return replace(plan, timeline=expanded(plan.timeline, taught, offered, plan.streams))


def demands(plan: Plan) -> Iterator[Demand]:
    yield Demand("tester", "max_temperature_c", plan.settings.ramp.end_c, "settings.ramp.end_c")
