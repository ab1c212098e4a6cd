"""The conveyor station's procedures, experiments and replayer, each with the plan's method."""

from hil.station import Plan, Procedures
from scenarios.conveyor.model import ConveyorChoice, choose
from scenarios.conveyor.procedures.station import ConveyorProcedures
from scenarios.conveyor.procedures.teach import Syllabus
from scenarios.conveyor.replay import ConveyorReplayer
from scenarios.conveyor.setup import Teach
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded


def procedures(around: Surroundings, plan: Plan) -> Procedures:
    teach = plan.teach or Teach()
    return ConveyorProcedures(around, plan.settings, _choice(plan), Syllabus(teach.pet_items, teach.other_items))


def replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    return ConveyorReplayer(model, _choice(plan), plan.settings, record)


def paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    from scenarios.conveyor.scorers.paper_experiment import run_experiment  # it loads scikit-learn's SVM

    seed = plan.streams.integer("method")
    others = {"default": choose("default", None, plan.settings.backbone, seed).learner}
    others |= {"own": _choice(plan).learner} if plan.method.factory else {}
    run_experiment(others, seed, recorded, record, progress)


def _choice(plan: Plan) -> ConveyorChoice:
    return choose(plan.method.name, plan.method.factory, plan.settings.backbone, plan.streams.integer("method"))
