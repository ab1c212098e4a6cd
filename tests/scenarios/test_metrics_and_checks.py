import math

import numpy as np
import pytest
from scipy import stats

from scenarios.checks import Check, judge_error, judge_event, judge_metric
from scenarios.metrics import Metric, mean_error, median, rate, ratio, root_mean_square


@pytest.mark.parametrize("hits", [0, 7, 100])
def test_independent_hits_get_wilsons_interval(hits):
    metric, expected = rate(np.arange(100) < hits), stats.binomtest(hits, 100).proportion_ci(method="wilson")
    assert (metric.low, metric.high) == pytest.approx(expected, abs=1e-9)
    assert (metric.value, metric.count) == (hits / 100, 100)


def test_repeated_scans_do_not_narrow_an_interval():
    once, repeated = rate(np.arange(20) < 5), rate(np.repeat(np.arange(20) < 5, 50), np.repeat(np.arange(20), 50))
    assert (repeated.low, repeated.high, repeated.count) == pytest.approx((once.low, once.high, 20))
    assert repeated.observations == 1000


def test_a_mean_gets_students_interval():
    errors = [1.0, 2, 2.5, 4, 3]
    metric = mean_error(errors)
    assert (metric.low, metric.high) == pytest.approx(stats.ttest_1samp(errors, 0).confidence_interval())


def test_a_root_mean_square_has_the_roots_of_students_interval_over_its_samples():
    errors = np.array([2.0, -3, 2.5, -2.8, 3.1])
    metric = root_mean_square(np.repeat(errors, 30), np.repeat(np.arange(5), 30))
    low, high = stats.ttest_1samp(errors**2, 0).confidence_interval()
    assert np.square([metric.value, metric.low, metric.high]) == pytest.approx([np.mean(errors**2), low, high])
    assert (metric.count, metric.observations) == (5, 150)


def test_a_median_gets_the_order_statistics_and_survives_events_that_never_came():
    assert median(np.arange(1, 21)) == Metric(11, 6, 15, 20, 20)
    assert median([1, math.inf, math.inf]).value == math.inf


def test_a_ratio_is_paired():
    wrong = np.arange(1, 41)
    assert ratio(wrong / 2, wrong, np.arange(40)) == Metric(0.5, 0.5, 0.5, 40, 40)


def test_a_ratio_gets_the_percentiles_of_the_bootstrap():
    rng = np.random.default_rng(1)
    above, below = rng.exponential(1, 60), rng.exponential(2, 60)
    expected = stats.bootstrap(
        (above, below), lambda a, b, axis: a.sum(axis) / b.sum(axis), paired=True, method="percentile", rng=rng
    ).confidence_interval
    metric = ratio(above, below, np.arange(60))
    assert (metric.low, metric.high) == pytest.approx(expected, rel=0.04)


def test_nothing_to_count_is_no_metric():
    assert rate([]) is mean_error([]) is median([]) is ratio([1], [0], [0]) is None


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ({"max": 0.1}, "pass"),
        ({"max": 0.09}, "fail"),
        ({"min": 0.11}, "fail"),
        ({"max": 0.15, "of": "interval"}, "fail"),
        ({"min": 0.06, "of": "interval"}, "fail"),
        ({"min": 0.05, "max": 0.2, "of": "interval"}, "pass"),
        ({"max": 1, "min_count": 31}, "fail"),
    ],
)
def test_a_check_on_a_metric(limits, status):
    assert judge_metric(Check(metric="m", **limits), Metric(0.1, 0.05, 0.2, 30, 900), "feeds").status == status


@pytest.mark.parametrize("limit", ["min", "max"])
def test_a_metric_that_is_not_a_number_fails(limit):
    assert judge_metric(Check(metric="m", **{limit: 0}), Metric(*[math.nan] * 3, 5, 5), "feeds").status == "fail"


def test_a_metric_that_was_not_measured_fails():
    assert judge_metric(Check(metric="m", max=1), None, "feeds").status == "fail"


@pytest.mark.parametrize(
    ("window", "status"),
    [
        ({"after_s": 40, "within_s": 10}, "pass"),
        ({"after_s": 40, "within_s": 9}, "fail"),
        ({"after_s": 51}, "fail"),
        ({"absent": True}, "fail"),
        ({"absent": True, "within_s": 49}, "pass"),
    ],
)
def test_a_check_on_an_event(window, status):
    assert judge_event(Check(event="e", **window), {"e": [50], "other": [45]}, 100).status == status


@pytest.mark.parametrize(
    ("check", "status"),
    [
        ({"error": "LASER ... no reply", "after_s": 40, "within_s": 10}, "pass"),
        ({"error": "laser", "after_s": 40, "within_s": 9}, "fail"),
        ({"error": "laser", "after_s": 51}, "fail"),
        ({"error": "no reply ... laser"}, "fail"),
        ({"error": "..."}, "fail"),
    ],
)
def test_a_check_on_an_error(check, status):
    assert judge_error(Check(**check), ["laser: it gave no reply"], 50).status == status


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"metric": "m"}, "needs 'min', 'max' or both"),
        ({"metric": "m", "min": 2, "max": 1}, "'min' is above 'max'"),
        ({"metric": "m", "max": 1, "within_s": 5}, "'within_s' does not go with 'metric'"),
        ({"event": "e", "max": 1}, "'max' does not go with 'event'"),
        ({"metric": "m", "max": 1, "event": "e"}, "names one"),
    ],
)
def test_a_check_that_cannot_mean_what_it_says_is_refused(check, cause):
    with pytest.raises(ValueError, match=cause):
        Check(**check)
