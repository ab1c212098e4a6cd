"""PET or not in real photographs: TrashNet's bottles, with model-made labels, split by product."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

import hil
from algorithms.conveyor.classifier import View
from algorithms.conveyor.histogram_svm import HistogramSvm
from algorithms.conveyor.paper import WhiteStrips
from algorithms.conveyor.twin_trained import TwinTrained
from instruments.files.file_table import read_file_table
from instruments.files.pictures import read_picture

TABLE = Path(__file__).parents[2] / "shared/data/trashnet-bottles/labels.csv"
SEEDS = range(10)


def show(name: str, scores: list[float], more: str = "") -> None:
    print(f"{name}: balanced accuracy {np.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f}){more}")


def main() -> None:
    table = read_file_table(TABLE)
    items = [[View.of_photograph(read_picture(path))] for path in table.files()]
    is_pet, groups = np.array(table.columns["is_pet"]) == "1", table.columns["group"]
    with tempfile.TemporaryDirectory() as folder:
        runs = [hil.train(TABLE, target="is_pet", group="group", out=f"{folder}/{seed}", seed=seed) for seed in SEEDS]
    show("hil train, on ResNet-18", [run.figure.value for run in runs], f"; recall at seed 0: {runs[0].recalls}")

    methods = {"white strips": WhiteStrips(), "histogram SVM": HistogramSvm(), "twin-trained, taught": TwinTrained()}
    for name, method in methods.items():
        scores = []
        for seed in SEEDS:
            answers = np.zeros(len(items), bool)
            for taught, tested in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(items, is_pet, groups):
                method.fit([items[row] for row in taught], is_pet[taught])
                answers[tested] = method.predict([items[row] for row in tested])
            scores.append(balanced_accuracy_score(is_pet, answers))
        show(name, scores)
    shipped = TwinTrained.shipped().pet_probability(items)
    show("twin-trained, as shipped", [balanced_accuracy_score(is_pet, shipped > 0.5)])
    print(f"  its area under the ROC curve is {roc_auc_score(is_pet, shipped):.3f}")


if __name__ == "__main__":
    if not TABLE.exists():
        sys.exit(f"skipped: {TABLE} is not there")
    main()
