"""One run of a study, as it goes to a worker and as it comes back."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hil.loading import Scenario, assignments_of, load_scenario, read_document
from hil.methods import MethodChoice, parse_method
from hil.studies.design import Study
from hil.studies.factors import Level
from hil.suites import SUITES_FOLDER


@dataclass(frozen=True)
class Job:
    scenario: Path
    """A built-in one is relative to the suites, since a cluster's workers may have them elsewhere."""
    assignments: Sequence[str]
    method: MethodChoice | None
    seed: int
    is_retrained: bool
    inputs: Mapping[str, str]
    models: Mapping[str, bytes] = field(default_factory=dict)
    """As calibrated, by the key that names each in the scenario."""
    returns_models: bool = False

    def loaded(self, models: Mapping[str, Path]) -> Scenario:
        document = read_document(SUITES_FOLDER / self.scenario, self._with(models), self.seed)
        return load_scenario(document, None if self.method is None else parse_method(self.method))

    @property
    def method_name(self) -> str:
        return getattr(parse_method(self.method), "name", "") if callable(self.method) else str(self.method or "")

    def command(self, models: Mapping[str, Path]) -> str:
        """Runs it again, with its recording and report."""
        words = ["hil", "run", str(self.scenario) if self.scenario.is_absolute() else self.scenario.stem]
        words += ["--seed", str(self.seed), *["--method", self.method_name] * bool(self.method)]
        return shlex.join(words + [word for each in self._with(models) for word in ("--set", each)])

    def _with(self, models: Mapping[str, Path]) -> list[str]:
        return [*self.assignments, *assignments_of(models)]


@dataclass(frozen=True)
class Row:
    verdict: str
    reason: str
    is_answer: bool = False
    """The twin gave it. A run that crashed, was refused or lost its worker is none, and is tried again on resuming."""
    model: str = ""
    data_source: str = ""
    checks: Mapping[str, str] = field(default_factory=dict)
    """Each check's status, by its title."""
    metrics: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """The value, and the ends of its interval."""
    wall_s: float = 0
    models: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def has_passed(self) -> bool | None:
        return self.verdict == "pass" if self.is_answer else None


def job_of(study: Study, levels: Iterable[Level], replicate: int) -> Job:
    """Every point of a replicate has one seed, so that they differ by their factors alone."""
    own = {key: value for level in levels for key, value in level.changes.items()}
    shared = {key: value for key, value in study.changes.items() if key not in own}
    scenario, method, retrain = (own.pop(key, shared.pop(key, None)) for key in ("scenario", "method", "retrain"))
    assignments = [*assignments_of(shared), *study.assignments, *assignments_of(own)]
    assignments.sort(key=lambda each: each.partition("=")[0].count("."))  # or a whole section would wipe out its key
    return Job(Path(scenario), assignments, study.method or method, study.file.seed + replicate, retrain, study.inputs)


def calibration_of(study: Study, levels: Sequence[Level], replicate: int) -> Job:
    """The run whose model serves this point."""
    kept = [level for factor, level in zip(study.factors, levels, strict=True) if factor.picks_the_model]
    return job_of(study, kept, replicate)
