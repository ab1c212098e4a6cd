"""Checking and completing a plan of the granulate station, and what it will ask of a bench."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from hil.station import Demand, Plan, Use
from hil.stations.granulate_script import looks_of
from instruments.errors import InvalidValue, with_own_names
from instruments.granulate.layout import FRAME_SIDE_MM, SENSORS
from scenarios.granulate.settings import MIN_RANGE_NM, GranulateSettings
from scenarios.granulate.setup import taught_materials
from scenarios.granulate.timeline import expanded
from twin.granulate.world import GranulateWorld
from twin.materials.catalogue import load_catalogue
from twin.materials.library import MeasuredLibrary, read_library


def resolve(plan: Plan) -> Plan:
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


def uses(settings: GranulateSettings) -> Mapping[str, Use]:
    return {sensor: "reads" if sensor in settings.ranges_nm else "leaves out" for sensor in SENSORS}


def demands(plan: Plan) -> Iterator[Demand]:
    settings: GranulateSettings = plan.settings
    yield Demand("stage", "max_speed_mm_s", settings.speed_mm_s, "settings.speed_mm_s")
    yield Demand("stage", "max_travel_mm", max(settings.frame_corner_mm) + FRAME_SIDE_MM, "settings.frame_corner_mm")
    yield Demand("stage", "max_travel_mm", max(settings.white_tile_mm), "settings.white_tile_mm")
