"""The schema of each kind of file, joined from those of its stations and drivers."""

from collections.abc import Iterable

from hil.bench.drivers import driver_names, find_driver
from hil.bench.file import BenchFile
from hil.bench.section import WORDS
from hil.schemas.sections import Json, described, schema_of
from hil.station import Role, Station, find_station, station_names
from hil.studies.file import StudyFile
from scenarios.format import BenchStep, ScenarioFile
from scenarios.metrics import LAB
from scenarios.procedure import RECOVERED
from twin.materials.catalogue import MaterialsFile

DRAFT = "http://json-schema.org/draft-07/schema#"


def schemas() -> dict[str, Json]:
    """By the names of their files."""
    stations = [find_station(name) for name in station_names()]
    kinds = {
        "scenario": _scenario(stations),
        "bench": _bench(stations),
        "study": _study(),
        "materials": schema_of(MaterialsFile, "materials"),
    }
    return {
        f"{kind}.schema.json": {"$schema": DRAFT, "title": f"A polytwin {kind} file", **schema}
        for kind, schema in kinds.items()
    }


def _scenario(stations: list[Station]) -> Json:
    file = schema_of(ScenarioFile, "scenario")
    for section in (file, file["properties"]["stations"]["additionalProperties"]):
        _tell_apart(section, stations)
    file["allOf"] += [_when("station", station.name, _checks(station)) for station in stations]
    return file | {"definitions": {station.name: _sections(station) for station in stations}}


def _sections(station: Station) -> Json:
    steps = [schema_of(step, station.name, "timeline") for step in (station.step, BenchStep)]
    sections = {
        key: {"anyOf": [schema_of(getattr(station, key), station.name, key), {"type": "null"}]}
        for key in ("teach", "world", "settings")
    }
    return _keys(**sections, timeline={"items": {"anyOf": steps}}, score={"items": _one_of(station.scorers)})


def _checks(station: Station) -> Json:
    metrics = [metric for scorer in station.scorers.values() for metric in scorer.metrics]
    return _keys(expect={"items": _keys(metric=_one_of([*metrics, *LAB]), event=_one_of([*station.events, RECOVERED]))})


def _bench(stations: list[Station]) -> Json:
    file = schema_of(BenchFile, "bench")
    named = file["properties"]["stations"]
    for section in (file, named["additionalProperties"]):
        _tell_apart(section, stations)
    by_kind = {station.name: _unless("station", _defined(station.name)) for station in stations}
    named["allOf"] = [_keys(**by_kind)]
    definitions = {}
    for station in stations:
        roles = {name: described("roles", name) | _role(role) for name, role in station.roles.items()}
        definitions[station.name] = _keys(roles=_keys(**roles) | {"additionalProperties": False})
    return file | {"definitions": definitions}


def _role(role: Role) -> Json:
    bindings = {}
    for name in driver_names():
        if how := find_driver(name).kinds.get(role.kind.name):
            bindings[name] = schema_of(how.binding, name)
            limits = bindings[name]["properties"]["limits"]
            limits["properties"] = {key: described(key) | limits["additionalProperties"] for key in role.kind.limits}
            limits["additionalProperties"] = False
    cases = [_when("driver", name, binding) for name, binding in bindings.items()]
    # With `base: wire`, an entry without a driver changes some keys of the built-in one.
    cases.append(_unless("driver", bindings[role.wired["driver"]] | {"required": []} if role.wired else False))
    device = {"type": "object", **_keys(driver=described("driver") | _one_of(bindings)), "allOf": cases}
    return {"anyOf": [_one_of(word for word in WORDS if word != "manual" or role.by_hand), device]}


def _study() -> Json:
    file = schema_of(StudyFile, "study")
    factors = file["properties"]["factors"]
    factors["additionalProperties"] = {"anyOf": [factors["additionalProperties"], {"type": "array", "minItems": 1}]}
    return file


def _tell_apart(section: Json, stations: list[Station]) -> None:
    """Its key `station` chooses the definition that applies."""
    section["properties"]["station"] = described("station") | _one_of(station.name for station in stations)
    section["allOf"] = [_when("station", station.name, _defined(station.name)) for station in stations]


def _when(key: str, value: str, then: Json) -> Json:
    return {"if": {"required": [key], "properties": {key: {"const": value}}}, "then": then}


def _unless(key: str, otherwise: Json | bool) -> Json:
    return {"if": {"required": [key]}, "else": otherwise}


def _defined(name: str) -> Json:
    return {"$ref": f"#/definitions/{name}"}


def _keys(**properties: Json) -> Json:
    return {"properties": properties}


def _one_of(words: Iterable[str]) -> Json:
    return {"enum": sorted({*words})}
