"""From a study file to a study whose points are known to load, before any is run."""

import inspect
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

from algorithms.cache import file_sha256
from hil.loading import Overrides, Scenario, assignments_of
from hil.methods import BUILT_IN, MethodChoice, parse_method
from hil.studies.design import Study, most_runs
from hil.studies.factors import CHOOSING, Factor, Level, factor_of, folded, variations
from hil.studies.file import Changes, StudyFile
from hil.studies.job import job_of
from hil.suites import SUITES_FOLDER, find_files
from instruments.errors import InputError, InvalidValue, known_name
from instruments.files.document import Document
from scenarios.metrics import spoken_duration

MAX_RUNS, MAX_STEPS = 100_000, 2049
GRID_STEPS, SEARCH_STEPS = 5, 33
MOST_TRIED = 20
"""Points with one level, before that level is taken to be wrong by itself."""
MOST_SHOWN_METRICS = 8
OVERHEAD_S = 1.5
RESERVED = ("point", "replicate", "seed", "verdict", "reason", "model_was", "rerun", "constants")


def load_study(
    document: Document, method: MethodChoice | None = None, overrides: Overrides = (), cores: int | None = None
) -> Study:
    """Raises InputError."""
    file = document.validate(StudyFile, document.data)
    with document.blaming():
        if isinstance(method, str | Path) and isinstance(path := parse_method(method), Path):
            method = path
        with document.blaming("set"):
            changes = _anchored({"retrain": file.retrain} | folded(file.set), document.path)
        if file.scenario:
            changes |= _anchored({"scenario": file.scenario}, document.path)
        factors = _factors(document, file, is_method_named=method is not None)
        study = Study(document.path, file, factors, changes, assignments_of(overrides), method)
        _require_one_source_of_each_key(study)
        first = _first_to_load(document, study, {})
        if file.rank:
            study = replace(study, factors=[*factors, variations(_assumed(study, first))])
        run_s = OVERHEAD_S + sum(first.duration_s / fit.plan.station.times_real_time for fit in first.fits)
        _require_modest(study, run_s, cores or core_count())
        scenarios = [
            _first_to_load(document, study, {index: level})
            for index, factor in enumerate(study.factors)
            for level in (factor.levels if not factor.is_numeric else (factor.levels[0], factor.levels[-1]))
        ]
        return _with_metrics(replace(study, run_s=run_s, inputs=_inputs(study, scenarios)), scenarios)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _factors(document: Document, file: StudyFile, is_method_named: bool) -> list[Factor]:
    searched = known_name(file.search or list(file.factors)[-1], file.factors, "factor", "search")
    factors = []
    for name, entry in sorted(file.factors.items(), key=lambda item: item[0] == searched):
        with document.blaming("factors", name):
            if name.casefold() in RESERVED:
                raise InvalidValue("the results have a column of this name; for more seeds, raise 'replicates'")
            is_searched = file.design == "search" and name == searched
            steps = 2 if file.design == "sobol" else entry.steps or (SEARCH_STEPS if is_searched else GRID_STEPS)
            factor = factor_of(name, entry, steps if steps <= MAX_STEPS else 2)  # too many are refused below
            if is_searched and not (factor.is_numeric and len(factor.levels) > 1):
                raise InvalidValue("a search goes along two or more numbers; name its factor with 'search'")
            levels = sorted(factor.levels, key=lambda level: level.value) if factor.is_numeric else factor.levels
            levels = [Level(level.value, _anchored(level.changes, document.path)) for level in levels]
        if not (is_method_named and "method" in factor.keys and factor.keys <= {"method", "retrain"}):
            factors.append(replace(factor, levels=levels))
    if not factors:
        raise InvalidValue("with --method, nothing is left to vary", "factors")
    return factors


