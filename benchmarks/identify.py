"""hil identify on measured spectra that no model was trained on, and its speed.

python benchmarks/identify.py [FOLDER], where the folder holds the data sets; by default ../shared/data.
"""

import csv
import hashlib
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import command

import hil
from algorithms.identify.domains import FAMILIES
from instruments.files.spectra import Measured, read_spectra
from scenarios.metrics import rate, with_interval

FAMILY_OF = {"HDPE": "PE", "LDPE": "PE", "polyester": "PET"}
OUTSIDERS = ("PLA", "cotton", "PAN", "PU", "cellulose acetate", "PVA")
UNSCORED = ("PETG", "ASA", "EVA", "PACF", "PCCF")
AXES = {
    "+40 nm": (40, 1),
    "-40 nm": (-40, 1),
    "+15 nm": (15, 1),
    "-15 nm": (-15, 1),
    "+3 %": (0, 1.03),
    "-3 %": (0, 0.97),
}


def is_held_back(group: str) -> bool:
    return hashlib.sha256(group.encode()).digest()[0] % 2 == 1


def written(measured: Measured, path: Path, rows: Sequence[int]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerow(["id", *measured.axis.round(3)])
        csv.writer(file).writerows([row, *np.char.mod("%.5g", measured.values[row])] for row in rows)
    return path


def families(measured: Measured) -> np.ndarray:
    return np.array([FAMILY_OF.get(label, label) for label in measured.labels["label"]])


def score(title: str, measured: Measured, answers: Sequence[hil.Identified], rows: np.ndarray | bool = True) -> None:
    truth, said = families(measured), np.array([each.polymer or "null" for each in answers])
    own, groups = np.isin(truth, FAMILIES) & rows, np.array(measured.labels["group"])
    is_right = said == truth
    print(f"{title}: {is_right[own].sum()} of {own.sum()}, {with_interval(rate(is_right[own], groups[own]))}", end="")
    print(f"; {(own & (said == 'null')).sum()} null; axis {answers[np.argmax(own)].axis_error}")
    recalls = (
        f"{name} {is_right[mine].sum()}/{mine.sum()}" for name in FAMILIES if (mine := own & (truth == name)).any()
    )
    print("   ", ", ".join(recalls))
    for name in (*OUTSIDERS, *UNSCORED):
        if (mine := (truth == name) & rows).any():
            print(f"    {name}: {dict(Counter(said[mine].tolist()))}")


def calibration(results: Sequence[tuple[Measured, Sequence[hil.Identified]]]) -> None:
    named = np.array(
        [
            (answer.confidence, answer.polymer == truth)
            for measured, answers in results
            for truth, answer in zip(families(measured), answers, strict=True)
            if answer.polymer and truth in (*FAMILIES, *OUTSIDERS)
        ]
    )
    bins = np.digitize(named[:, 0], (0.8, 0.95, 0.99))
    for index, words in enumerate(("0.5-0.8", "0.8-0.95", "0.95-0.99", "0.99-1")):
        confidence, right = named[bins == index].mean(axis=0)
        print(f"confidence {words}: {(bins == index).sum()} answers, {confidence:.3f} stated, {right:.3f} right")


def main(data: Path, scratch: Path) -> None:
    names = ("plastic-scanner-avantes/reflectance.csv", "slopp-raman/spectra.csv", "ramanmp-raman/spectra.csv")
    results = [(read_spectra(data / name), hil.identify(data / name)) for name in names]
    for name, result in zip(names, results, strict=True):
        score(name, *result)
    avantes, every_row = results[0][0], range(len(results[0][0].ids))
    held_back = np.array(list(map(is_held_back, avantes.labels["group"])))
    score("the half used in development", *results[0], ~held_back)
    score("the half held back", *results[0], held_back)
    calibration(results)
    for words, (shift_nm, stretch) in {"as it is": (0, 1), **AXES}.items():
        moved = replace(avantes, axis=avantes.axis * stretch + shift_nm)
        score(f"axis {words}", avantes, hil.identify(written(moved, scratch / "moved.csv", every_row)))
        alone = [written(moved, scratch / f"{row}.csv", [row]) for row in every_row]
        score(f"axis {words}, each spectrum by itself", avantes, [hil.identify(path)[0] for path in alone])
    for name in ("usgs-splib07/plastics.csv", "knaeps2021-litter/spectra.csv"):
        score(name, read_spectra(data / name), hil.identify(data / name))

    for measured in (avantes, results[2][0]):
        step = max(len(measured.axis) // 1000, 1)
        thinned = replace(measured, axis=measured.axis[::step], values=measured.values[:, ::step])
        header, *rows = written(thinned, scratch / "few.csv", range(len(measured.ids))).read_text().splitlines(True)
        for count in (1, 10_000, 100_000):
            with (scratch / f"{count}x{len(thinned.axis)}.csv").open("w") as file:
                file.writelines([header, *(rows[row % len(rows)] for row in range(count))])
            command("identify", Path(file.name).name, "--json", folder=scratch)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2] / "shared" / "data"), Path(folder))
