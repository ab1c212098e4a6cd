"""The bench file, and the two benches that need none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from hil.bench.drivers import driver_names, find_driver
from hil.bench.section import WORDS, Fill, Section, require_a_workable_mix, require_no_clash
from hil.station import Role, Station, find_station
from instruments.binding import LinkAddress
from instruments.errors import InputError, InvalidValue, blaming, known_name
from instruments.files.document import Document
from instruments.files.schema import PlainName, Schema
from twin.emulators.faults import WIRE_FAULTS

BENCHES = {
    "twin": "virtual instruments",
    "wire": "real drivers, talking to the twin's emulators over ptys, TCP and an emulated USB",
}
EMULATED = (*WIRE_FAULTS, "opencv", "dma-folder")


class SectionFile(Schema):
    station: str | None = None
    roles: dict[str, Any] = Field(default_factory=dict)
    operator: LinkAddress | None = None
    """Of a served twin. Without one, the operator is a person."""
    sample_delay_s: Annotated[float, Field(ge=-86_400, le=86_400)] = 0
    """From the sensor to the place where grab samples are taken."""


class BenchFile(SectionFile):
    version: Literal[1] = 1
    base: Literal["hardware", "wire"] = "hardware"
    """With `wire`, the twin's emulators stand in for whatever is at the addresses."""
    stations: dict[PlainName, SectionFile] = Field(default_factory=dict, max_length=16)

    @model_validator(mode="after")
    def _one_way_to_name_stations(self) -> Self:
        if not (self.stations or self.station):
            raise InvalidValue("'station' is missing")
        for key in sorted(self.model_fields_set & {*SectionFile.model_fields} if self.stations else ()):
            raise InvalidValue(f"with 'stations', '{key}' belongs under each station's name", key)
        return self


@dataclass(frozen=True)
class Bench:
    base: str
    path: Path | None = None
    sections: Mapping[str, Section] = field(default_factory=dict)

    @property
    def is_real_time(self) -> bool:
        return self.base == "hardware"

    def section_for(self, name: str, station: Station) -> Section | None:
        """`name` is the station's in a scenario that has several."""
        own = {key: section for key, section in self.sections.items() if section.station is station}
        if name in own or (len(own) == 1 and not (name and self.is_real_time)):
            return own.get(name) or next(iter(own.values()))
        if self.is_real_time:
            return None
        fills = {name: "virtual" if self.base == "twin" else _wired(role) for name, role in station.roles.items()}
        return Section(station, fills)


def find_bench(choice: str | Path) -> Bench:
    if Path(choice).is_file():
        return read_bench(Document(Path(choice)))
    if Path(choice).suffix:
        raise InputError(f"--bench {choice}: no such file")
    with blaming("--bench"):
        return Bench(known_name(choice, BENCHES, "bench"))


def is_bench(document: Document) -> bool:
    def keys(section: Any) -> dict[str, Any]:
        return {key.casefold(): value for key, value in section.items()} if isinstance(section, dict) else {}

    top = keys(document.data)
    return "base" in top or any("roles" in keys(each) for each in (top, *keys(top.get("stations")).values()))


def read_bench(document: Document) -> Bench:
    file = document.validate(BenchFile, document.data)
    sections = {
        name: _section(document, section, section.station or name, file.base, ("stations", name))
        for name, section in file.stations.items()
    } or {"": _section(document, file, str(file.station), file.base, ())}
    if file.base == "hardware":
        require_no_clash(list(sections.values()))
    else:
        for section in sections.values():
            require_no_clash([section])
    return Bench(file.base, document.path, sections)


def _wired(role: Role) -> Fill:
    if not role.wired:
        return "virtual"
    return find_driver(role.wired["driver"]).kinds[role.kind.name].binding.model_validate(role.wired)


def _section(document: Document, file: SectionFile, name: str, base: str, place: tuple[str, ...]) -> Section:
    with document.blaming(*place):
        station = find_station(name)
        written = {known_name(key, station.roles, "role", "roles", key): entry for key, entry in file.roles.items()}
        if base == "hardware" and (missing := [role for role in station.roles if role not in written]):
            raise InvalidValue(f"'{missing[0]}' is missing; give it a driver, or write {', '.join(WORDS)}", "roles")
    fills = {
        name: _fill(document, role, written[name], base, (*place, "roles", name)) if name in written else _wired(role)
        for name, role in station.roles.items()
    }
    section = Section(
        station,
        fills,
        file.operator if base == "hardware" else None,
        file.sample_delay_s,
        lambda cause, role: document.error(cause, *place, "roles", role),
    )
    require_a_workable_mix(section)
    return section


def _fill(document: Document, role: Role, entry: Any, base: str, place: tuple[str, ...]) -> Fill:
    kind = role.kind
    with document.blaming(*place):
        if not isinstance(entry, dict):
            if (word := known_name(entry, WORDS, "word")) == "manual" and not role.by_hand:
                raise InvalidValue(f"a person cannot stand in for this {kind.name}")
            return word
        entry = {key.casefold(): value for key, value in entry.items()}
        if base == "wire" and "driver" not in entry:
            entry = {**(role.wired or {}), **entry}
        if "driver" not in entry:
            raise InvalidValue("'driver' is missing")
        name = known_name(entry["driver"], driver_names(), "driver", "driver")
        if not (how := find_driver(name).kinds.get(kind.name)):
            fitting = ", ".join(other for other in driver_names() if kind.name in find_driver(other).kinds)
            raise InvalidValue(f"{name} does not drive a {kind.name}; use one of {fitting}", "driver")
        if base == "wire" and name not in EMULATED:
            raise InvalidValue(f"{name} has no emulator, so it cannot run with 'base: wire'", "driver")
        binding = document.validate(how.binding, entry | {"driver": name}, *place)
        if binding.limits and not kind.limits:
            raise InvalidValue(f"a {kind.name} has no limits", "limits")
        limits = {known_name(key, kind.limits, "limit", "limits", key): value for key, value in binding.limits.items()}
        if binding.control and kind.is_hazard and (missing := [key for key in kind.limits if key not in limits]):
            raise InvalidValue(f"a {kind.name} that is controlled needs limits: {{{missing[0]}: ...}}")
        if kind.writes and not (kind.is_hazard or binding.control) and "control" in binding.model_fields_set:
            raise InvalidValue(f"a {kind.name} cannot only be observed", "control")
        return binding.model_copy(update={"limits": limits})