def _anchored(changes: Changes, study_path: Path) -> Changes:
    """A file that a study names lies beside it."""

    def found(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: found(each) for key, each in value.items()}
        is_file = isinstance(value, str) and os.path.isfile(study_path.parent / os.path.expanduser(value))  # noqa: PTH111, PTH113
        return str((study_path.parent / Path(value).expanduser()).resolve()) if is_file else value

    anchored = found(changes)
    if "scenario" in changes:
        anchored["scenario"] = str(_scenario_file(str(anchored["scenario"])))
    if "method" in changes and not (
        isinstance(method := anchored["method"], str) and Path(method).is_absolute() and Path(method).is_file()
    ):
        try:
            anchored["method"] = known_name(changes["method"], BUILT_IN, "method")
        except InvalidValue as error:
            raise InvalidValue(f"{error}; name your own with --method, since a file never runs code") from error
    if not isinstance(changes.get("retrain", True), bool):
        raise InvalidValue("'retrain' is true or false")
    if "seed" in map(str.casefold, changes):
        raise InvalidValue("the study's own 'seed' and 'replicates' give each run its seed")
    return anchored


def _scenario_file(typed: str) -> Path:
    try:
        paths = find_files([typed])
    except InputError as error:
        raise InvalidValue(str(error), "scenario") from error
    if len(paths) > 1:
        raise InvalidValue(f"{typed} is a suite; name one scenario, such as {paths[0].stem}", "scenario")
    return paths[0].relative_to(SUITES_FOLDER) if paths[0].is_relative_to(SUITES_FOLDER) else paths[0].resolve()


def _require_one_source_of_each_key(study: Study) -> None:
    setters = {each.partition("=")[0].strip().casefold(): "--set" for each in study.assignments}
    if chosen := setters.keys() & {*CHOOSING, "seed"}:
        raise InputError(f"--set {min(chosen)}: in a study, --set changes the scenario's own keys only")
    for factor in study.factors:
        for key in sorted(factor.keys):
            if (
                other := setters.setdefault(key.casefold(), f"the factor {factor.name}")
            ) != f"the factor {factor.name}":
                raise InvalidValue(f"{other} sets {key} too", "factors", factor.name)
    has_own = (all("scenario" in level.changes for level in factor.levels) for factor in study.factors)
    if "scenario" not in study.changes and not any(has_own):
        raise InvalidValue("'scenario' is missing")


def _first_to_load(document: Document, study: Study, fixed: dict[int, Level]) -> Scenario:
    """Of the points with these levels. Those that cannot load beside another factor's level fail by themselves."""
    options = [[fixed[index]] if index in fixed else each.levels for index, each in enumerate(study.factors)]
    refusals = []
    for levels in chain(islice(product(*options), MOST_TRIED), [tuple(each[-1] for each in options)]):
        job = job_of(study, levels, 0)
        try:
            scenario = job.loaded({})
        except InputError as error:
            refusals.append(str(error).removeprefix(f"{SUITES_FOLDER / job.scenario}: --set "))
            continue
        if math.isinf(scenario.duration_s):
            raise InvalidValue(
                f"{scenario.name} runs until it is stopped; give it a duration_s under 'set'", "scenario"
            )
        for factor, level in zip(study.factors, levels, strict=True):
            if not (job.is_retrained or factor.picks_the_model) and any(
                "teach" in key.casefold().split(".") for key in level.changes
            ):
                raise InvalidValue(
                    "a model that stays as calibrated is not taught again; set 'retrain: true'", "factors", factor.name
                )
        return scenario
    blamed = [study.factors[index] for index in fixed] or [
        each for each in study.factors if refusals[0].startswith(tuple(each.keys))
    ]
    if not blamed:
        raise InvalidValue(refusals[0], "set" if refusals[0].startswith(tuple(study.file.set)) else "scenario")
    place = ("factors", blamed[0].name) if blamed[0].entry else ("assumed",)
    raise InvalidValue("".join(f"at {level}: " for level in fixed.values()) + refusals[0], *place)


