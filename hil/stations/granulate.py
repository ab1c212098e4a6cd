"""The granulate station."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from hil.station import Demand, Plan, Procedures, Role, Scorer, Station, Use, lazily, score_in
from hil.stations.granulate_script import GranulateScript, looks_of
from instruments import kinds
from instruments.errors import InvalidValue, with_own_names
from instruments.granulate.layout import EMPTY_FRAME, FRAME_SIDE_MM, SENSORS, TRAVEL_MM
from instruments.manual import ManualLamp, ManualStage, Prompt
from scenarios.granulate import metrics
from scenarios.granulate.settings import MIN_RANGE_NM, GranulateSettings
from scenarios.granulate.setup import GranulateStep, Teach, expanded, taught_materials
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded
from twin.granulate.world import GranulateWorld
from twin.materials.catalogue import EVERY_SHELF, load_catalogue
from twin.materials.library import MeasuredLibrary, read_library

if TYPE_CHECKING:
    from algorithms.granulate.analysis import Analyser


def _resolve(plan: Plan) -> Plan:
    world: GranulateWorld = plan.world
    if world.library:
        library = read_library(world.library)
        available = standard = list(library.scans)
        plan = replace(plan, settings=_within(library, plan.settings), data_source=_described(library, world))
    else:
        catalogue = load_catalogue(world.materials)
        available, standard = list(catalogue), [name for name, recipe in catalogue.items() if recipe.standard]
        # The melt's grades can be taught, but are never drawn as strangers: their spectra are a granulate's.
        named = {name.strip().casefold() for name in _named_in(plan)}
        available += [
            name
            for name in load_catalogue(shelves=["grades"])
            if name.casefold() in named and name.casefold() not in map(str.casefold, catalogue)
        ]

    if not plan.has_twin:
        available = with_own_names(available, _named_in(plan))

    if plan.model:
        taught, ranges_nm = plan.model.manifest["classes"], plan.model.manifest["ranges_nm"]
        if {sensor: tuple(span) for sensor, span in ranges_nm.items()} != plan.settings.ranges_nm:
            raise InvalidValue(f"the model was taught on {ranges_nm} nm, not on {plan.settings.ranges_nm}", "model")
    else:
        taught = taught_materials(plan.teach, available, standard, plan.streams)
        plan = replace(plan, teach=plan.teach.model_copy(update={"samples": taught}))
    in_stock = [name for name in taught if name in available]
    looks = partial(looks_of, plan)
    if "looks" in plan.score:
        looks()
    return replace(plan, timeline=expanded(plan.timeline, in_stock, available, plan.duration_s, plan.streams, looks))


def _named_in(plan: Plan) -> Sequence[str]:
    return plan.model.manifest["classes"] if plan.model else plan.teach.samples or ()


def _within(library: MeasuredLibrary, settings: GranulateSettings) -> GranulateSettings:
    """Narrow each sensor to the measured range, and drop one of which too little is left."""
    first_nm, last_nm = library.wavelength_nm[[0, -1]]
    ranges_nm = {}
    for sensor, span_nm in settings.ranges_nm.items():
        low_nm, high_nm = library.covered_nm(span_nm)
        ranges_nm[f"{sensor}_range_nm"] = (low_nm, high_nm) if high_nm - low_nm >= MIN_RANGE_NM else None
    if not any(ranges_nm.values()):
        cause = (
            f"all its rows cover {first_nm:g}-{last_nm:g} nm, under {MIN_RANGE_NM} nm of either sensor's range; "
            "the header must be in nm, without thousands separators"
        )
        raise InvalidValue(cause, "world", "library")
    return settings.model_copy(update=ranges_nm)


def _described(library: MeasuredLibrary, world: GranulateWorld) -> str:
    text = f"measured reflectance from {world.library and world.library.name}, seen through simulated instruments"
    if single := sum(len(scans) == 1 for scans in library.scans.values()):
        text += f"; {single} materials have one scan only, so they are tested on what they were taught"
    return text


def _analyser(plan: Plan, method: str, progress: Callable[[float], None]) -> "Analyser":
    from scenarios.granulate.model import new_analyser

    factory = plan.method.factory if method == plan.method.name else None
    return new_analyser(method, factory, plan.settings, plan.streams.integer("method"), progress)


def _procedures(around: Surroundings, plan: Plan) -> Procedures:
    from scenarios.granulate.procedures.station import GranulateProcedures
    from scenarios.granulate.procedures.teach import Sample

    teach, samples = plan.teach or Teach(), []
    if teach.samples and plan.world.library and plan.has_twin:
        library = read_library(plan.world.library)
        samples = [Sample(name, min(len(library.taught_rows(name)), teach.scans), 1.0) for name in teach.samples]
    elif teach.samples:
        layers_kg_m2 = {
            name: each.layer_kg_m2 for name, each in load_catalogue(plan.world.materials, EVERY_SHELF).items()
        }
        usual_kg_m2, lots = median(layers_kg_m2.values()), min(teach.lots, teach.scans)
        samples = [Sample(name, lots, layers_kg_m2.get(name, usual_kg_m2)) for name in teach.samples]
    samples += [Sample(EMPTY_FRAME, 1, 1.0)] * teach.empty_frame
    analyser = _analyser(plan, plan.method.name, lambda fraction: around.progress("training the network", fraction))
    return GranulateProcedures(around, plan.settings, plan.method.name, analyser, samples, teach.scans)


def _paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    from scenarios.granulate.model import Teaching
    from scenarios.granulate.scorers.paper_experiment import run_experiment

    methods = {"paper": "paper", "default": "default"} | ({"own": plan.method.name} if plan.method.factory else {})
    builders = {label: lambda shown, name=name: _analyser(plan, name, shown) for label, name in methods.items()}
    library, mixtures = Teaching.of(model).library, plan.settings.paper.mixtures // 4
    run_experiment(library, builders, mixtures, plan.streams.under("experiment"), recorded, record, progress)


def _replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    from scenarios.granulate.replay import GranulateReplayer

    analyser = _analyser(plan, plan.method.name, lambda fraction: None)
    return GranulateReplayer(model, plan.method.name, analyser, plan.settings, record)


def _uses(settings: GranulateSettings) -> Mapping[str, Use]:
    return {sensor: "reads" if sensor in settings.ranges_nm else "leaves out" for sensor in SENSORS}


def _demands(plan: Plan) -> Iterator[Demand]:
    settings: GranulateSettings = plan.settings
    yield Demand("stage", "max_speed_mm_s", settings.speed_mm_s, "settings.speed_mm_s")
    yield Demand("stage", "max_travel_mm", max(settings.frame_corner_mm) + FRAME_SIDE_MM, "settings.frame_corner_mm")
    yield Demand("stage", "max_travel_mm", max(settings.white_tile_mm), "settings.white_tile_mm")


def _stage_by_hand(prompt: Prompt, settings: GranulateSettings) -> ManualStage:
    return ManualStage(prompt, {settings.white_tile_mm: "the white reference"}, "the sample")


_STAGE = {"driver": "grbl", "address": "/wire/stage"}
_STAGE_LIMITS = {"max_travel_mm": TRAVEL_MM, "max_speed_mm_s": 50}
_OBP = {"driver": "obp", "model": "sts"}  # the emulation puts the twin's own sensor in place of the model

# The stage first: the lamp shares its controller, and would wait for the queued moves.
_ROLES = {
    "stage": Role(
        kinds.STAGE, _STAGE | {"control": True, "limits": _STAGE_LIMITS}, coupled_to=SENSORS, by_hand=_stage_by_hand
    ),
    "lamp": Role(kinds.LAMP, _STAGE, coupled_to=SENSORS, by_hand=lambda prompt, settings: ManualLamp(prompt)),
    "vis": Role(kinds.SPECTROMETER, _OBP | {"address": "/wire/vis"}, when_absent={"vis_range_nm": None}),
    "nir": Role(kinds.SPECTROMETER, _OBP | {"address": "nir.wire:1"}, when_absent={"nir_range_nm": None}),
}

_SCORERS: Mapping[str, Scorer] = {
    "identification": Scorer(metrics.IDENTIFICATION, score_in("scenarios.granulate.scorers.identification")),
    "changeover": Scorer(metrics.CHANGEOVER, score_in("scenarios.granulate.scorers.changeover")),
    "foreign": Scorer(metrics.FOREIGN, score_in("scenarios.granulate.scorers.foreign")),
    "looks": Scorer(metrics.LOOKS, score_in("scenarios.granulate.scorers.looks")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.granulate.scorers.paper"), _paper_experiment),
}

STATION = Station(
    name="granulate",
    summary="VIS and NIR reflectance over a bed of pellets: which granulates, in what shares, and is any foreign?",
    world=GranulateWorld,
    settings=GranulateSettings,
    teach=Teach,
    step=GranulateStep,
    roles=_ROLES,
    twin=lazily("hil.stations.granulate_twin", "GranulateTwin"),
    procedures=_procedures,
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=GranulateScript,
    resolve=_resolve,
    uses=_uses,
    demands=_demands,
    main_error="error",
    assumed={
        "difficulty.shadow": (0.3, 0.6),
        "difficulty.glint": (1.2, 2),
        "difficulty.pellet_variation": (0.8, 1.6),
        "difficulty.lot_variation": (0.5, 2),
        "difficulty.fibre_ripple_pct": (0.3, 1.5),
        "noise_scale": (0.5, 3),
    },
    without_twin={*metrics.IDENTIFICATION, *metrics.FOREIGN},
    about_faults={"flagged"},
    answers=lazily("scenarios.granulate.recorded", "answers"),
    rows=lazily("scenarios.granulate.recorded", "rows"),
    replayer=_replayer,
)
