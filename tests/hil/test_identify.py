"""hil identify, on the twin's own specimens and, where they are there, on measured ones."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import hil
from algorithms.identify.domains import CLASSES, FAMILIES, NIR, RAMAN
from algorithms.identify.identifier import Identifier, weights_of
from hil.training.identify import examples, rebuild
from instruments.files.spectra import read_spectra
from twin.materials.catalogue import load_catalogue
from twin.materials.coefficients import WAVELENGTH_NM, draw_pellets
from twin.physics.bands import band_sum
from twin.physics.layers import over, pellet
from twin.specimens.substances import substances

AXIS_NM = np.arange(950.0, 1850, 4)
SHIFT_PER_CM = np.arange(300.0, 2400, 2)
NAMES = ["PE-white", "PP-natural", "PS-yellow", "PC-blue", "PMMA-clear", "PET-clear", "PA-natural", "PE-red"]
POLYMERS = [name.partition("-")[0] for name in NAMES]


def reflectance(*names, axis_nm=AXIS_NM):
    rng, rows = np.random.default_rng(0), []
    for name in names:
        drawn = draw_pellets(load_catalogue()[name], rng, 2, 1, 1)
        layer = over(*pellet(drawn.absorption_per_cm, drawn.scattering_per_cm, drawn.thickness_cm, 1.5), 0.5)[0]
        rows.append(np.interp(axis_nm, WAVELENGTH_NM, layer + 0.04) + rng.normal(0, 0.001, len(axis_nm)))
    return np.array(rows)


def raman(*bands):
    glow = 3 * np.exp(-SHIFT_PER_CM / 900) + np.random.default_rng(0).normal(0, 0.01, len(SHIFT_PER_CM))
    return 5000 * np.array([band_sum(SHIFT_PER_CM, each, 0.6) + glow for each in bands])


def table(axis, values, name="spectra.csv"):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([["id", *axis], *([f"s{index}", *row] for index, row in enumerate(values))])
    return name


def named(*arguments, **options):
    return [each.polymer for each in hil.identify(table(*arguments), **options)]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_prints_one_json_value_in_the_order_of_its_input(command):
    first, second = table(AXIS_NM, reflectance(*NAMES)), table(SHIFT_PER_CM, raman(substances().solids["PVC"]), "r.csv")
    status, output, _ = command("identify", first, second, "--json")
    answers = json.loads(output)
    assert (status, [each["polymer"] for each in answers]) == (0, [*POLYMERS, "PVC"])
    assert (answers[1]["id"], answers[1]["axis_error"], answers[-1]["kind"]) == ("s1", {}, "raman")
    assert all(0.5 <= each["confidence"] <= 1 for each in answers)


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda values: (AXIS_NM, 100 * values),
        lambda values: (AXIS_NM, -np.log10(values)),
        lambda values: (AXIS_NM / 1000, values),
        lambda values: ((1e7 / AXIS_NM).round(2), -np.log10(values)),
        lambda values: (AXIS_NM[::-3], values[:, ::-3]),
        lambda values: (AXIS_NM[:185], values[:, :185]),
        lambda values: (AXIS_NM, np.where((AXIS_NM > 1780) | (abs(AXIS_NM - 1000) < 10), np.nan, values)),
    ],
    ids=["per cent", "absorbance", "micrometres", "wavenumbers", "coarse and falling", "to 1690 nm", "with blanks"],
)
def test_any_unit_range_and_resolution_gives_the_same_answers(as_saved):
    assert named(*as_saved(reflectance(*NAMES))) == POLYMERS


def test_every_family_is_named_by_its_raman_bands_over_fluorescence():
    assert named(SHIFT_PER_CM, raman(*(substances().solids[name] for name in FAMILIES))) == list(FAMILIES)


@pytest.mark.parametrize(("shift_nm", "stretch"), [(40, 1), (-25, 1), (0, 1.03)])
def test_a_wrong_axis_is_corrected_and_reported(shift_nm, stretch):
    answers = hil.identify(table((AXIS_NM * stretch + shift_nm).round(2), reflectance(*NAMES)))
    assert [each.polymer for each in answers] == POLYMERS
    true_errors = {f"{at} nm": at - (at - shift_nm) / stretch for at in (1200, 1700)}
    assert answers[0].axis_error == pytest.approx(true_errors, abs=4)


def test_files_with_one_axis_are_judged_together_and_answered_in_order():
    files = [table(AXIS_NM + 12, [row], f"{index}.csv") for index, row in enumerate(reflectance(*NAMES))]
    files.insert(3, table(SHIFT_PER_CM, raman(substances().solids["PVC"])))
    answers = hil.identify(*files)
    assert [each.polymer for each in answers] == [*POLYMERS[:3], "PVC", *POLYMERS[3:]]
    assert len({str(each.axis_error) for each in answers if each.kind == "reflectance"}) == 1


def test_what_cannot_be_named_gets_null_and_its_reason():
    rng, others = np.random.default_rng(0), substances()
    paper, pla = (
        np.exp(-0.2 * band_sum(AXIS_NM, each.nir, 0.15))
        for each in (others.non_plastics["cellulose"], others.other_polymers["PLA"])
    )
    short = np.where(AXIS_NM < 1250, reflectance("PE-white")[0], np.nan)
    rows = [*reflectance("ABS-black"), paper, pla, rng.normal(0.5, 0.01, len(AXIS_NM)), np.ones(len(AXIS_NM)), short]
    answers = hil.identify(table(AXIS_NM, rows), kind="Reflectance")
    reasons = [
        "black",
        "not a plastic",
        "a polymer outside",
        "too little signal",
        "too little signal",
        "it covers under",
    ]
    assert [(each.polymer, each.reason[: len(reason)]) for each, reason in zip(answers, reasons, strict=True)] == [
        (None, reason) for reason in reasons
    ]
    assert "too far" in hil.identify(table(AXIS_NM[::10], reflectance("PE-white")[:, ::10]))[0].reason


def test_a_wrong_kind_is_refused_and_names_nothing(command):
    assert named(AXIS_NM, reflectance(*NAMES), kind="absorbance") == [None] * len(NAMES)
    status, _, errors = command("identify", "spectra.csv", "--kind", "ramen")
    assert (status, "the nearest valid name is 'raman'" in errors) == (2, True)


@pytest.mark.parametrize("domain", [NIR, RAMAN], ids=lambda domain: domain.name)
def test_the_shipped_weights_fit_the_twin_and_state_their_confidence_truly(domain):
    fresh = examples(domain, "test", 25)
    trusted = fresh.is_axis_trusted
    kind, signals = ("absorbance", fresh.signals / np.log(10)) if domain is NIR else ("raman", fresh.signals)
    probabilities = Identifier(domain, kind)._ask(domain.grid, signals[trusted], True)[0]
    is_right = probabilities.argmax(axis=1) == fresh.labels[trusted]
    assert probabilities.shape[1] == len(CLASSES)
    assert is_right.mean() > 0.85
    assert probabilities.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.025)
    assert weights_of(domain).stat().st_size < 5e6


def test_the_command_that_rebuilds_the_weights_writes_the_same_arrays(tmp_path):
    rebuild(NIR, tmp_path / "nir.safetensors", trays=2, steps=12)
    new, shipped = (
        {name: array.shape for name, array in load_file(path).items()}
        for path in (tmp_path / "nir.safetensors", weights_of(NIR))
    )
    assert new == shipped


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("plastic-scanner-avantes/reflectance.csv", 0.94),
        ("slopp-raman/spectra.csv", 0.95),
        ("ramanmp-raman/spectra.csv", 0.9),
    ],
)
def test_measured_spectra_are_named_and_outsiders_are_not(measured, name, least):
    labels = [
        {"HDPE": "PE", "polyester": "PET"}.get(label, label) for label in read_spectra(measured / name).labels["label"]
    ]
    pairs = list(zip(labels, hil.identify(measured / name), strict=True))
    outsiders = ("PLA", "cotton", "PAN", "PU", "cellulose acetate", "PVA")
    assert np.mean([each.polymer == label for label, each in pairs if label in FAMILIES]) >= least
    assert np.mean([each.polymer is None for label, each in pairs if label in outsiders]) >= 0.8
