"""From a scenario file to plans that are known to be runnable, before any device is touched."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel

from hil.bench.file import Bench
from hil.bench.fit import Fit
from hil.bench.section import Section
from hil.methods import BUILT_IN
from hil.own_data.placing import as_method, is_trained, teach_for
from hil.station import Method, Plan, Station, find_station
from instruments.errors import InputError, InvalidValue, Place, known_name
from instruments.files.document import Document
from instruments.streams import Streams
from scenarios.checks import Check
from scenarios.format import BenchStep, ScenarioFile, StationSection
from scenarios.line.metrics import kinds as line_kinds
from scenarios.metrics import LAB, MetricKind
from scenarios.model_file import StoredModel, read_model
from scenarios.procedure import RECOVERED
from twin.emulators.faults import WIRE_FAULTS

if TYPE_CHECKING:
    from hil.line.plan import LinePlan

Overrides = Mapping[str, Any] | Sequence[str]
"""Values by dotted key, or `KEY=VALUE` strings as on the command line."""


@dataclass(frozen=True)
class Scenario:
    path: Path
    name: str
    description: str
    seed: int
    duration_s: float
    bench: Bench
    fits: Sequence[Fit]
    checks: Sequence[Check]
    skipped: Mapping[int, str]
    """Why the check at each of these indices does not apply."""
    line: LinePlan | None = None

    @property
    def metric_kinds(self) -> dict[str, MetricKind]:
        return (line_kinds(self.line.section.compare) if self.line else {}) | {
            plan.prefix + name: kind
            for plan in (fit.plan for fit in self.fits)
            for scorer in plan.score
            for name, kind in plan.station.scorers[scorer].metrics.items()
        }


class NotOnBench(InputError):
    def __init__(self, path: Path, name: str, bench: Bench, station: str) -> None:
        super().__init__(f"{bench.path} has no station '{station}', which {name} needs")
        self.path, self.name = path, name


def assignments_of(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [f"{key}={json.dumps(value, default=str, ensure_ascii=False)}" for key, value in overrides.items()]
    return list(overrides)


def read_document(path: Path, overrides: Overrides = (), seed: int | None = None) -> Document:
    document = Document(path)
    for assignment in [*assignments_of(overrides), *[f"seed={seed}"] * (seed is not None)]:
        key, equals, text = assignment.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {assignment}: expected KEY=VALUE, such as world.noise_scale=2")
        document.override(key.strip(), text)
        if (steps := key.strip().split("."))[-1].casefold() == "model":
            document.remove(*steps[:-1], "teach")
    return document


def load_scenario(document: Document, method: Method | Path | None = None, bench: Bench | None = None) -> Scenario:
    file = document.validate(ScenarioFile, document.data)
    bench, duration_s = bench or Bench(file.bench), math.inf if file.duration_s is None else file.duration_s
    fits: list[Fit] = []
    for name, written in (file.stations or {"": file}).items():
        place = ("stations", name) if name else ()
        with document.blaming(*place):
            station = find_station(written.station)
        if not (section := bench.section_for(name, station)):
            raise NotOnBench(document.path, file.name, bench, name or station.name)
        has_twin = not bench.is_real_time or bool(section.operator) or "virtual" in section.fills.values()
        plan = _plan(
            document, file.seed, duration_s, f"{name}." * bool(name), written, place, method, section, has_twin
        )
        fits.append(Fit(plan, bench, section))
        fits[-1].require_workable()
    plans, checks, skipped, line = [fit.plan for fit in fits], [], {}, None
    if file.line:
        from hil.line.plan import joined

        if bench.is_real_time:
            raise document.error(f"a line runs on twin or wire, and not on {bench.path}", "line")
        with document.blaming():
            line, plans = joined(file.line, plans, {f"{name}.": each.timeline for name, each in file.stations.items()})
        fits = [replace(fit, plan=plan) for fit, plan in zip(fits, plans, strict=True)]
    for index, check in enumerate(file.expect):
        with document.blaming("expect", index):
            checks.append(_checked(check, plans, duration_s, line_kinds(file.line.compare) if file.line else ()))
            if check.unless and _is_set(check.unless, plans):
                skipped[index] = f"does not apply when {check.unless} is set"
    return Scenario(
        document.path, file.name, file.description, file.seed, duration_s, bench, fits, checks, skipped, line
    )


def _plan(
    document: Document,
    seed: int,
    duration_s: float,
    prefix: str,
    section: StationSection,
    place: tuple[str, ...],
    chosen: Method | Path | None,
    on_bench: Section,
    has_twin: bool,
) -> Plan:
    station = on_bench.station
    with document.blaming(*place):
        world = document.validate(station.world, section.world, *place, "world")
        settings = on_bench.without_absent(document.validate(station.settings, section.settings, *place, "settings"))
        teach = document.validate(station.teach, section.teach, *place, "teach")
        steps = [_step(document, station, step, (*place, "timeline", i)) for i, step in enumerate(section.timeline)]
        for index, step in enumerate(steps):
            if step.at_s is not None and step.at_s >= duration_s:
                raise InvalidValue(f"this is not before the end, at {duration_s:g} s", "timeline", index, "at_s")
        own = [index for index, step in enumerate(steps) if not isinstance(step, BenchStep)]
        added = [known_name(name, station.scorers, "scorer", "score", i) for i, name in enumerate(section.score or [])]

        method, model, model_path, teach, trained = _source(document, station, section, place, chosen, teach)
        plan = Plan(
            station,
            prefix,
            Streams(seed, prefix or f"{station.name}."),
            duration_s,
            method,
            world,
            settings,
            None if model else teach,
            model_path,
            model,
            [steps[index] for index in own],
            [step for step in steps if isinstance(step, BenchStep)],
            list(dict.fromkeys([next(iter(station.scorers)), *added])),
            has_twin,
        )
        try:
            plan = station.resolve(plan)
        except InvalidValue as error:
            if error.place[:1] == ("timeline",) and len(error.place) > 1 and own:  # it counted only its own steps
                error.place = ("timeline", own[int(error.place[1])], *error.place[2:])
            raise
        return replace(plan, method=as_method(*trained, plan)) if trained else plan


class _Source(NamedTuple):
    """Where a station's method and model come from."""

    method: Method
    model: StoredModel | None
    model_path: Path | None
    teach: Any
    trained: tuple[StoredModel, Path] | None
    """A model from `hil train`, which takes the method's place."""


