"""The conveyor station."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from hil.station import Demand, Plan, Procedures, Role, Scorer, Station, lazily, score_in
from hil.stations.conveyor_script import ConveyorScript
from instruments import kinds
from instruments.errors import InvalidValue
from scenarios.conveyor import metrics
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.conveyor.setup import ConveyorStep, Teach
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded
from twin.conveyor.world import ConveyorWorld


def _resolve(plan: Plan) -> Plan:
    if not any(step.feed for step in plan.timeline):
        raise InvalidValue("nothing is fed; add a step such as {at_s: 0, feed: 100}", "timeline")
    last = [ConveyorStep(at_s=plan.duration_s, feed=0)] if math.isfinite(plan.duration_s) else []
    return replace(plan, timeline=[*plan.timeline, *last])


def _procedures(around: Surroundings, plan: Plan) -> Procedures:
    from scenarios.conveyor.model import choose
    from scenarios.conveyor.procedures.station import ConveyorProcedures

    teach = plan.teach or Teach()
    choice = choose(plan.method.name, plan.method.factory, plan.settings.backbone, plan.streams.integer("method"))
    return ConveyorProcedures(around, plan.settings, choice, (teach.pet_items, teach.other_items))


def _paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    from scenarios.conveyor.model import choose
    from scenarios.conveyor.scorers.paper_experiment import run_experiment

    seed, method = plan.streams.integer("method"), plan.method
    others = {"default": choose("default", None, plan.settings.backbone, seed).classifier}
    others |= {"own": choose(method.name, method.factory, None, seed).classifier} if method.factory else {}
    run_experiment(others, seed, recorded, record, progress)


def _replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    from scenarios.conveyor.model import choose
    from scenarios.conveyor.replay import ConveyorReplayer

    choice = choose(plan.method.name, plan.method.factory, plan.settings.backbone, plan.streams.integer("method"))
    return ConveyorReplayer(model, choice, plan.settings, record)


def _demands(plan: Plan) -> Iterator[Demand]:
    settings: ConveyorSettings = plan.settings
    fastest_m_s = max(settings.speed_m_s, *(step.speed_m_s or 0 for step in plan.timeline))
    yield Demand("belt", "max_speed_rpm", settings.layout.drum_rpm(fastest_m_s), f"speed of {fastest_m_s:g} m/s")
    yield Demand("ejector", "max_pulse_s", settings.pulse_ms / 1000, "settings.pulse_ms")


_IO = {"driver": "modbus", "address": "/wire/io", "baud": 115200}
_BELT = {"driver": "modbus", "address": "belt.wire:502", "rpm_per_hz": 10}

# The valve first, because the belt takes seconds to stop.
_ROLES = {
    "ejector": Role(
        kinds.EJECTOR, _IO | {"control": True, "limits": {"max_pulse_s": 1}}, guarded_by=("camera", "sensor", "belt")
    ),
    "belt": Role(
        kinds.DRIVE,
        _BELT | {"control": True, "limits": {"max_speed_rpm": 1800}},
        guarded_by=("camera", "sensor"),
        coupled_to=("camera", "sensor"),
    ),
    "sensor": Role(kinds.PART_SENSOR, _IO, coupled_to=("camera",), polled="is_blocked"),
    "camera": Role(
        kinds.CAMERA, {"driver": "opencv", "address": "http://camera.wire"}, coupled_to=("sensor",), polled="newest"
    ),
}

_SCORERS: Mapping[str, Scorer] = {
    "sorting": Scorer(metrics.SORTING, score_in("scenarios.conveyor.scorers.sorting")),
    "throughput": Scorer(metrics.THROUGHPUT, score_in("scenarios.conveyor.scorers.throughput")),
    "shadow": Scorer(metrics.SHADOW, score_in("scenarios.conveyor.scorers.shadow")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.conveyor.scorers.paper"), _paper_experiment),
}

STATION = Station(
    name="conveyor",
    summary="A colour camera and an air jet over a belt: is this item PET, and can it be ejected in time?",
    world=ConveyorWorld,
    settings=ConveyorSettings,
    teach=Teach,
    step=ConveyorStep,
    roles=_ROLES,
    twin=lazily("hil.stations.conveyor_twin", "ConveyorTwin"),
    procedures=_procedures,
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=ConveyorScript,
    resolve=_resolve,
    demands=_demands,
    is_twin_taught=lambda plan: plan.method.name == "default" and not (plan.settings.backbone or plan.model),
    main_error="decision_error",
    assumed={
        "difficulty.dents": (0.5, 1.5),
        "difficulty.dirt": (0.5, 1.5),
        "belt.slip_pct": (0.5, 3),
        "ejector.valve_delay_ms": (8, 20),
        "ejector.compressor_l_min": (40, 120),
    },
    times_real_time=8,
    without_twin={"latency.measured_ms", "latency.worst_ms"},
    closed_loop={name for each in _SCORERS.values() for name in each.metrics} - {"decision_error", "calibration_gap"},
    answers=lazily("scenarios.conveyor.recorded", "answers"),
    replayer=_replayer,
)
