"""Lots recombined from the run's good ones, at each level of contamination and each number of pellets."""

from collections import Counter, defaultdict

import numpy as np

from algorithms.dma.identifier import Answer
from scenarios.dma.scorers.experiment import Experiment
from scenarios.dma.scorers.pellets import good_sweeps

LEVELS_PCT = (0, 5, 10, 20, 35, 50, 75, 100)
DRAWS = 1000
MOST_CURVES = 5


def run_experiment(given: Experiment) -> None:
    """Each pellet of a good, fully tested lot is swapped, by chance, for one from such a lot of another grade."""
    pellets = good_sweeps(given.recorded)
    sizes = Counter(pellet.lot for pellet, _ in pellets)
    pellets = [(pellet, sweep) for pellet, sweep in pellets if sizes[pellet.lot] == given.settings.pellets]
    if len({pellet.grade for pellet, _ in pellets}) < 2:
        return
    identifier, lots = given.identifier.fit(given.lesson), defaultdict[tuple[str, str], list[Answer]](list)
    for (pellet, _), answer in zip(pellets, identifier.predict([sweep for _, sweep in pellets]), strict=True):
        lots[pellet.lot, pellet.grade].append(answer)
    whole = [(grade, answers) for (_, grade), answers in lots.items()]
    counts = np.unique(np.linspace(1, given.settings.pellets, MOST_CURVES).round()).astype(int)
    rng, hosts = np.random.default_rng(given.seed), np.arange(DRAWS) % len(whole)
    is_held = np.zeros((len(counts), len(LEVELS_PCT), DRAWS), bool)
    for draw, host in enumerate(hosts):
        given.progress("recombining lots", draw / DRAWS)
        grade, own = whole[host]
        others = [answers for other, answers in whole if other != grade]
        foreign, chances = others[rng.integers(len(others))], 100 * rng.random(len(own))
        verdicts: dict[tuple[bool, ...], bool] = {}
        for row, column in np.ndindex(is_held.shape[:2]):
            if (swaps := tuple(chances[: counts[row]] < LEVELS_PCT[column])) not in verdicts:
                mixed = [(foreign if is_swapped else own)[index] for index, is_swapped in enumerate(swaps)]
                verdicts[swaps] = identifier.judge(mixed, grade).is_held
            is_held[row, column, draw] = verdicts[swaps]
    given.record("detection", {"pellets": counts, "levels_pct": LEVELS_PCT, "hosts": hosts, "is_held": is_held})
