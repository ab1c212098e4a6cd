"""Whether a model from `hil train` suits a station, decided before any device is touched."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hil.own_data.axes import MOST_MISSING, spans
from hil.own_data.manifest import About, about
from hil.station import Method, Plan, lazily
from instruments.errors import InputError
from scenarios.model_file import StoredModel

WANTED = {
    "granulate": (("spectra",), "classes"),
    "melt": (("spectra",), "numbers"),
    "dma": (("spectra", "sweeps"), "classes"),
    "conveyor": (("photographs",), "classes"),
}
TAUGHT_KEYS = {"granulate": "samples", "dma": "grades"}
YES = ("1", "true", "yes", "y")


def is_trained(model: StoredModel) -> bool:
    return "station" not in model.manifest


def teach_for(model: StoredModel, path: Path, station: str) -> dict[str, Any]:
    """What a scenario that names the model, and so has no `teach`, shows to the station."""
    classes = _suited(model, path, station).classes
    return {TAUGHT_KEYS[station]: classes} if station in TAUGHT_KEYS else {}


def as_method(model: StoredModel, path: Path, plan: Plan) -> Method:
    """The station is taught as usual, for its references and watches, but the answers are the model's."""
    station = plan.station.name
    said, taught = _suited(model, path, station), _taught(plan)
    if station == "conveyor":
        arguments: tuple[Any, ...] = (_pet_class(said, path), plan.settings.backbone)
    else:
        _require_covered(model, said, path, _ranges(plan))
        known = set(map(str.casefold, said.classes))
        if known and (unknown := [name for name in taught if name.casefold() not in known]):
            raise InputError(
                f"{path}: the scenario teaches '{unknown[0]}', which is not among the model's classes "
                f"({', '.join(said.classes)}); name only those under teach.{TAUGHT_KEYS[station]}"
            )
        arguments = (is_of_second(said.target, taught),) if station == "melt" else ()
    return Method(str(path), lambda: lazily("hil.own_data.stand_ins", f"On{station.title()}")(model, path, *arguments))


def is_of_second(target: str, blend: Sequence[str]) -> bool:
    """Whether a column is named after the blend's second material. `PET_pct` begins with PE too, so length decides."""
    first, second = (len(name) * target.casefold().startswith(name.casefold()) for name in blend)
    return second > first


def _suited(model: StoredModel, path: Path, station: str) -> About:
    said = about(model.manifest, path)
    if station not in WANTED:
        raise InputError(f"{path}: the {station} station takes no model from hil train")
    (sorts, task), own_task = WANTED[station], "classes" if said.classes else "numbers"
    if said.sort not in sorts or own_task != task:
        needed = "traces" if station == "dma" else sorts[0]
        raise InputError(
            f"{path}: this model gives {own_task} for {said.sort}, and the {station} station needs {task} for {needed}"
        )
    return said


def _taught(plan: Plan) -> Sequence[str]:
    if plan.model:
        return plan.model.manifest["classes"]
    if plan.station.name == "dma":
        from hil.stations.dma_plan import offered_in
        from scenarios.dma.setup import taught_lots

        return [lot.grade for lot in taught_lots(plan.teach, offered_in(plan.world))]
    return getattr(plan.teach, "blend" if plan.station.name == "melt" else "samples", ())


def _ranges(plan: Plan) -> Mapping[str, tuple[float, float]]:
    if plan.station.name == "melt":
        return plan.settings.ranges
    if plan.station.name == "dma":
        return {"ramp": (plan.settings.ramp.start_c, plan.settings.ramp.end_c)}
    ranges: Mapping[str, tuple[float, float]] = plan.settings.ranges_nm
    lows, highs = zip(*ranges.values(), strict=True)
    return {" with ".join(ranges): (min(lows), max(highs))} if max(lows) <= min(highs) else ranges


def _require_covered(model: StoredModel, said: About, path: Path, ranges: Mapping[str, tuple[float, float]]) -> None:
    axis = model.arrays["axis"]
    if min(((axis < low) | (axis > high)).mean() for low, high in ranges.values()) > MOST_MISSING / 2:
        here = ", ".join(f"{name} {low:g} to {high:g}" for name, (low, high) in ranges.items())
        raise InputError(
            f"{path}: the model needs {spans(axis, said.unit)}, and the station measures {here}; "
            "train again with --range"
        )


def _pet_class(said: About, path: Path) -> int:
    names = [name.casefold() for name in said.classes]
    wanted = ("pet", *YES) if "pet" in said.target.casefold() and "no" not in said.target.casefold() else ("pet",)
    if found := [index for index, name in enumerate(names) if name in wanted]:
        return found[0]
    raise InputError(f"{path}: the conveyor sorts PET, which is not among the classes ({', '.join(said.classes)})")
