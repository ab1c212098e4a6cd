"""From a scenario file to plans that are known to be runnable, before any device is touched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hil.methods import BUILT_IN
from hil.station import Method, Plan, find_station
from instruments.errors import InvalidValue, known_name
from instruments.files.document import Document
from instruments.streams import Streams
from scenarios.checks import Check
from scenarios.format import ScenarioFile, StationSection
from scenarios.model_file import read_model


@dataclass(frozen=True)
class Scenario:
    path: Path
    name: str
    description: str
    seed: int
    duration_s: float
    plans: Sequence[Plan]
    checks: Sequence[Check]
    skipped: Mapping[int, str]
    """Why the check at each of these indices does not apply."""


def load_scenario(document: Document, method: Method | Path | None = None) -> Scenario:
    file = document.validate(ScenarioFile, document.data)
    plans = [
        _plan(document, file, f"{name}.", section, ("stations", name), method)
        for name, section in file.stations.items()
    ] or [_plan(document, file, "", file, (), method)]
    checks, skipped = [], {}
    for index, check in enumerate(file.expect):
        with document.blaming("expect", index):
            checks.append(_checked(check, plans, file.duration_s))
            if check.unless and _is_set(check.unless, plans):
                skipped[index] = f"does not apply when {check.unless} is set"
    return Scenario(document.path, file.name, file.description, file.seed, file.duration_s, plans, checks, skipped)


def _plan(
    document: Document,
    file: ScenarioFile,
    prefix: str,
    section: StationSection,
    place: tuple[str, ...],
    chosen: Method | Path | None,
) -> Plan:
    with document.blaming(*place):
        station = find_station(section.station)
        world = document.validate(station.world, section.world, *place, "world")
        settings = document.validate(station.settings, section.settings, *place, "settings")
        teach = document.validate(station.teach, section.teach, *place, "teach")
        timeline = [
            document.validate(station.step, step, *place, "timeline", i) for i, step in enumerate(section.timeline)
        ]
        for index, step in enumerate(timeline):
            if step.at_s >= file.duration_s:
                raise InvalidValue(f"this is not before the end, at {file.duration_s:g} s", "timeline", index, "at_s")
        added = [known_name(name, station.scorers, "scorer", "score", i) for i, name in enumerate(section.score or [])]

        model_path = chosen if isinstance(chosen, Path) else section.model
        model = read_model(model_path) if model_path else None
        method = chosen if isinstance(chosen, Method) else Method(section.method)
        if model:
            if model.manifest.get("station") != station.name:
                raise InvalidValue(f"{model_path} is not a model of the {station.name} station", "model")
            if isinstance(chosen, Path) or (not chosen and "method" not in section.model_fields_set):
                method = Method(str(model.manifest.get("method")))
            if method.name not in BUILT_IN and not method.factory:
                raise InvalidValue(f"{model_path} was taught with a user's own method; name it with --method", "model")

        return station.resolve(
            Plan(
                station,
                prefix,
                Streams(file.seed, prefix or f"{station.name}."),
                file.duration_s,
                method,
                world,
                settings,
                None if model else teach,
                model_path,
                model,
                timeline,
                list(dict.fromkeys([next(iter(station.scorers)), *added])),
            )
        )


def _checked(check: Check, plans: Sequence[Plan], duration_s: float) -> Check:
    """With its metric or event spelt as the station spells it."""
    if check.event is not None:
        if check.after_s + (check.within_s or 0) > duration_s:
            raise InvalidValue(f"this window ends after the run does, at {duration_s:g} s")
        events = [plan.prefix + event for plan in plans for event in plan.station.events]
        return check.model_copy(update={"event": known_name(check.event, events, "event", "event")})
    scorer_of = {
        plan.prefix + metric: (name, name in plan.score)
        for plan in plans
        for name, scorer in plan.station.scorers.items()
        for metric in scorer.metrics
    }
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
