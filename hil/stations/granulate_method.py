"""The granulate station's procedures, experiments and replayer, each with the plan's method."""

from collections.abc import Callable
from functools import partial
from statistics import median

from algorithms.granulate.analysis import Analyser
from hil.station import Plan, Procedures
from instruments.granulate.layout import EMPTY_FRAME
from scenarios.choice import Choice
from scenarios.granulate.model import Teaching, choose
from scenarios.granulate.procedures.station import GranulateProcedures
from scenarios.granulate.procedures.teach import Sample, Syllabus
from scenarios.granulate.replay import GranulateReplayer
from scenarios.granulate.setup import Teach
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded
from twin.materials.catalogue import EVERY_SHELF, load_catalogue
from twin.materials.library import read_library


def procedures(around: Surroundings, plan: Plan) -> Procedures:
    choice = _choice(plan, plan.method.name, partial(around.progress, "training the network"))
    return GranulateProcedures(around, plan.settings, choice, _syllabus(plan))


def replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    return GranulateReplayer(model, _choice(plan, plan.method.name, lambda fraction: None), plan.settings, record)


def paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    from scenarios.granulate.scorers.paper_experiment import run_experiment  # it loads Flax

    methods = {"paper": "paper", "default": "default"} | ({"own": plan.method.name} if plan.method.factory else {})
    builders = {label: lambda shown, name=name: _choice(plan, name, shown).learner for label, name in methods.items()}
    library, mixtures = Teaching.of(model).library, plan.settings.paper.mixtures // 4
    run_experiment(library, builders, mixtures, plan.streams.under("experiment"), recorded, record, progress)


def _choice(plan: Plan, method: str, progress: Callable[[float], None]) -> Choice[Analyser]:
    factory = plan.method.factory if method == plan.method.name else None
    return choose(method, factory, plan.settings, plan.streams.integer("method"), progress)


def _syllabus(plan: Plan) -> Syllabus:
    teach, samples = plan.teach or Teach(), []
    if teach.samples and plan.world.library and plan.has_twin:
        library = read_library(plan.world.library)
        samples = [Sample(name, min(len(library.taught_rows(name)), teach.scans), 1.0) for name in teach.samples]
    elif teach.samples:
        recipes = load_catalogue(plan.world.materials, EVERY_SHELF)
        layers_kg_m2 = {name: recipe.layer_kg_m2 for name, recipe in recipes.items()}
        usual_kg_m2, lots = median(layers_kg_m2.values()), min(teach.lots, teach.scans)
        samples = [Sample(name, lots, layers_kg_m2.get(name, usual_kg_m2)) for name in teach.samples]
    return Syllabus(samples + [Sample(EMPTY_FRAME, 1, 1.0)] * teach.empty_frame, teach.scans)
