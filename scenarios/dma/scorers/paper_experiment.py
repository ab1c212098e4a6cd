"""The paper's comparison, on the taught sweeps: its own duplex split, and four folds that share no lot."""

from collections import defaultdict

import numpy as np

from algorithms.dma.backpropagation import Backpropagation
from algorithms.dma.duplex import duplex
from algorithms.dma.matcher import Matcher
from algorithms.dma.neighbours import Neighbours
from algorithms.dma.simca import Simca
from algorithms.dma.traces import paper_rows
from algorithms.dma.users import UsersIdentifier
from instruments.readings import Bools, Floats
from scenarios.dma import table_1
from scenarios.dma.metrics import NEIGHBOURS, SIMCA
from scenarios.dma.scorers.experiment import Experiment

FOLDS = 4


def run_experiment(given: Experiment) -> None:
    lesson = given.lesson
    groups, rows = list(dict.fromkeys(lesson.groups.tolist())), paper_rows(lesson.sweeps, lesson.grid_c)
    labels, is_validated = np.array([groups.index(group) for group in lesson.groups]), np.zeros(len(rows), bool)
    for label, group in enumerate(groups):
        own = np.flatnonzero(labels == label)
        count = max(2, round(len(own) * table_1.VALIDATION_SAMPLES[group] / table_1.SAMPLES[group]))
        is_validated[own[duplex(rows[own], count)[1]]] = True

    folds = lesson.folds_by_lot(FOLDS)
    splits = {"": [is_validated], "_by_lot": [folds == fold for fold in range(FOLDS)]}
    for done, (suffix, tests) in enumerate(splits.items()):
        named: dict[str, Floats] = defaultdict(lambda: np.full(len(rows), -1))
        has_grade: dict[str, Bools] = defaultdict(lambda: np.zeros(len(rows), bool))
        for fold, is_tested in enumerate(tests):
            given.progress("the paper's methods", (done + fold) / (1 + FOLDS))
            taught, tested = (rows[~is_tested], labels[~is_tested]), rows[is_tested]
            simca, network = Simca().fit(*taught), Backpropagation(given.seed).fit(*taught)
            for key in SIMCA:
                named[f"simca.{key}"][is_tested] = simca.set_params(combination=key).predict(tested)
            for key, (k, has_pca) in NEIGHBOURS.items():
                named[key][is_tested] = Neighbours(k, has_pca).fit(*taught).predict(tested)
            named["network"][is_tested] = network.predict(tested)
            own_method = {"own": given.identifier} if isinstance(given.identifier, UsersIdentifier) else {}
            for key, identifier in ({"default": Matcher(given.settings.threshold)} | own_method).items():
                answers = identifier.fit(lesson.only(~is_tested)).predict(lesson.only(is_tested).sweeps)
                named[key][is_tested] = [groups.index(each.group) if each.group else -1 for each in answers]
                has_grade[key][is_tested] = lesson.grades[is_tested] == [str(each.grade) for each in answers]
        scored = np.any(tests, axis=0)
        given.record(
            "paper",
            {
                "suffix": suffix,
                "groups": groups,
                "labels": labels[scored],
                "lots": lesson.lots[scored],
                "named": {key: values[scored] for key, values in named.items()},
                "has_grade": {key: values[scored] for key, values in has_grade.items()},
                "network": (network.hidden_units_, network.iterations_),
            },
        )
