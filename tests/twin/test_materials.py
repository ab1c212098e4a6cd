import csv

import numpy as np
import pytest

from instruments.errors import InputError
from instruments.files.wide_table import read_wide_table
from twin.materials.catalogue import load_catalogue
from twin.materials.coefficients import WAVELENGTH_NM, draw_pellets, polymer_absorption_per_cm
from twin.materials.constituents import constituents
from twin.materials.library import read_library
from twin.materials.recipe import Recipe


@pytest.mark.parametrize(
    ("polymer", "peak_nm"),
    {"PE": 1215, "PS": 1145, "PC": 1135, "PMMA": 1173, "PET": 1129, "PA": 1202, "PVC": 1196, "ABS": 1145}.items(),
)
def test_the_second_overtone_is_where_it_was_measured(polymer, peak_nm):
    window = (WAVELENGTH_NM > 1100) & (WAVELENGTH_NM < 1300)
    assert WAVELENGTH_NM[window][polymer_absorption_per_cm(polymer)[window].argmax()] == pytest.approx(peak_nm, abs=7)


@pytest.mark.parametrize("polymer", ["PC", "PET", "PMMA", "PS", "PVC"])
def test_absorption_follows_the_optical_constants(measured, polymer):
    with (measured / "optical-constants" / "nk.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["material"] == polymer and row["source"].startswith("Zhang")]
    wavelength_nm, k = np.array([(row["wavelength_nm"], row["k"]) for row in rows], float).T
    used = (wavelength_nm >= 1100) & (wavelength_nm <= 1900)
    ours = np.interp(wavelength_nm[used], WAVELENGTH_NM, polymer_absorption_per_cm(polymer))
    assert np.median(np.abs(np.log(ours / (4e7 * np.pi * k / wavelength_nm)[used]))) < 0.1


@pytest.mark.parametrize(("resin", "polymer"), [("H0009PP", "PP"), ("S0011PP", "PP"), ("H0007HDPE", "PE")])
def test_nist_pellets_that_were_not_fitted_resemble_their_own_polymer_most(measured, resin, polymer):
    table = read_wide_table(measured / "nist-polyolefin-pellets" / "pellets.csv")
    grid_nm = np.arange(1100, 1680, 4)
    scans = table.values[np.array(table.labels["group"]) == resin]
    slope = np.diff(-np.log(np.interp(grid_nm, table.axis, scans.mean(axis=0))))
    likeness = {
        name: np.corrcoef(slope, np.diff(np.interp(grid_nm, WAVELENGTH_NM, polymer_absorption_per_cm(name) ** 0.5)))[
            0, 1
        ]
        for name in constituents().polymers
    }
    assert max(likeness, key=likeness.get) == polymer
    assert likeness[polymer] > 0.8


def test_there_are_25_standard_granulates_and_pbt_is_marked_assumed():
    assert sum(recipe.standard for recipe in load_catalogue().values()) == 25
    assert "ASSUMED" in constituents().polymers["PBT"].source


def test_fillers_and_moisture_show():
    def coefficients(**recipe):
        pellets = draw_pellets(Recipe(polymers={"PA": 100}, **recipe), np.random.default_rng(0), 2, 0, 0)
        return np.interp(1450, WAVELENGTH_NM, pellets.absorption_per_cm[0]), pellets.scattering_per_cm.mean()

    dry_absorption, plain_scattering = coefficients()
    assert coefficients(moisture_pct=3)[0] > dry_absorption + 0.5
    assert coefficients(fillers={"chalk": 20})[1] > 3 * plain_scattering
    assert Recipe(polymers={"PA": 100}, fillers={"glass-fibre": 30}).density_g_cm3 == pytest.approx(1.36, abs=0.02)


def test_a_users_material_joins_the_catalogue_or_is_refused_by_line(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text("materials:\n  Ours:\n    Polymers: {pp: 100}\n    finish: Matt\n")
    assert load_catalogue(path)["Ours"] == Recipe(polymers={"PP": 100}, finish="matt")
    path.write_text("materials:\n  Ours:\n    polymers: {PP: 100}\n    fillers: {talk: 20}\n")
    with pytest.raises(InputError, match=r"own.yaml:4: .*unknown filler 'talk'.*'talc'"):
        load_catalogue(path)


def test_a_library_keeps_the_common_range_and_holds_rows_back(tmp_path):
    path = tmp_path / "library.csv"
    path.write_text("group,900,1000,1100,1200,1300\nA,,50,,30,20\na,10,20,30,40,\nB,1,40,40,40,1\n")
    library = read_library(path)
    assert library.wavelength_nm.tolist() == [1000, 1100, 1200]
    np.testing.assert_allclose(library.scans["A"], [[0.5, 0.4, 0.3], [0.2, 0.3, 0.4]])
    assert (list(library.taught_rows("A")), list(library.held_back_rows("A"))) == ([0], [1])
