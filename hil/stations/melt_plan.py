"""Checking and completing a plan of the melt station, and what it will ask of a bench."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from hil.station import Demand, Plan, Use
from hil.stations.melt_script import blend_of
from instruments.errors import InvalidValue, with_own_names
from instruments.melt.layout import SENSORS
from scenarios.melt.settings import MIN_RANGE, MeltSettings
from scenarios.melt.setup import distinct
from scenarios.melt.timeline import expanded
from twin.materials.library import MeasuredLibrary, read_library
from twin.melt.stock import Stock
from twin.melt.world import MeltWorld

LEAST_SETTLING_RESIDENCES = 2


def resolve(plan: Plan) -> Plan:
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


def uses(settings: MeltSettings) -> Mapping[str, Use]:
    uses: dict[str, Use] = {"pressure": "reads"}
    for sensor, light in zip(SENSORS, ("lamp", "laser"), strict=True):
        uses[sensor], uses[light] = ("reads", "controls") if sensor in settings.ranges else ("leaves out", "leaves out")
    if settings.is_observing:
        uses["heaters"] = uses["screw"] = "may read"
    return uses


def demands(plan: Plan) -> Iterator[Demand]:
    settings: MeltSettings = plan.settings
    yield Demand("laser", "max_power_w", settings.laser_w, "settings.laser_w")
    if not settings.is_observing:
        yield Demand("screw", "max_speed_rpm", settings.screw_rpm, "settings.screw_rpm")
        yield Demand("heaters", "max_temperature_c", max(settings.barrel_c), "settings.barrel_c")
        yield Demand("heaters", "max_temperature_c", settings.cell_c, "settings.cell_c")
        yield Demand("pressure", "max_pressure_bar", settings.max_pressure_bar, "settings.max_pressure_bar")
