"""The melt station."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from hil.station import Demand, Plan, Procedures, Role, Scorer, Station, Use, lazily, score_in
from hil.stations.melt_script import MeltScript, blend_of
from instruments import kinds
from instruments.errors import InvalidValue, with_own_names
from instruments.manual import ManualLamp
from instruments.melt.layout import SENSORS
from scenarios.melt import metrics
from scenarios.melt.settings import MIN_RANGE, MeltSettings
from scenarios.melt.setup import MeltStep, Teach, distinct, expanded
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.recorded import Replayer
from scenarios.scoring import Recorded
from twin.materials.library import MeasuredLibrary, read_library
from twin.melt.stock import Stock
from twin.melt.world import MeltWorld

LEAST_SETTLING_RESIDENCES = 2


def _resolve(plan: Plan) -> Plan:
    world: MeltWorld = plan.world
    if world.library:
        source = f"measured NIR reflectance of solids from {world.library.name}, in a simulated melt without Raman"
        plan = replace(plan, settings=_within(read_library(world.library), plan.settings), data_source=source)
    if plan.has_twin:
        _require_time_to_settle(world, plan.settings)
    stock = Stock(world, plan.streams)
    names = stock.names if plan.has_twin else with_own_names(stock.names, blend_of(plan))

    if plan.model:
        blend, ranges = distinct(plan.model.manifest["classes"], names, "model"), plan.model.manifest["ranges"]
        if {sensor: tuple(span) for sensor, span in ranges.items()} != plan.settings.ranges:
            raise InvalidValue(f"the model was taught on the ranges {ranges}, not on {plan.settings.ranges}", "model")
    else:
        blend = distinct(plan.teach.blend, names, "teach", "blend")
        _require_molten(blend, stock, plan.settings, "teach", "blend")
        plan = replace(plan, teach=plan.teach.model_copy(update={"blend": tuple(blend)}))
    steps = expanded(plan.timeline, blend, names, plan.duration_s, plan.streams)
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
    for name in (name for name in names if name in stock.names):
        if (solid_c := stock[name].rheology.solid_below_c) > coldest_c:
            least_c = solid_c + settings.temperature_band_k
            cause = f"{name} is solid below {solid_c:g} °C; set settings.barrel_c and cell_c to {least_c:g} or more"
            raise InvalidValue(cause, *place)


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


def _replayer(plan: Plan, model: StoredModel, record: Record) -> Replayer:
    from scenarios.melt.model import new_estimator
    from scenarios.melt.replay import MeltReplayer

    estimator = new_estimator(plan.method.name, plan.method.factory, plan.streams.integer("method"))
    return MeltReplayer(model, plan.method.name, estimator, plan.settings, record)


def _uses(settings: MeltSettings) -> Mapping[str, Use]:
    uses: dict[str, Use] = {"pressure": "reads"}
    for sensor, light in zip(SENSORS, ("lamp", "laser"), strict=True):
        uses[sensor], uses[light] = ("reads", "controls") if sensor in settings.ranges else ("leaves out", "leaves out")
    if settings.is_observing:
        uses["heaters"] = uses["screw"] = "may read"
    return uses


def _demands(plan: Plan) -> Iterator[Demand]:
    settings: MeltSettings = plan.settings
    yield Demand("laser", "max_power_w", settings.laser_w, "settings.laser_w")
    if not settings.is_observing:
        yield Demand("screw", "max_speed_rpm", settings.screw_rpm, "settings.screw_rpm")
        yield Demand("heaters", "max_temperature_c", max(settings.barrel_c), "settings.barrel_c")
        yield Demand("heaters", "max_temperature_c", settings.cell_c, "settings.cell_c")
        yield Demand("pressure", "max_pressure_bar", settings.max_pressure_bar, "settings.max_pressure_bar")


_NIR = {"driver": "ocean-usb", "address": "nirquest512"}
_CONTROLLERS = {"driver": "modbus", "address": "/wire/controllers"}
_SCREW = {"driver": "modbus", "address": "screw.wire:502", "rpm_per_hz": 2}

# The heaters after the screw, so that it never turns in a cooling barrel.
_ROLES = {
    "laser": Role(
        kinds.LASER,
        {"driver": "cobolt", "address": "/wire/laser", "control": True, "limits": {"max_power_w": 0.5}},
        guarded_by=("pressure", "screw"),
        coupled_to=("raman",),
        when_absent={"raman_range_per_cm": None},
    ),
    "screw": Role(
        kinds.DRIVE,
        _SCREW | {"control": True, "limits": {"max_speed_rpm": 300}},
        guarded_by=("pressure", "heaters"),
        coupled_to=("pressure", *SENSORS),
    ),
    "heaters": Role(
        kinds.HEATERS, _CONTROLLERS | {"control": True, "limits": {"max_temperature_c": 350}}, coupled_to=("pressure",)
    ),
    "lamp": Role(kinds.LAMP, _NIR, coupled_to=("nir",), by_hand=lambda prompt, settings: ManualLamp(prompt)),
    "pressure": Role(kinds.GAUGE, _CONTROLLERS | {"unit": 5}, coupled_to=SENSORS),
    "nir": Role(kinds.SPECTROMETER, _NIR, when_absent={"nir_range_nm": None}),
    "raman": Role(
        kinds.SPECTROMETER, {"driver": "ocean-usb", "address": "qe65-pro"}, when_absent={"raman_range_per_cm": None}
    ),
}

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
    roles=_ROLES,
    twin=lazily("hil.stations.melt_twin", "MeltTwin"),
    procedures=_procedures,
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=MeltScript,
    resolve=_resolve,
    uses=_uses,
    demands=_demands,
    main_error="rmsep_wt_pct",
    assumed={
        "extruder.mixed_pct": (5, 20),
        "extruder.wall_pct": (10, 30),
        "extruder.wall_exchange": (0.15, 0.4),
        "difficulty.turbidity_per_cm": (5, 12),
        "difficulty.band_spread_pct": (3, 7),
        "difficulty.flow_noise_pct": (1, 2),
    },
    times_real_time=2000,
    without_twin={*metrics.ESTIMATES, "safety.trips"},
    about_faults={"flagged", "safety.trips"},
    answers=lazily("scenarios.melt.recorded", "answers"),
    rows=lazily("scenarios.melt.recorded", "rows"),
    replayer=_replayer,
)
