"""The melt station's procedures, experiments and replayer, each with the plan's method."""

from algorithms.melt.estimation import Estimator
from hil.station import Plan, Procedures
from scenarios.choice import Choice
from scenarios.melt.model import Teaching, choose
from scenarios.melt.procedures.station import MeltProcedures
from scenarios.melt.procedures.teach import Syllabus
from scenarios.melt.replay import MeltReplayer
from scenarios.melt.scorers.paper_experiment import run_experiment
from scenarios.melt.setup import Teach
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded


def procedures(around: Surroundings, plan: Plan) -> Procedures:
    teach = plan.teach or Teach()
    return MeltProcedures(around, plan.settings, _choice(plan), Syllabus(teach.blend, teach.shares_pct, teach.scans))


def replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    return MeltReplayer(model, _choice(plan), plan.settings, record)


def paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    seed = plan.streams.integer("method")
    others = {"default": choose("default", None, seed).learner}
    others |= {"own": _choice(plan).learner} if plan.method.factory else {}
    run_experiment(Teaching.of(model).calibration, others, seed, plan.settings, recorded, record, progress)


def _choice(plan: Plan) -> Choice[Estimator]:
    return choose(plan.method.name, plan.method.factory, plan.streams.integer("method"))
