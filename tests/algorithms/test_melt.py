import math
import subprocess
import sys
from copy import copy
from pathlib import Path

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression

from algorithms.melt.estimation import Calibration
from algorithms.melt.fusion import CurveFusion
from algorithms.melt.paper import PaperModel
from algorithms.melt.regressors import REGRESSORS, apply

AXES = {"nir": np.linspace(1000, 1400, 120), "raman": np.linspace(600, 1600, 300)}


def band(sensor, centre, width):
    return np.exp(-0.5 * ((AXES[sensor] - centre) / width) ** 2)


def scans(share_pct, seed=0):
    """Made-up spectra that owe nothing to the twin. One Raman component is five times as strong as the other."""
    rng, first = np.random.default_rng(seed), np.reshape(share_pct, (-1, 1)) / 100
    nir = 0.3 * (first * band("nir", 1210, 20) + (1 - first) * band("nir", 1140, 12)) + 0.1 * band("nir", 1340, 25)
    raman = first * (band("raman", 1450, 14) + band("raman", 830, 14)) + 5 * (1 - first) * band("raman", 1000, 6)
    return {
        "nir": nir + rng.normal(0, 0.002, nir.shape),
        "raman": 1000 * (raman + 1 + rng.normal(0, 0.01, raman.shape)) * rng.uniform(0.9, 1.1, first.shape),
    }


@pytest.fixture(scope="module")
def calibration():
    blend = np.repeat(np.arange(10), 20)
    return Calibration(AXES, scans(5.0 + 10 * blend), 5.0 + 10 * blend, blend)


@pytest.fixture(scope="module")
def fusion(calibration):
    return CurveFusion().fit(calibration)


@given(share_pct=st.floats(0, 100), gain=st.floats(0.5, 2), fluorescence=st.floats(0, 5000))
def test_laser_power_and_fluorescence_do_not_move_the_estimate(fusion, share_pct, gain, fluorescence):
    spectra = scans(share_pct, 1)
    usual = fusion.estimate(spectra)
    changed = fusion.estimate(
        spectra | {"raman": gain * spectra["raman"] + fluorescence * np.linspace(1, 0.3, 300) ** 2}
    )
    assert usual.share_pct[0] == pytest.approx(share_pct, abs=1)
    assert changed.share_pct[0] == pytest.approx(usual.share_pct[0], abs=0.01)


@given(point=st.integers(0, 298), height=st.floats(1500, 50_000))
def test_a_cosmic_ray_is_removed(fusion, point, height):
    spectra = scans(60, 2)
    spectra["raman"][0, point : point + 2] += height
    estimates = fusion.estimate(spectra)
    assert estimates.share_pct[0] == pytest.approx(60, abs=1.5)


@pytest.mark.parametrize(("lost", "left"), [("nir", "raman"), ("raman", "nir")])
def test_it_carries_on_with_one_sensor_and_a_wider_interval(fusion, lost, left):
    spectra = scans(40, 3)
    both, one = fusion.estimate(spectra), fusion.estimate(spectra | {lost: spectra[lost] * np.nan})
    assert (one.opinions[lost].is_used[0], one.opinions[left].is_used[0]) == (False, True)
    assert one.share_pct[0] == pytest.approx(both.opinions[left].share_pct[0])
    assert one.half_width_pct[0] > 1.2 * both.half_width_pct[0]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rows: np.roll(rows, 4, axis=1),
        lambda rows: rows[:, ::-1],
        lambda rows: rows * 0,
        lambda rows: -rows,
        lambda rows: rows * 1000,
        lambda rows: rows + np.inf,
        lambda rows: np.random.default_rng(0).normal(rows.mean(), rows.std(), rows.shape),
    ],
)
def test_spectra_outside_the_calibration_give_no_number(fusion, spoil):
    estimates = fusion.estimate({sensor: spoil(rows) for sensor, rows in scans([20, 50, 80], 4).items()})
    assert np.isnan(estimates.share_pct).all()


def test_sensors_that_contradict_each_other_give_no_number(fusion):
    assert math.isnan(fusion.predict({"nir": scans(30)["nir"], "raman": scans(60)["raman"]})[0])


def test_the_interval_widens_beyond_the_outermost_blend(fusion):
    inside, beyond = fusion.estimate(scans([6, 0])).half_width_pct
    assert beyond > 2 * inside


def test_a_share_far_beyond_the_calibration_is_refused(calibration):
    narrow = CurveFusion().fit(calibration[calibration.share_pct < 60])
    assert np.isnan(narrow.predict(scans([50, 85]))).tolist() == [False, True]


def test_spectra_of_another_length_are_named(fusion):
    with pytest.raises(ValueError, match=r"raman.*300 points"):
        fusion.estimate(scans(50) | {"raman": np.ones((1, 299))})


@pytest.mark.parametrize("method", [CurveFusion(), PaperModel(), PaperModel("nir", "pls"), PaperModel("low", "elm")])
def test_a_method_learns_and_is_restored_exactly(calibration, method):
    spectra, fitted = scans([20, 50, 80], 5), copy(method).fit(calibration)
    np.testing.assert_allclose(fitted.predict(spectra), [20, 50, 80], atol=5)
    restored = copy(method).restore(calibration, fitted.to_arrays())
    np.testing.assert_array_equal(restored.predict(spectra), fitted.predict(spectra))


def test_the_papers_model_does_not_depend_on_the_signs_that_lapack_chooses(calibration, monkeypatch):
    spectra, svd = scans([20, 50, 80], 5), np.linalg.svd
    usual = PaperModel("mid", "elm").fit(calibration).predict(spectra)

    def mirrored(*arguments, **options):
        found = svd(*arguments, **options)
        return found._replace(U=-found.U, Vh=-found.Vh)

    monkeypatch.setattr(np.linalg, "svd", mirrored)
    np.testing.assert_allclose(PaperModel("mid", "elm").fit(calibration).predict(spectra), usual, atol=1e-6)


def test_pls_is_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 20)) * np.geomspace(5, 0.1, 20)
    y = x @ rng.normal(size=20) + rng.normal(size=100)
    with jax.enable_x64():
        network = REGRESSORS["pls"](x, y, rng)
        np.testing.assert_allclose(
            apply(network, x), PLSRegression(int(network.size), scale=False).fit(x, y).predict(x)
        )


@pytest.mark.parametrize("inputs", [2, 60])  # the ANN's step is solved in one of two ways
@pytest.mark.parametrize("name", ["ann", "elm"])
def test_the_networks_learn_a_curve_that_pls_cannot(name, inputs):
    rng = np.random.default_rng(0)
    along = rng.uniform(-1, 1, 400)
    x, y = np.outer(along, rng.uniform(0.5, 1, inputs)) + rng.normal(0, 0.002, (400, inputs)), along**2
    with jax.enable_x64():
        errors = [np.std(apply(REGRESSORS[each](x[:300], y[:300], rng), x[300:]) - y[300:]) for each in (name, "pls")]
        assert errors[0] < 0.1 * errors[1]


def test_the_default_reaches_its_figure_on_measured_tablets(measured):
    script = Path(__file__).parents[2] / "benchmarks" / "tablets.py"
    output = subprocess.check_output([sys.executable, script, measured / "tablets-nir-raman"], text=True)
    assert float(output.partition("default: RMSECV ")[2].split()[0]) <= 0.34
