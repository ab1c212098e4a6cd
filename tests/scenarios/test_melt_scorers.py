"""The melt station's scorers, on recordings whose right score is known."""

import math

import pytest

from scenarios.melt.scorers import estimates, feeders, fouling, grades
from scenarios.melt.settings import MeltSettings
from tests.support import Written

FAMILIES = {"A": "PP", "A2": "PP", "B": "PS"}


class Recording(Written):
    """It begins with 70 % of A in B. A scan takes 10 s, and a feed settles in 50."""

    def __init__(self):
        super().__init__(MeltSettings(scan_s=10, settle_s=50))
        self.add("truth/blend", materials=self._described("AB"))
        self.feed(A=70, B=30)
        self.fill(A=70, B=30)

    def feed(self, **shares_pct):
        self.add("truth/feed", shares_pct=shares_pct, materials=self._described(shares_pct))

    def fault(self, fault, **details):
        self.add("truth/fault", fault=fault, **{"by_pct": 0, "rate_pct_h": 0} | details)

    def fill(self, **shares_pct):
        self._in_cell = shares_pct
        self.add("truth/cell", shares_pct=shares_pct, output_kg=self.now_s / 100)

    def scans(self, count, share_pct=70, nir_pct=70, **data):
        usual = {"scan_s": 10, "half_width_pct": 1, "void": "", "faults": {}, "grade_shift": 0, "pressure_shift": 0}
        by_sensor = {"by_sensor_pct": {"nir": nir_pct}, "misfit": {}}
        for _ in range(count):
            self.now_s += 10
            self.fill(**self._in_cell)
            self.add("decision", share_pct=share_pct, **usual | by_sensor | data)

    def _described(self, names):
        return {name: {"grade_of": name, "family": FAMILIES[name]} for name in names}


def test_estimates():
    recording = Recording()
    recording.scans(2, 70.5)
    recording.add("event", name="blend_change")  # false
    recording.scans(1, 68.5)
    recording.scans(1, 73, faults={"nir": "dark"})
    recording.now_s += 1
    recording.feed(A=70, B=30)
    recording.scans(1, math.nan, half_width_pct=math.nan)
    recording.add("event", name="grade_change")  # before the feed has settled
    assert recording.scored(estimates) == {
        "rmsep_wt_pct": (math.sqrt((2 * 0.5**2 + 1.5**2 + 3**2) / 4), 1),
        "worst_error_wt_pct": (1.5, 1),
        "coverage": (2 / 4, 1),
        "half_width_wt_pct": (1, 1),
        "flagged": (2 / 5, 2),
        "steady_h": (40 / 3600, 1),
        "false_alarms": (1, 1),
    }


def test_on_a_real_clock_an_alarm_comes_a_moment_after_its_scan_which_may_be_the_last():
    recording = Recording()
    recording.scans(3)
    recording.now_s += 0.001
    recording.add("event", name="blend_change")
    assert recording.scored(estimates)["false_alarms"] == (1, 1)


def test_a_change_of_grade_counts_from_its_arrival_and_must_be_reported_in_three_minutes():
    recording = Recording()
    for old, new, delay_scans in (("A", "A2", 18), ("A2", "A", 19)):
        recording.feed(B=30, **{new: 70})
        recording.scans(6)
        recording.fill(B=30, **{old: 60, new: 10})
        recording.scans(delay_scans)
        recording.add("event", name="grade_change")
        recording.fill(B=30, **{old: 1, new: 69})
        recording.scans(2)
        recording.fill(B=30, **{new: 70})
        recording.now_s += 1
    assert recording.scored(grades) == {
        "grades.reported": (1 / 2, 2),
        "grades.delay_s": (190, 2),
        "grades.detected_s": (250, 2),
        "grades.purge_s": (250, 2),
        "grades.purge_kg": (2.4, 2),  # from the first note of the output after the change
        "grades.blend_alarms": (0, 2),
        "grades.reported_by_pressure": (0, 2),
    }


def test_a_feeders_step_counts_scans_from_its_arrival_and_a_drift_how_far_it_has_gone():
    recording = Recording()
    recording.fault("feeder", by_pct=5)
    recording.scans(6)
    recording.fill(A=75, B=25)
    recording.scans(3)
    recording.add("event", name="blend_change")
    recording.scans(1)
    recording.now_s += 1
    recording.fault("feeder", rate_pct_h=-10)
    recording.scans(1)
    recording.fill(A=72, B=28)
    recording.scans(1)
    recording.add("event", name="blend_change")
    recording.scans(1)
    assert recording.scored(feeders) == {"steps.scans_to_alarm": (3, 1), "drifts.off_at_alarm_wt_pct": (3, 1)}


def test_a_fouled_sensors_error_is_that_of_its_last_answers_even_if_it_then_goes_dark():
    recording = Recording()
    recording.fault("window_fouling", device="nir")
    recording.scans(3, 71, nir_pct=72)
    recording.add("event", name="outside_calibration")
    recording.scans(10, 74, nir_pct=78, faults={"nir": "outside the calibration"})
    recording.scans(2, nir_pct=math.nan, faults={"nir": "dark"})
    assert recording.scored(fouling) == {
        "fouling.flagged": (1, 1),
        "fouling.unflagged_error_wt_pct": (1, 1),
        "fouling.sensor_error_wt_pct": (8, 1),
    }


@pytest.mark.parametrize(("scorer", "fault", "scans"), [(feeders, "feeder", 2), (fouling, "window_fouling", 0)])
def test_a_recording_that_stops_just_after_a_fault_measures_nothing_of_it(scorer, fault, scans):
    recording = Recording()
    recording.scans(scans)
    recording.now_s += 1
    recording.fault(fault, device="nir", by_pct=5)
    assert recording.scored(scorer) == {}
