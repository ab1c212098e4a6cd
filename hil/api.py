"""Running, checking and listing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hil.bench.drivers import driver_names, find_driver
from hil.bench.file import BENCHES, Bench, find_bench, is_bench, read_bench
from hil.calibration.file import check_calibration, is_calibration
from hil.loading import NotOnBench, Overrides, Scenario, load_scenario, read_document
from hil.methods import MethodChoice, parse_method
from hil.operator.person import has_terminal
from hil.results import RunResult, ScenarioResult
from hil.station import Station, find_station, station_names
from hil.studies.file import is_study
from hil.suites import built_in_studies, built_in_suites, find_files, words_under
from instruments.errors import InputError
from instruments.files.document import Document
from instruments.manual import Prompt
from scenarios.procedure import Progress
from twin.dma.stock import grades
from twin.dma.world import DmaWorld
from twin.materials.catalogue import MaterialsFile, load_catalogue
from twin.materials.recipe import Recipe


def run(
    *targets: str | Path,
    bench: str | Path | None = None,
    method: MethodChoice | None = None,
    seed: int | None = None,
    overrides: Overrides = (),
    out: str | Path | None = None,
    operator: Prompt | None = None,
    live: bool = False,
    progress: Progress = lambda activity, fraction: None,
    on_result: Callable[[ScenarioResult], None] = lambda result: None,
) -> RunResult:
    """Run scenarios, suites, files or folders. Raises InputError before anything runs if one of them is wrong."""
    scenarios = _loaded(targets, None if bench is None else find_bench(bench), method, seed, overrides)
    runnable = [each for each in scenarios if isinstance(each, Scenario)]
    for each in runnable if not (operator or has_terminal()) else ():
        if why := next(filter(None, (fit.why_a_person_is_needed() for fit in each.fits)), ""):
            raise InputError(f"{each.path}: on this bench it needs a person, as {why}, but there is no terminal")

    from hil.running.sequence import run_in_turn  # slow to import, so bad input is refused first

    return run_in_turn(scenarios, out, operator, live, progress, on_result)


def check(*targets: str | Path, bench: str | Path | None = None, overrides: Overrides = ()) -> list[Path]:
    """Validate scenario, study, materials, bench and calibration files without touching a device. Raises InputError."""
    paths, found_bench = find_files(targets), None if bench is None else find_bench(bench)
    for path in paths:
        document = read_document(path, overrides)
        if is_study(document):
            from hil.studies.loading import load_study

            load_study(Document(path), None, overrides)
        elif "materials" in map(str.casefold, document.data):
            document.validate(MaterialsFile, document.data)
        elif is_calibration(document):
            check_calibration(document)
        elif is_bench(document):
            read_bench(document)
        else:
            load_scenario(document, None, found_bench)
    return paths


@dataclass(frozen=True)
class Contents:
    suites: Mapping[str, Mapping[str, str]]
    """Each suite's scenarios, with their descriptions."""
    studies: Mapping[str, str]
    """With their questions."""
    stations: Mapping[str, Station]
    benches: Mapping[str, str]
    drivers: Mapping[str, Sequence[str]]
    """With the kinds of role that each fills."""
    materials: Mapping[str, Recipe]
    grades: Mapping[str, Recipe]
    """For the melt station, which takes the materials too."""
    dma_grades: Sequence[str]


def contents() -> Contents:
    """What exists."""
    return Contents(
        {
            suite: {path.stem: words_under("description", path) for path in paths}
            for suite, paths in built_in_suites().items()
        },
        {name: words_under("question", path) for name, path in built_in_studies().items()},
        {name: find_station(name) for name in station_names()},
        BENCHES,
        {name: list(find_driver(name).kinds) for name in driver_names()},
        load_catalogue(),
        load_catalogue(shelves=["grades"]),
        list(grades(DmaWorld())),
    )


def _loaded(
    targets: Sequence[str | Path],
    bench: Bench | None,
    method: MethodChoice | None,
    seed: int | None,
    overrides: Overrides,
) -> list[Scenario | NotOnBench]:
    chosen, loaded = None if method is None else parse_method(method), dict[str, Scenario | NotOnBench]()
    for path in find_files(targets):
        if path.parent in map(Path, targets) and any(
            test(Document(path)) for test in (is_bench, is_calibration, is_study)
        ):
            continue  # it lies in a folder of scenarios
        if is_study(document := read_document(path, overrides, seed)):
            raise InputError(f"{path}: this is a study; run it with 'hil study'")
        try:
            scenario: Scenario | NotOnBench = load_scenario(document, chosen, bench)
        except NotOnBench as lacking:
            scenario = lacking
        if (other := loaded.setdefault(scenario.name.casefold(), scenario)).path.resolve() != path.resolve():
            raise document.error(f"{other.path} has this name too", "name")
    if not any(isinstance(each, Scenario) for each in loaded.values()):
        raise next(iter(loaded.values()), InputError(f"{targets[0] if targets else ''}: it holds no scenario"))  # type: ignore[misc]
    return list(loaded.values())
