import jax
import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from algorithms.granulate.pair_pls import PairRegressors
from algorithms.granulate.simulator import Mixtures
from algorithms.pls import pls_paths
from algorithms.preprocessing import savitzky_golay_taps


def paths(x, y, in_training, components):
    with jax.enable_x64(True):
        return map(np.asarray, pls_paths(*map(jax.numpy.asarray, (x, y, in_training)), components))


def test_every_subset_and_size_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(5, rng.uniform(0.1, 10, 30), (40, 30))
    y, in_training = x[:, :3].sum(axis=1) + rng.normal(size=40), (rng.random((3, 40)) < 0.8).astype(float)
    coefficients, intercepts = paths(x, y, in_training, 6)
    for size in range(6):
        for subset, rows in enumerate(in_training.astype(bool)):
            expected = PLSRegression(size + 1).fit(x[rows], y[rows]).predict(x)
            np.testing.assert_allclose(x @ coefficients[size, subset] + intercepts[size, subset], expected, rtol=1e-8)


def test_more_components_than_the_data_hold_change_nothing():
    x = np.outer(np.arange(10.0), [1, 2, 0])
    coefficients, intercepts = paths(x, np.arange(10.0), np.ones((1, 10)), 4)
    np.testing.assert_allclose(x @ coefficients[-1, 0] + intercepts[-1, 0], np.arange(10), atol=1e-9)


def test_coefficients_agree_with_matlab(measured):
    folder = measured / "chemometrics-reference"
    people = np.genfromtxt(folder / "people.csv", delimiter=",", skip_header=1)[:, 1:]
    people = (people - people.mean(axis=0)) / people.std(axis=0, ddof=1)
    coefficients, _ = paths(np.delete(people, 3, axis=1), people[:, 3], np.ones((1, 32)), 4)
    np.testing.assert_allclose(coefficients[-1, 0], np.loadtxt(folder / "matlab-pls-coeffs.csv"), atol=1e-5)


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_filter_is_scipys_within_each_sensor(derivative):
    spectrum = np.random.default_rng(0).normal(size=20)
    points, weights = savitzky_golay_taps(np.repeat([0, 1], [12, 8]), 5, 2, derivative)
    expected = np.concatenate([savgol_filter(part, 5, 2, derivative) for part in (spectrum[:12], spectrum[12:])])
    np.testing.assert_allclose((spectrum[points] * weights).sum(axis=1), expected, atol=1e-12)


def test_the_grid_search_chooses_what_scikit_learn_would(library):
    """On two sensors, and with folds of unequal size."""
    points = np.r_[0:328:8, 330:428:3]
    mixtures = Mixtures.draw(library, np.array([[0, 3]]), 64, np.random.default_rng(0))
    x, y = mixtures.exposed()[:, points].astype(float), mixtures.first_share
    sensor_index, folds = library.spectra.axis.sensor_index[points], PredefinedSplit(np.arange(64) * 10 // 64)
    filtered = [np.hstack([savgol_filter(x[:, sensor_index == s], 3, 2, order) for s in (0, 1)]) for order in range(3)]
    predictions = {
        (derivative, size): cross_val_predict(PLSRegression(size), filtered[derivative], y, cv=folds)
        for derivative in range(3)
        for size in range(2, 9)
    }
    derivative, size = best = min(predictions, key=lambda key: ((predictions[key] - y) ** 2).mean())
    ours = PairRegressors.search(lambda pair: x, y[None], sensor_index)
    assert (ours.derivative[0], ours.components[0]) == best
    np.testing.assert_allclose(ours.cross_validated[0], predictions[best], atol=1e-7)
    expected = PLSRegression(size).fit(filtered[derivative], y).predict(filtered[derivative])
    np.testing.assert_allclose(ours.predict(x, mixtures.pair), expected, atol=1e-7)


def test_the_grid_search_takes_a_derivative_where_the_baseline_wanders():
    rng, sensor_index = np.random.default_rng(0), np.repeat([0, 1], [41, 33])
    shares, baselines = rng.random((2, 64)), rng.normal(0, 0.05, (2, 64, 74)).cumsum(axis=2).cumsum(axis=2)
    x = shares[..., None] * rng.normal(size=74) + baselines
    ours = PairRegressors.search(x.__getitem__, shares, sensor_index)
    assert ours.derivative[1] > 0
    filtered = np.hstack([savgol_filter(x[1][:, sensor_index == s], 3, 2, ours.derivative[1]) for s in (0, 1)])
    expected = PLSRegression(ours.components[1]).fit(filtered, shares[1]).predict(filtered)
    np.testing.assert_allclose(ours.predict(x[1], np.ones(64, int)), expected, atol=1e-7)
