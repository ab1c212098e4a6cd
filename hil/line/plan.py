"""From a scenario's `line` section to plans that fit together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from hil.station import Plan
from hil.stations.dma_plan import offered_in
from hil.stations.melt_script import blend_of
from instruments.errors import InvalidValue, Place, known_name
from scenarios.dma.setup import DmaStep
from scenarios.line.setup import STATIONS, Delivery, LineSection
from scenarios.melt.setup import MeltStep
from twin.materials.catalogue import EVERY_SHELF, load_catalogue

NAME = "line"


@dataclass(frozen=True)
class LinePlan:
    section: LineSection
    """With its names checked."""
    families: Mapping[str, str]
    """What the hopper's spectra can tell of each material: its main polymer, and its pigments."""
    estimated: str
    """The family whose share the melt station gives."""


def joined(
    section: LineSection, plans: Sequence[Plan], written_steps: Mapping[str, Sequence[object]]
) -> tuple[LinePlan, list[Plan]]:
    """The line brings the lots and sets the feeders, so it writes those steps of the timelines. Raises InvalidValue."""
    by_station = {plan.station.name: plan for plan in plans}
    if sorted(plan.station.name for plan in plans) != sorted(STATIONS):
        raise InvalidValue("a line has one dma, one granulate and one melt station under 'stations'", NAME)
    dma, granulate, melt = (by_station[name] for name in STATIONS)
    for plan in plans:
        _require_only_faults(plan, written_steps[plan.prefix])
    if granulate.world.library or melt.world.library or granulate.world.materials != melt.world.materials:
        raise InvalidValue(
            "the hopper and the die see one material, so both need the same recipes, and no library", NAME
        )
    if melt.settings.is_observing:
        raise InvalidValue("on a line, the melt station controls the extruder", *_place(melt), "settings", "extruder")

    recipes = load_catalogue(melt.world.materials, EVERY_SHELF)
    section = _named(section, recipes, offered_in(dma.world), melt.duration_s)
    for index, lot in enumerate(section.lots):
        _require_workable(
            melt, [MeltStep(at_s=0, feed=dict.fromkeys(lot.shares, 100 / len(lot.shares)))], "lots", index
        )
        if lot.at_s is not None:
            _require_workable(dma, [_delivery(lot, section.dma_grades)], "lots", index)
    deliveries = [_delivery(lot, section.dma_grades) for lot in section.lots if lot.at_s is not None]
    changed = {
        "dma": replace(dma, timeline=[*deliveries, *dma.timeline]),
        "melt": replace(melt, timeline=[MeltStep(at_s=0, feed=section.orders[0].feed), *melt.timeline[1:]]),
    }
    families = {
        name: " ".join([recipe.main_polymer, *sorted(recipe.pigments), *sorted(recipe.fillers)])
        for name, recipe in recipes.items()
    }
    return LinePlan(section, families, families[blend_of(melt)[0]]), [
        changed.get(plan.station.name, plan) for plan in plans
    ]


def _place(plan: Plan) -> Place:
    return "stations", plan.prefix.rstrip(".")


def _require_only_faults(plan: Plan, written: Sequence[object]) -> None:
    if plan.prefix.casefold() == f"{NAME}.":
        raise InvalidValue("this name is the line's own", *_place(plan))
    for index, step in enumerate(written):
        if isinstance(step, dict) and not {"fault", "wire_fault", "sample"} & {*map(str.casefold, step)}:
            raise InvalidValue(
                "the line's lots and orders feed this station; only faults and samples go here",
                *_place(plan),
                "timeline",
                index,
            )


def _named(
    section: LineSection, materials: Collection[str], dma_grades: Collection[str], duration_s: float
) -> LineSection:
    def material(typed: str, *place: str | int) -> str:
        return known_name(typed, materials, "material", NAME, *place)

    grades = {
        material(name, "dma_grades", name): known_name(grade, dma_grades, "DMA grade", NAME, "dma_grades", name)
        for name, grade in section.dma_grades.items()
    }
    lots, orders = [], []
    for index, lot in enumerate(section.lots):
        names = {
            key: material(typed, "lots", index, key)
            for key in ("label", "holds", "contaminant")
            if (typed := getattr(lot, key))
        }
        if lot.at_s is not None and (missing := [name for name in names.values() if name not in grades]):
            raise InvalidValue(f"the DMA station tests this lot, so dma_grades needs {missing[0]}", NAME, "lots", index)
        lots.append(lot.model_copy(update=names))
    for index, order in enumerate(section.orders):
        feed = {material(name, "orders", index, "feed", name): pct for name, pct in order.feed.items()}
        if missing := [
            name for name in feed if not any(lot.label == name and (index or lot.at_s is None) for lot in lots)
        ]:
            raise InvalidValue(
                f"no lot{' without at_s' * (not index)} is labelled {missing[0]}", NAME, "orders", index, "feed"
            )
        orders.append(order.model_copy(update={"feed": feed}))
    for key, times_s in (("lots", [each.at_s or 0 for each in lots]), ("orders", [each.at_s for each in orders])):
        if late := [index for index, at_s in enumerate(times_s) if at_s >= duration_s]:
            raise InvalidValue(f"this is not before the end, at {duration_s:g} s", NAME, key, late[0], "at_s")
    return section.model_copy(update={"dma_grades": grades, "lots": lots, "orders": orders})


def _delivery(lot: Delivery, grades: Mapping[str, str]) -> DmaStep:
    """Pellets weigh about the same, so a share by mass is one by number."""
    return DmaStep(
        at_s=lot.at_s,
        lot=lot.lot,
        deliver=grades[lot.label],
        holds=grades[lot.holds or lot.label],
        contaminant=lot.contaminant and grades[lot.contaminant],
        contamination_pct=lot.contamination_pct,
    )


def _require_workable(plan: Plan, steps: Sequence[object], *place: str | int) -> None:
    try:
        plan.station.resolve(replace(plan, timeline=steps))
    except InvalidValue as error:
        raise InvalidValue(f"at the {plan.station.name} station: {error}", NAME, *place) from error
