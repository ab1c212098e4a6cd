"""The conveyor station."""

from collections.abc import Mapping

from hil.station import Role, Scorer, Station, lazily, score_in
from hil.stations.conveyor_plan import demands, resolve
from hil.stations.conveyor_script import ConveyorScript
from instruments import kinds
from scenarios.conveyor import metrics
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.conveyor.setup import ConveyorStep, Teach
from twin.conveyor.world import ConveyorWorld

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

_METHOD = "hil.stations.conveyor_method"

_SCORERS: Mapping[str, Scorer] = {
    "sorting": Scorer(metrics.SORTING, score_in("scenarios.conveyor.scorers.sorting")),
    "throughput": Scorer(metrics.THROUGHPUT, score_in("scenarios.conveyor.scorers.throughput")),
    "shadow": Scorer(metrics.SHADOW, score_in("scenarios.conveyor.scorers.shadow")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.conveyor.scorers.paper"), lazily(_METHOD, "paper_experiment")),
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
    procedures=lazily(_METHOD, "procedures"),
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=ConveyorScript,
    resolve=resolve,
    demands=demands,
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
    replayer=lazily(_METHOD, "replayer"),
)
