"""hil train beside the baselines of public, measured data sets, and beside scikit-learn doing the same search.

python benchmarks/train.py FOLDER [accuracy] [few] [transfer] [speed] [size]; docs/own-data.md credits the data.
"""

import csv
import logging
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

import hil
from algorithms.own import kernels, nesting
from algorithms.own.search import LANDMARKS, Search, SearchClassifier, SearchRegressor
from algorithms.own.treatments import Space, Treatment, usual_treatments
from hil.own_data.lessons import Lesson, read_lesson
from instruments.files.spectra import read_spectra
from instruments.readings import Floats
from scenarios.metrics import with_interval

FAMILIES = {"HDPE": "PE", "LDPE": "PE", "polyester": "PET"}
SEEDS = range(5)


def write_table(path: Path, labels: Mapping[str, Iterable[Any]], axis: Floats, values: Floats) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerow([*labels, *axis.tolist()])
        cells = (["" if np.isnan(value) else f"{value:.7g}" for value in row] for row in values)
        csv.writer(file).writerows([*named, *row] for *named, row in zip(*labels.values(), cells, strict=True))
    return path


@dataclass(frozen=True)
class Baseline:
    figure: float
    """The best of the fixed methods in the data set's notes."""
    file: str
    column: str
    classes: str = ""
    span: tuple[float, float] = (0, np.inf)
    renamed: Mapping[str, str] | None = None
    keeps: Callable[[Path, Mapping[str, list[str]]], Any] = lambda folder, labels: True

    def write(self, folder: Path, path: Path) -> Path:
        read = read_spectra(folder / self.file)
        targets = np.array([(self.renamed or FAMILIES).get(cell, cell) for cell in read.labels[self.column]])
        rows = np.isin(targets, self.classes.split() or targets) & self.keeps(folder, read.labels)
        points = (self.span[0] <= read.axis) & (read.axis <= self.span[1])
        labels = {"target": targets[rows], "group": np.array(read.labels["group"])[rows]}
        return write_table(path, labels, read.axis[points], read.values[rows][:, points])

    def is_matched_by(self, figure: float) -> bool:
        return figure >= self.figure - 0.02 if self.classes else figure <= 1.1 * self.figure


def _is_plain(folder: Path, labels: Mapping[str, list[str]]) -> Any:
    return ~np.isin(labels["colour"], ["black", "gray"]) & ~np.isin(labels["group"], ["S0084HDPE", "S0035HDPE"])


def _is_paired(folder: Path, labels: Mapping[str, list[str]]) -> Any:
    return np.isin(labels["id"], read_spectra(folder / "tablets-nir-raman/raman.csv").ids)


AVANTES, NIST = "plastic-scanner-avantes/reflectance.csv", "nist-polyolefin-pellets/pellets.csv"
BASELINES = {
    "avantes-4": Baseline(0.979, AVANTES, "label", "PE PP PS PET", (1020, 1740)),
    "avantes-8": Baseline(0.972, AVANTES, "label", "PE PP PS PET ABS PC PMMA PLA", (1020, 1740)),
    "nist-2": Baseline(0.811, NIST, "family", "PE PP", (1004, 1900)),
    "nist-4": Baseline(0.542, NIST, "label", "HDPE LDPE LLDPE PP", (1004, 1900), {"PP-co-PE": "PP"}),
    "nist-plain": Baseline(1, NIST, "family", "PE PP", (1004, 1900), keeps=_is_plain),
    "slopp": Baseline(0.964, "slopp-raman/spectra.csv", "label", "PE PP PS PET PVC PC PA ABS", (600, 1600)),
    "usgs": Baseline(1, "usgs-splib07/plastics.csv", "label", "PE PET PA PVC", (900, 1900)),
    "tablets-nir": Baseline(0.40, "tablets-nir-raman/nir.csv", "active_pct", keeps=_is_paired),
    "tablets-raman": Baseline(0.79, "tablets-nir-raman/raman.csv", "active_pct"),
}


def lesson_of(name: str, folder: Path, scratch: Path) -> Lesson:
    table = BASELINES[name].write(folder, scratch / f"{name}.csv")
    return read_lesson(table, "target", "group", None, None, None, lambda activity, fraction: None)


def accuracy(folder: Path, scratch: Path) -> None:
    for name, baseline in BASELINES.items():
        table = baseline.write(folder, scratch / f"{name}.csv")
        runs = [hil.train(table, target="target", group="group", out=f"{table}{seed}", seed=seed) for seed in SEEDS]
        found = [run.figure.value for run in runs]
        print(
            f"{name}, {runs[0].rows}/{runs[0].groups}: baseline {baseline.figure}; {with_interval(runs[0].figure)}; "
            f"seeds {np.mean(found):.3f} ({min(found):.3f} to {max(found):.3f}), "
            f"{sum(map(baseline.is_matched_by, found))} matched; {len(runs[0].suspects)} suspects"
        )


def few(folder: Path, scratch: Path) -> None:
    """Trained on one spectrum each of a few dozen samples, and tested on the other samples."""
    for name, each_class in (("avantes-4", 9), ("slopp", 4)):
        lesson, scores = lesson_of(name, folder, scratch), []
        rows, y, group = lesson.rows, lesson.targets, lesson.grouping.group
        fixed = Treatment(name != "slopp", False, 9, 1, True).apply(rows, (rows.shape[1],))
        for rng in map(np.random.default_rng, range(10)):
            first = rng.permutation(np.unique(group, return_index=True)[1])
            taught = np.concatenate([first[y[first] == label][:each_class] for label in np.unique(y)])
            tested, search = (
                ~np.isin(group, group[taught]),
                SearchClassifier(lesson.stretches).fit(rows[taught], y[taught]),
            )
            others = LinearDiscriminantAnalysis("lsqr", 0.1), SVC(C=10)
            answers = (
                search.predict(rows[tested]),
                *(e.fit(fixed[taught], y[taught]).predict(fixed[tested]) for e in others),
            )
            own = balanced_accuracy_score(y[taught], search.classes_[search.held_out_.argmax(axis=1)])
            scores.append([own, *(balanced_accuracy_score(y[tested], each) for each in answers)])
        print(f"{name}, {len(taught)} spectra: its own figure, on the rest, LDA, SVM: {np.mean(scores, 0).round(3)}")


