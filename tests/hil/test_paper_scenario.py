"""granulate-paper, shrunk, on a measured library."""

import numpy as np
import pytest

import hil
from hil.recording.reader import Recording
from scenarios.granulate.model import Teaching
from scenarios.granulate.scorers.paper_experiment import trials
from scenarios.model_file import read_model
from tests.support import assert_units

WAVELENGTH_NM = np.arange(1000, 1801, 5)


def scan(material, row):
    return (0.3 + 0.02 * row) * (1 - 0.5 * np.exp(-(((WAVELENGTH_NM - 1150 - 120 * material) / 40) ** 2)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    rows = [[f"$resin_{m}$", *scan(m, row)] for m in range(4) for row in range(5)]
    (folder / "library.csv").write_text(
        "\n".join(",".join(map(str, row)) for row in [["group", *WAVELENGTH_NM], *rows])
    )
    overrides = {
        "world.library": folder / "library.csv",
        "teach.count": 3,
        "settings.paper": {"epochs": 2, "mixtures": 40},
        "timeline.0.count": 6,
        "duration_s": 60,
    }
    return hil.run("granulate-paper", overrides=overrides, out=folder / "out")


@pytest.fixture(scope="module")
def library(run):
    return Teaching.of(read_model(run.folder / "granulate-paper" / "granulate.model")).library


def test_both_methods_are_reported_and_the_targets_are_skipped(run):
    (result,) = run.scenarios
    assert [outcome.status for outcome in result.outcomes] == ["skipped"] * 5 + ["pass"]
    for setting in ("", "by_scan.", "metal.", "physical."):
        assert {f"paper.{setting}error", f"default.{setting}error"} <= result.metrics.keys()
    assert result.metrics["default.error"].count == 3
    assert_units(result.figures)
    assert "measured reflectance from library.csv" in (run.folder / "report.html").read_text()


def test_the_instruments_see_the_measured_rows_over_their_range(run, library):
    assert library.spectra.axis.sensors == ("nir",)
    wavelength_nm = library.spectra.axis.wavelength_nm
    assert 1000 < wavelength_nm[0] < 1030
    for row in range(0, 150, 20):
        name = library.names[library.material[row]]
        if name != "metal":
            expected = np.interp(wavelength_nm, WAVELENGTH_NM, scan(int(name[-2]), library.lot[row]))
            np.testing.assert_allclose(library.spectra.reflectance[row], expected, atol=0.008)


def test_no_measured_row_is_on_both_sides_of_the_honest_split_or_in_the_run(run, library):
    _, taught, tested, _ = next(trial for trial in trials(library) if trial[0] == "by_scan.")
    assert (set(taught.lot), set(tested.lot)) == ({0, 1, 2}, {3})
    assert len(list(Recording(run.scenarios[0].recording).messages("experiment"))) == 8
