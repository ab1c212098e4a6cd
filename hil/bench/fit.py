"""How a scenario's station meets its part of a bench: what is used, what is refused and what must be skipped."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hil.bench.file import Bench
from hil.bench.section import Section
from hil.station import Plan, Script
from scenarios.format import BenchStep
from twin.emulators.faults import WIRE_FAULTS


@dataclass(frozen=True)
class Fit:
    plan: Plan
    bench: Bench
    section: Section
    uses_all: bool = False
    """There is no scenario to leave a role out."""

    @cached_property
    def roles(self) -> list[str]:
        """Those in use, in the order of the safe stop."""
        return [
            role for role, fill in self.section.fills.items() if fill != "absent" and self._use(role) != "leaves out"
        ]

    @property
    def controlled(self) -> list[str]:
        return [role for role in self.roles if self._use(role) == "controls"]

    def _use(self, role: str) -> str:
        return "controls" if self.uses_all else self.plan.station.use_of(role, self.plan.settings)

    @property
    def real(self) -> list[str]:
        """The roles whose devices are not part of this process's twin."""
        return [role for role in self.roles if self.bench.is_real_time and self.section.is_real(role)]

    @property
    def has_twin(self) -> bool:
        return len(self.real) < len(self.roles)

    @property
    def real_sensors(self) -> list[str]:
        return [role for role in self.real if self.plan.station.roles[role].kind.is_sensor]

    @property
    def truth(self) -> str:
        return "timeline" if self.real_sensors else "twin"

    @property
    def is_simulated(self) -> bool:
        return all(self.section.bindings[role].served for role in self.real_sensors)

    @property
    def world_needs_a_person(self) -> bool:
        return not self.is_simulated or bool(self.real_sensors and not self.section.operator)

    @property
    def label(self) -> str:
        if not self.bench.is_real_time:
            return self.bench.base
        bindings = self.section.bindings
        served = [role in bindings and bindings[role].served for role in self.real]
        kinds = {"served" if each else "hardware" for each in served} | ({"twin"} if self.has_twin else set())
        return kinds.pop() if len(kinds) == 1 else "mixed"

    @property
    def data_source(self) -> str:
        scored = f"scored by the {self.truth}"
        if self.label == "mixed":
            served = {role for role, binding in self.section.bindings.items() if binding.served}
            kinds = {
                role: "served" if role in served else "real" if role in self.real else "virtual" for role in self.roles
            }
            return f"mixed ({', '.join(f'{role} {kind}' for role, kind in kinds.items())}), {scored}"
        words = {"hardware": f"measured, {scored}", "served": f"simulated by a served twin, {scored}"}
        return words.get(self.label, self.plan.data_source)

    @cached_property
    def _script(self) -> Script:
        return self.plan.station.script(self.plan, lambda topic, data: None)

    def why_a_person_is_needed(self) -> str:
        if manual := [role for role in self.real if self.section.fills[role] == "manual"]:
            return f"its {manual[0]} is manual"
        asking = [role for role in self.real if self.section.bindings[role].asks_the_operator]
        if asking and self.world_needs_a_person:
            return f"the driver of its {asking[0]} asks for help"
        has_prompts = any(map(self._script.prompt, self.plan.timeline)) if self.world_needs_a_person else False
        has_samples = any(step.sample for step in self.plan.bench_steps)
        if self.world_needs_a_person and (has_prompts or has_samples or self._script.has_requests()):
            return "samples must be loaded"
        return ""

    def why_skipped(self, step: Any) -> str:
        if not isinstance(step, BenchStep):
            is_possible = not self.world_needs_a_person or self._script.prompt(step) is not None
            return "" if is_possible else "only the twin can do this"
        if step.sample:
            return ""
        binding = self.section.bindings.get(str(step.device)) if step.device in self.roles else None
        if not binding or (self.bench.is_real_time and not (binding.served and self.section.operator)):
            return f"{step.device} is not on an emulated wire"
        return "" if step.wire_fault in WIRE_FAULTS.get(binding.driver, ()) else f"{binding.driver} has no such fault"

    def require_workable(self) -> None:
        """Raises InputError."""
        plan, section = self.plan, self.section
        for role, fill in section.fills.items():
            use = self._use(role)
            if fill == "absent" and use in ("controls", "reads"):
                raise section.error("it is absent, but the scenario needs it", role)
            if use == "controls" and not section.may_control(role):
                raise section.error("it is only observed, but the scenario commands it; add 'control: true'", role)
        for role, limit, value, setting in plan.station.demands(plan):
            most = section.bindings[role].limits.get(limit) if role in {*section.bindings} & {*self.roles} else None
            if most is not None and value > most:
                raise section.error(f"{limit} is {most:g}, but the scenario's {setting} asks for {value:g}", role)
        if not (self.is_simulated or plan.method.is_named) and plan.station.is_twin_taught(plan):
            cause = "the default method was taught on the twin; to try it on a real sensor, name it: --method default"
            raise section.error(cause, self.real_sensors[0])
