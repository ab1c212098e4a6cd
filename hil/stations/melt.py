"""The melt station."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from hil.station import Plan, Procedures, Scorer, Station, Twin, score_in
from instruments.errors import InvalidValue
from instruments.melt.devices import MeltDevices
from scenarios.melt import metrics
from scenarios.melt.settings import MIN_RANGE, MeltSettings
from scenarios.melt.setup import MeltStep, Teach, distinct, expanded
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.scoring import Recorded
from twin.materials.library import MeasuredLibrary, read_library
from twin.melt.stock import Stock
from twin.melt.world import MeltWorld

if TYPE_CHECKING:
    from twin.plant import Plant

LEAST_SETTLING_RESIDENCES = 2


def _resolve(plan: Plan) -> Plan:
    world: MeltWorld = plan.world
    if world.library:
        source = f"measured NIR reflectance of solids from {world.library.name}, in a simulated melt without Raman"
        plan = replace(plan, settings=_within(read_library(world.library), plan.settings), data_source=source)
    _require_time_to_settle(world, plan.settings)
    stock = Stock(world, plan.streams)

    if plan.model:
        blend, ranges = distinct(plan.model.manifest["classes"], stock.names, "model"), plan.model.manifest["ranges"]
        if {sensor: tuple(span) for sensor, span in ranges.items()} != plan.settings.ranges:
            raise InvalidValue(f"the model was taught on the ranges {ranges}, not on {plan.settings.ranges}", "model")
    else:
        blend = distinct(plan.teach.blend, stock.names, "teach", "blend")
        _require_molten(blend, stock, plan.settings, "teach", "blend")
        plan = replace(plan, teach=plan.teach.model_copy(update={"blend": tuple(blend)}))
    steps = expanded(plan.timeline, blend, stock.names, plan.duration_s, plan.streams)
    for index, step in steps:
        _require_molten(map(stock.base_of, step.feed or ()), stock, plan.settings, "timeline", index)
    return replace(plan, timeline=[step for _, step in steps])


def _within(library: MeasuredLibrary, settings: MeltSettings) -> MeltSettings:
    low_nm, high_nm = library.covered_nm(settings.nir_range_nm or (0, 0))
    if high_nm - low_nm < MIN_RANGE:
        first_nm, last_nm = library.wavelength_nm[[0, -1]]
        cause = (
            f"all its rows cover {first_nm:g}-{last_nm:g} nm, which is under {MIN_RANGE} nm of settings.nir_range_nm"
        )
        raise InvalidValue(cause, "world", "library")
    return settings.model_copy(update={"nir_range_nm": (low_nm, high_nm), "raman_range_per_cm": None})


def _require_time_to_settle(world: MeltWorld, settings: MeltSettings) -> None:
    """Or each calibration blend would be scanned while the last is still in the cell."""
    residence_s = world.extruder.residence_s(settings.screw_rpm)
    if settings.settle_s < LEAST_SETTLING_RESIDENCES * residence_s:
        cause = (
            f"a feed takes {residence_s:.0f} s on average to reach the cell, so settings.settle_s must be at least "
            f"{math.ceil(LEAST_SETTLING_RESIDENCES * residence_s)}, and is better at {5 * residence_s:.0f}"
        )
        raise InvalidValue(cause, "settings", "settle_s")


def _require_molten(names: Iterable[str], stock: Stock, settings: MeltSettings, *place: str | int) -> None:
    """The interlock guards the set points, so these must suit the material."""
    coldest_c = min(settings.set_points_c.values()) - settings.temperature_band_k
    for name in names:
        if (solid_c := stock[name].rheology.solid_below_c) > coldest_c:
            least_c = solid_c + settings.temperature_band_k
            cause = f"{name} is solid below {solid_c:g} °C; set settings.barrel_c and cell_c to {least_c:g} or more"
            raise InvalidValue(cause, *place)


def _twin(plant: "Plant", plan: Plan, truth: Record) -> Twin:
    from hil.stations.melt_twin import MeltTwin

    return MeltTwin(plant, plan, truth)


def _procedures(around: Surroundings, plan: Plan) -> Procedures:
    from scenarios.melt.model import new_estimator
    from scenarios.melt.procedures.station import MeltProcedures

    teach = plan.teach or Teach()
    estimator = new_estimator(plan.method.name, plan.method.factory, plan.streams.integer("method"))
    return MeltProcedures(
        around, plan.settings, plan.method.name, estimator, (teach.blend, teach.shares_pct, teach.scans)
    )


def _paper_experiment(plan: Plan, model: StoredModel, recorded: Recorded, record: Record, progress: Progress) -> None:
    from scenarios.melt.model import Teaching, new_estimator
    from scenarios.melt.scorers.paper_experiment import run_experiment

    seed, method = plan.streams.integer("method"), plan.method
    others = {"default": new_estimator("default", None, seed)}
    others |= {"own": new_estimator(method.name, method.factory, seed)} if method.factory else {}
    run_experiment(Teaching.of(model).calibration, others, seed, plan.settings, recorded, record, progress)


_SCORERS: Mapping[str, Scorer] = {
    "estimates": Scorer(metrics.ESTIMATES, score_in("scenarios.melt.scorers.estimates")),
    "grades": Scorer(metrics.GRADES, score_in("scenarios.melt.scorers.grades")),
    "feeders": Scorer(metrics.FEEDERS, score_in("scenarios.melt.scorers.feeders")),
    "fouling": Scorer(metrics.FOULING, score_in("scenarios.melt.scorers.fouling")),
    "safety": Scorer(metrics.SAFETY, score_in("scenarios.melt.scorers.safety")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.melt.scorers.paper"), _paper_experiment),
}

STATION = Station(
    name="melt",
    summary="NIR and Raman through the melt at an extruder's die: what blend is leaving it, and has a grade changed?",
    world=MeltWorld,
    settings=MeltSettings,
    teach=Teach,
    step=MeltStep,
    resolve=_resolve,
    twin=_twin,
    procedures=_procedures,
    # The heaters after the screw, so that it never turns in a cooling barrel.
    safe_stop=(
        ("laser", lambda laser: laser.switch_off()),
        ("screw", lambda screw: screw.stop()),
        ("heaters", lambda heaters: heaters.switch_off()),
        ("lamp", lambda lamp: lamp.switch(False)),
    ),
    scorers=_SCORERS,
    events=metrics.EVENTS,
    devices=MeltDevices,
)
