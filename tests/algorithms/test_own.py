"""The search, against scikit-learn and against itself."""

import jax
import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score

from algorithms.own import nesting, suspects
from algorithms.own.search import SearchClassifier, SearchRegressor
from algorithms.own.transfer import for_both
from algorithms.own.treatments import Treatment, shapes

POINTS = 60
GROUP = np.arange(60) // 2


def bands(heights, rng, noise=0.003, shift=0.0):
    centres = np.linspace(15, 45, heights.shape[1]) + shift
    clean = 1 + heights @ np.exp(-(((np.arange(POINTS) - centres[:, None]) / 4) ** 2))
    return clean * rng.uniform(0.8, 1.2, (len(heights), 1)) + rng.normal(0, noise, clean.shape)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def linear_outcome(fit, rows, targets, strata):
    fold = np.arange(len(rows)) % 4
    with jax.enable_x64():
        kernel = rows @ rows.T
        return fold, jax.tree.map(np.asarray, fit(kernel, kernel, targets, nesting.Nesting.of(fold, strata, len(rows))))


def test_the_nested_pls_is_scikit_learns_in_explicit_loops(rng):
    rows = rng.normal(size=(32, 6)) * np.geomspace(1, 0.1, 6)
    y = rows[:, 0] + rows[:, 2] + rng.normal(0, 0.5, 32)
    fold, outcome = linear_outcome(nesting.least_squares, rows, y[:, None], np.zeros(32, int))

    def answers(components, tested, *hidden):
        taught = ~np.isin(fold, [tested, *hidden])
        return PLSRegression(components, scale=False).fit(rows[taught], y[taught]).predict(rows[fold == tested])

    for outer in range(4):
        inner = [each for each in range(4) if each != outer]
        best = min(range(1, 7), key=lambda n: sum(((answers(n, i, outer) - y[fold == i]) ** 2).sum() for i in inner))
        assert outcome.held_out[fold == outer, 0] == pytest.approx(answers(best, outer), abs=1e-6)


def test_the_discriminants_are_scikit_learns(rng):
    labels = np.arange(36) % 3
    rows = rng.normal(size=(36, 5)) @ rng.normal(size=(5, 5)) + np.eye(5)[labels] * 2
    _, outcome = linear_outcome(nesting.discriminants, rows, np.eye(3)[labels], labels)
    added = nesting.SHRINKAGES[outcome.setting] * 5
    expected = LinearDiscriminantAnalysis("lsqr", added / (1 + added)).fit(rows, labels).decision_function(rows)
    ours = rows @ rows.T @ outcome.weights + outcome.intercepts
    assert np.corrcoef(np.diff(ours).ravel(), np.diff(expected).ravel())[0, 1] == pytest.approx(1, abs=1e-9)


def test_a_folds_own_targets_do_not_reach_its_answers(rng):
    rows = bands(heights := rng.random((60, 2)), rng)
    search = SearchRegressor((POINTS,)).fit(rows, heights[:, 0], GROUP)
    is_first = search.fold_ == 0
    other = clone(search).fit(rows, np.where(is_first, 50, heights[:, 0]), GROUP)
    assert other.held_out_[is_first] == pytest.approx(search.held_out_[is_first], abs=1e-5)
    assert np.abs(other.held_out_ - search.held_out_)[~is_first].max() > 1
    assert np.std(search.held_out_ - heights[:, 0]) < 0.02


def test_random_labels_score_as_chance_unless_replicates_leak(rng):
    rows, labels = rng.normal(size=(30, POINTS))[GROUP] + rng.normal(0, 0.1, (60, POINTS)), GROUP % 2
    grouped, leaking = (SearchClassifier((POINTS,)).fit(rows, labels, groups) for groups in (GROUP, None))
    assert balanced_accuracy_score(labels, grouped.held_out_.argmax(axis=1)) < 0.7
    assert balanced_accuracy_score(labels, leaking.held_out_.argmax(axis=1)) > 0.85


def test_a_wrong_label_is_suspect_and_a_new_band_is_novel(rng):
    labels = GROUP % 2
    rows = bands(np.eye(3)[labels], rng)
    labels[GROUP == 4] = 1
    search = SearchClassifier((POINTS,)).fit(rows, labels, GROUP)
    found = suspects.among_classes(shapes(rows, (POINTS,)), labels, GROUP, search.held_out_)
    assert [each.rows.tolist() for each in found] == [[8, 9]]
    fresh = bands(np.eye(3), rng)
    assert search.predict(fresh[:2]).tolist() == [0, 1]
    assert (search.novelty(fresh) > 1).tolist() == [False, False, True]


def test_no_filter_crosses_a_gap(rng):
    rows = rng.normal(size=(2, 40))
    filtered = Treatment(window=9, derivative=1).apply(rows, (30, 8, 2))
    assert filtered[:, :30] == pytest.approx(savgol_filter(rows[:, :30], 9, 2, 1))
    assert filtered[:, 30:38] == pytest.approx(savgol_filter(rows[:, 30:38], 7, 2, 1))


@pytest.mark.parametrize(
    ("gain", "shift", "form"), [(1, 0, "an offset"), (100, 0, "a gain and an offset"), (1, 1.5, "a moving window")]
)
def test_a_transfer_finds_how_two_instruments_differ(gain, shift, form):
    heights = np.random.default_rng(1).random((40, 3))
    first, second = (bands(heights, np.random.default_rng(2), 1e-4, by) for by in (0, shift))
    second = gain * (second + np.linspace(0, 0.3, POINTS) + np.random.default_rng(3).normal(0, 1e-4, second.shape))
    copies, found = for_both(first[10:], np.arange(30) % 5, first[:10], second[:10])
    assert found == form
    assert np.abs(copies[0] - second[10:]).mean() < 0.01 * gain
