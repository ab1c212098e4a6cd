"""Two runs side by side."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, ValidationError

from instruments.errors import InputError, nearest_hint
from instruments.files.text import read_text

RELATIVE_MARGIN, LEAST_MARGIN = 0.1, 0.02
BY_MATERIAL = "material"
"""The name under which a margin applies to every material's error."""
MAX_MEGABYTES = 50

Margins = Mapping[str, float]
"""In each metric's own unit. The empty name stands for all that are not named."""


class _Scenario(BaseModel):
    name: str
    verdict: str
    reason: str = ""
    seed: int | None
    metrics: dict[str, float]
    better: dict[str, Literal["lower", "higher"]]
    error_by_material: dict[str, float]


class _Summary(BaseModel):
    version: Literal[1]
    scenarios: list[_Scenario]


@dataclass(frozen=True)
class Difference:
    scenario: str
    metric: str
    """Or `material:NAME`."""
    baseline: float
    candidate: float
    """Both are means over the seeds that gave the metric in both runs."""
    seeds: int
    margin: float | None
    """None for a metric that is only shown."""
    is_regression: bool


@dataclass(frozen=True)
class Comparison:
    differences: Sequence[Difference]
    failures: Sequence[str]
    """Regressions that have no figure, such as a run that no longer finishes."""
    unpaired: Sequence[str]

    @property
    def passed(self) -> bool:
        return not (self.failures or any(each.is_regression for each in self.differences))


def compare(baseline: str | Path, candidate: str | Path, *, margins: Margins | float | None = None) -> Comparison:
    """Each is a run's folder, its summary.json, or a folder of such with several seeds."""
    margins = margins if isinstance(margins, Mapping) else {} if margins is None else {"": margins}
    old, new = _scenarios(Path(baseline)), _scenarios(Path(candidate))
    pairs, failures = defaultdict[str, list[tuple[_Scenario, _Scenario]]](list), list[str]()
    unpaired = [f"{name}, seed {seed}, is only in the baseline" for name, seed in old if (name, seed) not in new]
    unpaired += [f"{name}, seed {seed}, is only in the candidate" for name, seed in new if (name, seed) not in old]
    for (name, seed), after in new.items():
        before = old.get((name, seed)) or next(
            (each for key, each in old.items() if key[0] == name and seed is None), None
        )
        if before and after.verdict not in ("pass", "fail") and (before.verdict != after.verdict or not after.metrics):
            failures.append(f"{name}, seed {seed}: {before.verdict} became {after.verdict}: {after.reason}")
        elif before and before.verdict in ("error", "aborted"):
            unpaired.append(f"{name}, seed {seed}, did not finish in the baseline")
        elif before:
            pairs[name].append((before, after))
            failures += _lost(before, after)
    differences = [each for name, own in pairs.items() for each in _differences(name, own, margins)]
    if not (failures or any(each.margin is not None for each in differences)):
        cause = unpaired[0] if unpaired and not pairs else "they have no watched metric in common"
        raise InputError(f"nothing in {baseline} pairs with {candidate}: {cause}")
    names = {"", BY_MATERIAL, *(each.metric for each in differences if each.margin is not None)}
    for name, margin in margins.items():
        if name not in names or not margin >= 0:
            cause = (
                "it must not be negative" if name in names else f"it is not watched{nearest_hint(name, names - {''})}"
            )
            raise InputError(f"--margin {name}: {cause}")
    return Comparison(differences, failures, unpaired)


def _lost(before: _Scenario, after: _Scenario) -> Iterator[str]:
    """A metric that a bench cannot give is not among those that it watches."""
    for name in sorted((after.better.keys() & before.metrics.keys()) - after.metrics.keys()):
        yield f"{after.name}, seed {after.seed}: {name} is no longer measured, or is unbounded"


def _differences(name: str, pairs: Sequence[tuple[_Scenario, _Scenario]], margins: Margins) -> Iterator[Difference]:
    values, better = defaultdict[str, list[tuple[float, float]]](list), dict[str, str]()
    for before, after in pairs:
        old, new = (
            each.metrics | {f"{BY_MATERIAL}:{key}": error for key, error in each.error_by_material.items()}
            for each in (before, after)
        )
        better |= {key: "lower" for key in old if key not in before.metrics} | after.better | before.better
        for key in (key for key in old if key in new):
            values[key].append((old[key], new[key]))
    for key, own in values.items():
        baseline, candidate = map(fmean, zip(*own, strict=True))
        margin, worse_by = None, (candidate - baseline) * (-1 if better.get(key) == "higher" else 1)
        if key in better:
            error = 1 - baseline if better[key] == "higher" and baseline <= 1 else abs(baseline)
            stated = (margins.get(each) for each in (key, key.partition(":")[0], ""))
            margin = next((each for each in stated if each is not None), max(RELATIVE_MARGIN * error, LEAST_MARGIN))
        yield Difference(
            name, key, baseline, candidate, len(own), margin, margin is not None and worse_by > margin + 1e-12
        )


def _scenarios(run: Path) -> dict[tuple[str, int | None], _Scenario]:
    paths, found = [run], dict[tuple[str, int | None], _Scenario]()
    if run.is_dir():
        paths = [*run.glob("summary.json")] or sorted([*run.glob("*.json"), *run.glob("*/summary.json")])
    if not paths:
        raise InputError(f"{run}: it holds no summary.json; 'hil report' writes one from a recording")
    for path in paths:
        try:
            summary = _Summary.model_validate(json.loads(read_text(path, MAX_MEGABYTES, ["utf_8", "utf_16"])))
        except (ValueError, RecursionError) as error:
            cause = "{loc}: {msg}".format(**error.errors()[0]) if isinstance(error, ValidationError) else error
            raise InputError(f"{path}: not the summary.json of a run ({cause})") from error
        for scenario in summary.scenarios:
            if found.setdefault((scenario.name, scenario.seed), scenario) is not scenario:
                raise InputError(f"{run}: it holds {scenario.name} with seed {scenario.seed} twice; name one run")
    return found