def transferred_rmsep(
    folder: Path, scratch: Path, instruments: Sequence[str], standards: Sequence[Any]
) -> dict[str, list[float]]:
    """Protein in corn, with every fourth sample held out: as it is, and then with each choice of standards."""
    read = read_spectra(folder / "corn-transfer/spectra.csv")
    is_corn, is_tested = np.array(read.labels["label"]) == "corn", np.arange(80) % 4 == 0
    rows = {name: np.flatnonzero(is_corn & np.equal(read.labels["instrument"], name)) for name in ("m5", *instruments)}

    def table(own: Any) -> Path:
        labels = {column: np.array(read.labels[column])[own] for column in ("group", "protein")}
        return write_table(scratch / f"{len(list(scratch.iterdir()))}.csv", labels, read.axis, read.values[own])

    def rmsep(model: Path, own: Any) -> float:
        answers = np.array([each.value for each in hil.predict(model, table(own))], float)
        return float(np.sqrt(np.mean((answers - np.array(read.labels["protein"])[own].astype(float)) ** 2)))

    model = hil.train(table(rows["m5"][~is_tested]), target="protein", group="group", out=scratch / "corn").path
    found = {name: [rmsep(model, own[is_tested])] for name, own in rows.items()}
    for name in instruments:
        for chosen in standards:
            first, second = (table(rows[each][~is_tested][chosen]) for each in ("m5", name))
            moved = hil.transfer(model, first=first, second=second, pair="group", out=f"{second}.model")
            found[name].append(rmsep(moved.path, rows[name][is_tested]))
    return found


def transfer(folder: Path, scratch: Path) -> None:
    drawn = [np.random.default_rng(seed).choice(60, 10, replace=False) for seed in range(10, 20)]
    found = transferred_rmsep(folder, scratch, ["mp5", "mp6"], [slice(None, None, 6), slice(10), *drawn])
    print(f"corn: m5 {found.pop('m5')[0]:.3f}")
    for name, (plain, spread, first, *rest) in found.items():
        print(
            f"{name}: as it is {plain:.2f}; every sixth {spread:.3f}; the first ten {first:.3f}; "
            f"drawn {np.mean(rest):.3f} ({min(rest):.3f} to {max(rest):.3f})"
        )


def scikit_learns_search(lesson: Lesson, search: Search, treatment: Treatment) -> None:
    """The fits of one treatment. It shares fits between the loops as ours does, and is spared the scoring."""
    rows, y, count = lesson.rows, lesson.targets, search.fold_.max() + 1
    treated = Space(treatment, (rows.shape[1],), rows[search.landmark_rows_]).of(rows)
    for gamma in search.gammas:
        x = Nystroem("rbf" if gamma else "linear", gamma=gamma, n_components=min(LANDMARKS, len(y))).fit_transform(
            treated
        )
        x = PCA(min(kernels.DIMENSIONS, len(y))).fit_transform(x)
        for left_out in combinations(range(count + 1), 2):
            taught = ~np.isin(search.fold_, left_out)
            if not lesson.about.classes:  # one fit holds every smaller number of components
                PLSRegression(nesting.COMPONENTS, scale=False).fit(x[taught], y[taught]).transform(x[~taught])
            for shrinkage in nesting.SHRINKAGES if lesson.about.classes else ():
                LinearDiscriminantAnalysis("lsqr", shrinkage).fit(x[taught], y[taught]).predict(x[~taught])


def timed(work: Callable[..., object], *arguments: Any) -> Floats:
    start_s = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return (np.array([time.perf_counter(), time.process_time()]) - start_s).round(2)


def speed(folder: Path, scratch: Path) -> None:
    """Run it alone: the first fit then includes the compiling."""
    for name in ("avantes-8", "usgs", "tablets-nir"):
        lesson = lesson_of(name, folder, scratch)
        search = (SearchClassifier if lesson.about.classes else SearchRegressor)(lesson.stretches)
        ours = [timed(search.fit, lesson.rows, lesson.targets, lesson.grouping.group) for _ in range(2)]
        treatments = usual_treatments(lesson.rows, lesson.stretches)
        theirs = sum(timed(scikit_learns_search, lesson, search, each) for each in treatments)
        print(f"{name}, wall and CPU seconds: first {ours[0]}, again {ours[1]}, scikit-learn {theirs}")


def size(folder: Path, scratch: Path) -> None:
    lesson, rng = lesson_of("avantes-8", folder, scratch), np.random.default_rng(0)
    for times in (1, 10, 34):
        rows = np.tile(lesson.rows, (times, 1))
        labels = {"target": np.tile(lesson.targets, times), "group": np.tile(lesson.grouping.group, times)}
        table = write_table(scratch / f"{times}.csv", labels, lesson.axis, rows * rng.normal(1, 1e-3, rows.shape))
        taken_s = timed(lambda path: hil.train(path, target="target", group="group", out=f"{path}.model"), table)
        print(f"{len(rows)} rows: wall and CPU seconds {taken_s}, peak {getrusage(RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    logging.getLogger("polytwin").setLevel(logging.ERROR)
    parts = {part.__name__: part for part in (speed, accuracy, few, transfer, size)}
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(sys.argv[1]), Path(scratch))