def _assumed(study: Study, scenario: Scenario) -> dict[str, tuple[Any, Any]]:
    """A constant that the study sets, or that a calibration measured, is no longer assumed."""
    typed = (each.partition("=")[0] for each in study.assignments)
    taken = {key.strip().casefold() for key in chain(study.changes, typed, *(each.keys for each in study.factors))}
    if clash := [key for key in study.file.assumed or () if key.casefold() in taken]:
        raise InvalidValue("the study sets this itself", "assumed", clash[0])
    own = {
        f"{'stations.' * bool(plan.prefix)}{plan.prefix}world.{key}": ends
        for plan in (fit.plan for fit in scenario.fits)
        for key, ends in plan.station.assumed.items()
        if not _is_given(plan.world, key)
    }
    if not (assumed := study.file.assumed or {key: ends for key, ends in own.items() if key.casefold() not in taken}):
        raise InvalidValue("a ranking must withstand some constants; list them under 'assumed'", "rank")
    return assumed


def _is_given(section: Any, dotted_key: str) -> bool:
    first, _, rest = dotted_key.partition(".")
    return first in section.model_fields_set and (not rest or _is_given(getattr(section, first), rest))


def _require_modest(study: Study, run_s: float, cores: int) -> None:
    steps = [each.entry.steps or 0 if each.entry else 0 for each in study.factors]
    shape = [asked if asked > MAX_STEPS else found for asked, found in zip(steps, study.shape, strict=True)]
    if (runs := most_runs(study.file, shape)) > MAX_RUNS:
        time = f"about {spoken_duration(min(runs, 10**30) * run_s / cores)} on {cores} core{'s' * (cores > 1)}"
        raise InvalidValue(f"this makes {runs:,} runs, which would take {time}; the limit is {MAX_RUNS:,}", "factors")
    if max(steps) > MAX_STEPS or study.point_count * study.file.replicates > 10 * MAX_RUNS:
        raise InvalidValue(
            f"the limits are {MAX_STEPS:,} steps a range, and {10 * MAX_RUNS:,} to search in all", "factors"
        )


def _with_metrics(study: Study, scenarios: Sequence[Scenario]) -> Study:
    file, kinds = study.file, {name: kind for each in scenarios for name, kind in each.metric_kinds.items()}
    better = {
        known_name(name, kinds, "metric", "rank", side): side
        for side in ("lower", "higher")
        for name in getattr(file.rank, side, ())
    }
    if file.rank:
        known_name(file.rank.factor, [each.name for each in study.factors[:-1]], "factor", "rank", "factor")
    checked = [check.metric for each in scenarios for check in each.checks if check.metric]
    main = [fit.plan.prefix + fit.plan.station.main_error for fit in scenarios[0].fits if fit.plan.station.main_error]
    named = [known_name(name, kinds, "metric", "metrics", index) for index, name in enumerate(file.metrics)]
    shown = [*named, *better] or list(dict.fromkeys(checked or main))[:MOST_SHOWN_METRICS]
    if file.design == "search" and (unchecked := [each.name for each in scenarios if not each.checks]):
        raise InvalidValue(f"a search needs checks, and {unchecked[0]} has none", "design")
    return replace(study, metrics={name: kinds[name] for name in shown}, better=better)


def _inputs(study: Study, scenarios: Sequence[Scenario]) -> dict[str, str]:
    def paths(scenario: Scenario) -> Iterator[Any]:
        yield scenario.path
        for plan in (fit.plan for fit in scenario.fits):
            yield from (plan.model_path, *dict(plan.world).values())
            if inspect.isfunction(factory := plan.method.factory) or inspect.isclass(factory):
                yield (
                    Path(getattr(inspect.getmodule(factory), "__file__", ""))
                    if study.method and factory.__module__ != "__main__" and not isinstance(study.method, Path)
                    else None
                )

    found = {
        each.resolve()
        for each in chain([study.method], *map(paths, scenarios))
        if isinstance(each, Path) and each.is_file()
    }
    return {str(path): file_sha256(path) for path in sorted(found) if not path.is_relative_to(SUITES_FOLDER)}
