"""Ranking a factor's levels, where the order withstands the twin's assumed constants."""

import numpy as np

from hil.studies.design import Study
from hil.studies.drawing import Answer, listed
from hil.studies.tally import Tally, mean_over, pooled
from instruments.readings import Floats, Ints
from scenarios.metrics import signed_mean, with_interval
from scenarios.scoring import Table

UNDECIDED = "undecided"


def ranking(study: Study, tally: Tally) -> Answer:
    assert study.file.rank
    index = [each.name.casefold() for each in study.factors].index(study.file.rank.factor.strip().casefold())
    factor, variations = study.factors[index], study.factors[-1]

    def by_level(runs: Floats) -> Floats:
        """By level, the other factors' point, variation and replicate."""
        arranged = np.moveaxis(runs.reshape(*study.shape, *runs.shape[1:]), index, 0)
        return arranged.reshape(len(factor.levels), -1, len(variations.levels), *runs.shape[1:])

    names, tables, parts = list(map(factor.spoken, factor.levels)), [], []
    if tally.checks:
        checks = {title: each for title, each in tally.checks.items() if not np.isnan(each).all()}
        verdicts = {"All checks": tally.passed} | (checks if len(checks) > 1 else {})
        rows = [[name, *(_enough(by_level(each)[row]) for each in verdicts.values())] for row, name in enumerate(names)]
        caption = "Over every replicate and every variation of the assumed constants."
        tables.append(Table("Which is enough", caption, [], [factor.label, *verdicts], rows, True))
        for word, words in (("yes", "Enough"), ("no", "Not enough"), (UNDECIDED, "Undecided")):
            if own := [row[0] for row in rows if row[1].startswith(word)]:
                parts.append(f"{words}: {listed(own)}.")

    if not (ranked := {name: side for name, side in study.better.items() if not np.isnan(tally.metrics[name]).all()}):
        return Answer(" ".join([*parts, f"No run measured {listed(study.better)}."]), tables)
    columns, headline = [], next(iter(ranked))
    for metric, better in ranked.items():
        runs = by_level(tally.metrics[metric])
        costs = runs[..., 0] * (1 if better == "lower" else -1)
        # Where the station gave up, or had nothing to show, it comes last.
        costs[np.isnan(costs) & ~np.isnan(by_level(tally.passed))] = np.inf
        first, last = places(costs.mean(axis=1), study.file.rank.margin_pct / 100)
        spoken = [
            str(low) if low == high else f"{UNDECIDED}, {low} to {high}" for low, high in zip(first, last, strict=True)
        ]
        columns.append(
            [f"{with_interval(pooled(own[:, 0]))}: {place}" for own, place in zip(runs, spoken, strict=True)]
        )
        leaders = [name for name, place in zip(names, first, strict=True) if place == 1]
        if len(columns) == 1:
            parts.append(
                f"By {metric}, "
                + (
                    f"{leaders[0]} is best."
                    if len(leaders) == 1
                    else f"the best is {UNDECIDED} between {listed(leaders)}."
                )
            )
    caption = (
        "A cell has the mean on the twin as it stands, its 95 % interval, and the place. One level beats another "
        "only if it does so in every variation of the assumed constants, "
        f"by over {study.file.rank.margin_pct:g} %, and by more than the replicates differ."
    )
    heads = [factor.label, *(f"{metric} ({better} is better)" for metric, better in ranked.items())]
    tables.append(Table("The ranking", caption, [], heads, list(zip(names, *columns, strict=True)), True))
    return Answer(
        " ".join(parts),
        tables,
        [_by_variation(study, headline, names, by_level(tally.metrics[headline])), _variations(study)],
    )


def places(costs: Floats, margin: float) -> tuple[Ints, Ints]:
    """The best and the worst place that each level may hold, from costs by level, variation and replicate."""
    beats = np.array([[_is_below(one, other, margin) for other in costs] for one in costs])
    return 1 + beats.sum(axis=0), len(costs) - beats.sum(axis=1)


def _is_below(one: Floats, other: Floats, margin: float) -> bool:
    with np.errstate(invalid="ignore"):
        gains = other - one
        if not (gains.mean(axis=1) > margin * np.abs(one.mean(axis=1))).all():  # nor is NaN
            return False
    paired = signed_mean(gains.mean(axis=0)) if gains.shape[1] > 1 and np.isfinite(gains).all() else None
    return paired is None or paired.low > 0


def _enough(passed: Floats) -> str:
    if (passed == 1).all() or (passed == 0).all():
        return "yes" if passed.all() else "no"
    return f"{UNDECIDED}, {(passed == 1).sum()} of {passed.size} pass"


def _by_variation(study: Study, metric: str, names: list[str], runs: Floats) -> Table:
    means = mean_over(runs[..., 0], (1, 3)).T
    rows = [
        [str(level), *(f"{each:.3g}" for each in own)]
        for level, own in zip(study.factors[-1].levels, means, strict=True)
    ]
    return Table(f"{metric} in each variation", "Means over the replicates.", [], ["Constants", *names], rows)


def _variations(study: Study) -> Table:
    levels = study.factors[-1].levels[1:]
    rows = [[key, *(str(level.changes[key]) for level in levels)] for key in levels[0].changes]
    caption = "A plausible low and high value of each. These are assumed too."
    return Table("The assumed constants", caption, [], ["Constant", *map(str, levels)], rows)
