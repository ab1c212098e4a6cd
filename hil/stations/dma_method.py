"""The DMA station's procedures, experiments and replayer, each with the plan's method."""

from functools import partial
from importlib import import_module

from algorithms.dma.identifier import Identifier
from hil.station import Plan, Procedures
from hil.stations.dma_plan import offered_in
from scenarios.choice import Choice
from scenarios.dma.model import choose, lesson_of
from scenarios.dma.procedures.station import DmaProcedures
from scenarios.dma.replay import DmaReplayer
from scenarios.dma.scorers.experiment import Experiment
from scenarios.dma.setup import taught_lots
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded


def procedures(around: Surroundings, plan: Plan) -> Procedures:
    lots = taught_lots(plan.teach, offered_in(plan.world)) if plan.teach else []
    return DmaProcedures(around, plan.settings, _choice(plan), lots)


def replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    return DmaReplayer(model, _choice(plan), plan.settings, record)


def _experiment(
    name: str, plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress
) -> None:
    lesson, seed = lesson_of(model, plan.settings.grid_c), plan.streams.integer("method")
    given = Experiment(lesson, _choice(plan).learner, plan.settings, seed, recorded, record, progress)
    import_module(f"scenarios.dma.scorers.{name}_experiment").run_experiment(given)


detection_experiment = partial(_experiment, "detection")
unknown_experiment = partial(_experiment, "unknown")
paper_experiment = partial(_experiment, "paper")


def _choice(plan: Plan) -> Choice[Identifier]:
    return choose(plan.method.name, plan.method.factory, plan.settings.threshold)
