import math

import numpy as np
import pytest

from algorithms.melt.blend_watch import BlendWatch
from algorithms.melt.estimation import Estimates, Opinion
from algorithms.melt.grade_watch import GradeWatch
from algorithms.melt.tracking import Tracker

NOISE_PCT = 0.4


def noisy(values, seed=0):
    return np.asarray(values, float) + np.random.default_rng(seed).normal(0, NOISE_PCT, np.shape(values))


def smoothed(shares_pct, drift_pct=0.0):
    """One sensor, whose slow error is measured with five times its noise."""
    tracker, ones = Tracker(), np.ones(len(shares_pct))
    measured_pct = drift_pct + 5 * noisy(0 * ones, 1)
    variances = NOISE_PCT**2 * ones, measured_pct, 0.5 * ones, (5 * NOISE_PCT) ** 2 * ones, ones
    opinion = Opinion(shares_pct + drift_pct, 0 * ones, ones > 0, ones, *variances)
    estimates = Estimates(opinion.share_pct, ones, 0.25 * ones, {"nir": opinion})
    return np.array([tracker.add(estimates, row)[:2] for row in range(len(ones))])


def alarms(first_pct, second_pct, target_pct=None):
    """The scans at which the alarm came on."""
    sensors, watch, is_on = noisy(np.transpose([first_pct, second_pct])), BlendWatch(2, target_pct), [False]
    for (share_pct, _), by_sensor_pct in zip(smoothed(np.nanmean(sensors, axis=1)), sensors, strict=True):
        watch.add(share_pct, by_sensor_pct, has_new_grade=False)
        is_on.append(watch.has_changed)
    return np.flatnonzero(np.diff(np.array(is_on, int)) > 0).tolist()


def step(before, after, scans=300):
    return np.repeat([before, after], scans)


def test_smoothing_averages_a_steady_blend_and_follows_a_step():
    truth_pct = step(70, 74, 1000)
    share_pct, half_width_pct = smoothed(noisy(truth_pct)).T
    assert np.std(share_pct[200:1000]) < 0.6 * NOISE_PCT
    assert np.abs(share_pct - truth_pct)[1001:].max() < 1
    assert half_width_pct[999] < half_width_pct[1000]


def test_a_sensors_slow_error_is_taken_out():
    share_pct = smoothed(noisy(np.full(2000, 70)), drift_pct=np.linspace(0, 3, 2000))[:, 0]
    assert share_pct[-300:].mean() == pytest.approx(70, abs=0.3)


def test_an_estimate_that_states_no_noise_is_not_smoothed():
    tracker, estimates = Tracker(), Estimates.bare(np.array([1, 2, 1.5]))
    assert [tracker.add(estimates, row).share_pct for row in range(3)] == [1, 2, 1.5]


@pytest.mark.parametrize("target_pct", [None, 70])
def test_a_step_raises_one_alarm_at_once_and_a_small_one_none(target_pct):
    assert alarms(step(70, 73), step(70, 73), target_pct) == pytest.approx([301], abs=1)
    assert alarms(step(70, 71), step(70, 71), target_pct) == []


def test_a_slow_drift_is_caught_near_the_tolerance():
    drift_pct = np.concatenate([np.full(200, 70), np.linspace(70, 73, 3000)])
    (scan,) = alarms(drift_pct, drift_pct)
    assert drift_pct[scan] == pytest.approx(72, abs=0.4)


def test_one_sensor_that_wanders_is_doubted():
    assert alarms(np.concatenate([np.full(300, 70), np.linspace(70, 74.5, 100)]), np.full(400, 70)) == []


def test_losing_a_sensor_that_reads_differently_is_no_step():
    assert alarms(step(72.5, 72.5), step(67.5, math.nan)) == []


def test_without_a_target_the_new_level_is_adopted_and_with_one_it_is_not():
    there_and_back = np.repeat([70, 75, 70], 300)
    assert alarms(there_and_back, there_and_back) == pytest.approx([301, 601], abs=1)
    assert alarms(there_and_back, there_and_back, 70) == pytest.approx([301], abs=1)


def grade_changed(signatures, shares_pct):
    watch, seen = GradeWatch(), []
    noise = np.random.default_rng(0).normal(size=(len(shares_pct), 20))
    for signature, share_pct in zip(noise + np.reshape(signatures, (-1, 1)), shares_pct, strict=True):
        watch.add(share_pct, {"nir": signature})
        seen.append(watch.has_changed)
    return np.flatnonzero(seen)


def test_a_grade_is_a_move_of_the_signature_that_the_blend_does_not_explain():
    assert 300 < grade_changed(step(0, 3), step(70, 70.5))[0] < 310
    assert not grade_changed(step(0, 3), step(70, 60)).size
    assert not grade_changed(np.linspace(0, 10, 2000), np.full(2000, 70)).size
    assert not grade_changed(50.0 * (np.arange(600) == 300), step(70, 70)).size