def _source(
    document: Document,
    station: Station,
    section: StationSection,
    place: tuple[str, ...],
    chosen: Method | Path | None,
    teach: Any,
) -> _Source:
    model_path = chosen if isinstance(chosen, Path) else section.model
    model = read_model(model_path) if model_path else None
    method = (
        chosen if isinstance(chosen, Method) else Method(section.method, None, "method" in section.model_fields_set)
    )
    trained = None
    if model_path and model and is_trained(model):
        trained, model, model_path = (model, model_path), None, None
        # Beside --method, a scenario's own station model still stands in for teaching.
        if section.model and not is_trained(own_model := read_model(section.model)):
            model, model_path = own_model, section.model
        elif section.model:
            teach = document.validate(station.teach, teach_for(*trained, station.name), *place, "model")
        if isinstance(chosen, Method):
            trained = None
    if model:
        if model.manifest.get("station") != station.name:
            raise InvalidValue(f"{model_path} is not a model of the {station.name} station", "model")
        if isinstance(chosen, Path) or (not chosen and "method" not in section.model_fields_set):
            method = Method(str(model.manifest.get("method")))
        if method.name not in BUILT_IN and not (method.factory or trained):
            raise InvalidValue(f"{model_path} was taught with a user's own method; name it with --method", "model")
    return _Source(method, model, model_path, teach, trained)


def _step(document: Document, station: Station, written: Any, place: Place) -> Any:
    if not (isinstance(written, dict) and {"sample", "wire_fault"} & {*map(str.casefold, written)}):
        return document.validate(station.step, written, *place)
    if (step := document.validate(BenchStep, written, *place)).sample:
        return step
    faults = {name: WIRE_FAULTS.get((role.wired or {}).get("driver", "")) for name, role in station.roles.items()}
    with document.blaming(*place):
        device = known_name(step.device, [name for name in faults if faults[name]], "device on a wire", "device")
        fault = known_name(step.wire_fault, faults[device] or (), f"wire fault of {device}", "wire_fault")
    return step.model_copy(update={"device": device, "wire_fault": fault})


def _checked(check: Check, plans: Sequence[Plan], duration_s: float, of_line: Collection[str]) -> Check:
    """With its metric or event spelt as the station spells it."""
    if check.after_s + (check.within_s or 0) > duration_s:
        raise InvalidValue(f"this window ends after the run does, at {duration_s:g} s")
    if check.error is not None:
        return check
    if check.event is not None:
        events = [plan.prefix + event for plan in plans for event in (*plan.station.events, RECOVERED)]
        return check.model_copy(update={"event": known_name(check.event, events, "event", "event")})
    scorer_of = (
        {
            plan.prefix + metric: (name, name in plan.score)
            for plan in plans
            for name, scorer in plan.station.scorers.items()
            for metric in scorer.metrics
        }
        | {plan.prefix + metric: ("", True) for plan in plans for metric in LAB}
        | dict.fromkeys(of_line, ("", True))
    )
    metric = known_name(check.metric, scorer_of, "metric", "metric")
    scorer_name, is_scored = scorer_of[metric]
    if not is_scored:
        raise InvalidValue(f"'{metric}' needs '{scorer_name}' in the list under 'score'", "metric")
    return check.model_copy(update={"metric": metric})


def _is_set(dotted_key: str, plans: Sequence[Plan]) -> bool:
    value: Any = {}
    for plan in plans:
        sections = {"world": plan.world, "settings": plan.settings}
        value |= {plan.prefix.rstrip("."): sections} if plan.prefix else sections
    for key in dotted_key.split("."):
        entries = dict(value) if isinstance(value, dict | BaseModel) else {}
        value = entries[known_name(key, entries, "key", "unless")]
    return bool(value)
