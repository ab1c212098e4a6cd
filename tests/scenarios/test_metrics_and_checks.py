import math

import numpy as np
import pytest
from scipy import stats

from scenarios.checks import Check, judge_event, judge_metric
from scenarios.metrics import Metric, mean_error, median, rate, ratio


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


def test_a_median_gets_the_order_statistics_and_survives_events_that_never_came():
    assert median(np.arange(1, 21)) == Metric(11, 6, 15, 20, 20)
    assert median([1, math.inf, math.inf]).value == math.inf


def test_a_ratio_is_paired():
    wrong = np.arange(1, 41)
    assert ratio(wrong / 2, wrong, np.arange(40)) == Metric(0.5, 0.5, 0.5, 40, 40)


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
