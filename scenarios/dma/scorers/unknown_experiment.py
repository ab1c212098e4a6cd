"""Each group left out of the teaching in turn, and met in the run's good lots."""

from scenarios.dma.scorers.experiment import Experiment
from scenarios.dma.scorers.pellets import good_sweeps


def run_experiment(given: Experiment) -> None:
    if not (pellets := good_sweeps(given.recorded)):
        return
    groups, sweeps = [pellet.group for pellet, _ in pellets], [sweep for _, sweep in pellets]
    named: dict[str, list[str]] = {}
    for left_out in (turns := dict.fromkeys(groups)):
        given.progress(f"leaving out {left_out}", len(named) / len(turns))
        identifier = given.identifier.fit(given.lesson.only(given.lesson.groups != left_out))
        named[left_out] = [answer.group or "" for answer in identifier.predict(sweeps)]
    given.record("unknown", {"groups": groups, "lots": [pellet.lot for pellet, _ in pellets], "named": named})
