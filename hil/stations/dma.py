"""The DMA station."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module

from hil.station import Demand, Experiment, Plan, Procedures, Role, Scorer, Station, lazily, score_in
from hil.stations.dma_script import DmaScript
from instruments import kinds
from instruments.errors import InvalidValue
from scenarios.dma import metrics
from scenarios.dma.settings import DmaSettings
from scenarios.dma.setup import DmaStep, Offered, Teach, expanded, taught_lots
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded
from twin.dma.stock import grades
from twin.dma.world import DmaWorld

MOLTEN_FOR_K, SOLID_FOR_K = 25, 50


def offered_in(world: DmaWorld) -> dict[str, Offered]:
    return {name: Offered(grade.group, grade.polymer.water_pct > 0) for name, grade in grades(world).items()}


def _resolve(plan: Plan) -> Plan:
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


def _procedures(around: Surroundings, plan: Plan) -> Procedures:
    from scenarios.dma.model import new_identifier
    from scenarios.dma.procedures.station import DmaProcedures

    identifier = new_identifier(plan.method.name, plan.method.factory, plan.settings.threshold)
    lots = taught_lots(plan.teach, offered_in(plan.world)) if plan.teach else []
    return DmaProcedures(around, plan.settings, plan.method.name, identifier, lots)


def _experiment_in(module: str) -> Experiment:
    def run(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
        from scenarios.dma.model import lesson_of, new_identifier
        from scenarios.dma.scorers.trial import Trial

        identifier = new_identifier(plan.method.name, plan.method.factory, plan.settings.threshold)
        lesson = lesson_of(model, plan.settings.grid_c)
        trial = Trial(lesson, identifier, plan.settings, plan.streams.integer("method"), recorded, record, progress)
        import_module(module).run_experiment(trial)

    return run


def _replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    from scenarios.dma.model import new_identifier
    from scenarios.dma.procedures.judge import Judge
    from scenarios.dma.replay import DmaReplayer

    identifier = new_identifier(plan.method.name, plan.method.factory, plan.settings.threshold)
    return DmaReplayer(model, Judge(record, plan.method.name, identifier, plan.settings), plan.settings)


_ROLES = {"tester": Role(kinds.TESTER, {"driver": "dma-folder", "address": "/wire/exports"}, polled="read")}

_SCORERS: Mapping[str, Scorer] = {
    "lots": Scorer(metrics.LOTS, score_in("scenarios.dma.scorers.lots")),
    "detection": Scorer(
        metrics.DETECTION, score_in(_DETECTION := "scenarios.dma.scorers.detection"), _experiment_in(_DETECTION)
    ),
    "unknown": Scorer(metrics.UNKNOWN, score_in(_UNKNOWN := "scenarios.dma.scorers.unknown"), _experiment_in(_UNKNOWN)),
    "paper": Scorer(
        metrics.PAPER, score_in("scenarios.dma.scorers.paper"), _experiment_in("scenarios.dma.scorers.paper_experiment")
    ),
}

STATION = Station(
    name="dma",
    summary="A rapid dynamic mechanical test of one pellet: which group and grade is it, and is its lot as approved?",
    world=DmaWorld,
    settings=DmaSettings,
    teach=Teach,
    step=DmaStep,
    roles=_ROLES,
    twin=lazily("hil.stations.dma_twin", "DmaTwin"),
    procedures=_procedures,
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=DmaScript,
    resolve=_resolve,
    demands=lambda plan: [Demand("tester", "max_temperature_c", plan.settings.ramp.end_c, "settings.ramp.end_c")],
    main_error="grade_error",
    assumed={
        "difficulty.lot_spread": (0.9, 1.7),
        "difficulty.pellet_spread": (0.9, 1.7),
        "difficulty.phase_noise_deg": (0.08, 0.3),
    },
    times_real_time=150_000,
    without_twin={"grade_error", "sweeps.flagged", *(name for name in metrics.LOTS if name.startswith("lots."))},
    about_faults={"sweeps.flagged"},
    answers=lazily("scenarios.dma.recorded", "answers"),
    rows=lazily("scenarios.dma.recorded", "rows"),
    replayer=_replayer,
)
