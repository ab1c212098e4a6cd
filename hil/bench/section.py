"""What fills each of one station's roles, and which mixes are refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

from pydantic import ValidationError

from hil.bench.drivers import find_driver
from hil.station import Station
from instruments.binding import Binding, Opener, PartOf
from instruments.errors import InputError
from instruments.files.schema import Schema

WORDS = ("virtual", "manual", "absent")

Fill = Binding | str
"""A device, or one of WORDS."""


@dataclass(frozen=True)
class Section:
    """One station's part of a bench."""

    station: Station
    fills: Mapping[str, Fill]
    """For every role, in the order of the safe stop."""
    operator: str | None = None
    sample_delay_s: float = 0
    error: Callable[[str, str], InputError] = lambda cause, role: InputError(f"{role}: {cause}")

    @property
    def bindings(self) -> dict[str, Binding]:
        return {role: fill for role, fill in self.fills.items() if isinstance(fill, Binding)}

    def is_real(self, role: str) -> bool:
        return self.fills[role] not in ("virtual", "absent")

    def may_control(self, role: str) -> bool:
        fill = self.fills[role]
        return fill.control or not self.station.roles[role].kind.is_hazard if isinstance(fill, Binding) else True

    def without_absent(self, settings: Schema) -> Schema:
        for role in (role for role, fill in self.fills.items() if fill == "absent"):
            try:
                settings = type(settings).model_validate(dict(settings) | dict(self.station.roles[role].when_absent))
            except ValidationError:
                raise self.error("it is absent, but the scenario needs it", role) from None
        return settings

    def host_of(self, role: str) -> str:
        """The role whose instrument fills this one. Usually itself."""
        roles, binding = self.station.roles, self.bindings[role]
        if not isinstance(how := find_driver(binding.driver).kinds[roles[role].kind.name], PartOf):
            return role
        for name, other in self.bindings.items():
            if (roles[name].kind.name, other.driver, other.address) == (how.kind, binding.driver, binding.address):
                return name
        raise self.error(f"it is switched through a {how.kind}, so one must have this driver and address", role)


def require_a_workable_mix(section: Section) -> None:
    for name, role in section.station.roles.items():
        if name in section.bindings and not section.may_control(host := section.host_of(name)) and host != name:
            raise section.error(f"it is switched through {host}, which is only observed", name)
        for guard in role.guarded_by if section.is_real(name) and section.may_control(name) else ():
            if section.fills[guard] == "virtual":
                raise section.error(f"it is real, but {guard}, which guards it, is virtual; that would be unsafe", name)
    for name, role in section.station.roles.items():
        for other in role.coupled_to if section.fills[name] == "virtual" else ():
            if section.is_real(other):
                advice = "give it a driver" + ", or write manual" * bool(role.by_hand)
                raise section.error(f"it is virtual, so it cannot work with the real {other}; {advice}", name)


def require_no_clash(sections: list[Section]) -> None:
    opened = [
        (section, role, binding)
        for section in sections
        for role, binding in section.bindings.items()
        if isinstance(find_driver(binding.driver).kinds[section.station.roles[role].kind.name], Opener)
    ]
    for (_, first, one), (section, second, other) in combinations(opened, 2):
        if one.address == other.address and (cause := other.conflict_with(one)):
            raise section.error(f"{first} has this address too, but {cause}", second)
