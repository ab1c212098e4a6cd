"""The granulate station's scorers, on recordings whose right score is known."""

import numpy as np
import pytest

from scenarios.granulate.scorers import changeover, foreign, identification
from scenarios.granulate.scorers.paper_trial import Trial
from scenarios.granulate.settings import GranulateSettings
from tests.support import Written

LIBRARY = {
    "names": ["A", "B", "C"],
    "axis": {"wavelength_nm": np.arange(2.0), "sensor_index": np.zeros(2, int)},
    "reflectance": np.ones((3, 2)),
}


class Recording(Written):
    def __init__(self):
        super().__init__(GranulateSettings())
        self.add("library", **LIBRARY)

    def scans(self, count, **data):
        for _ in range(count):
            self.now_s += 1
            self.add("decision", **{"scan_s": 1, "fault": "", "misfit": 0.5, "shares_pct": None} | data)


@pytest.fixture(autouse=True)
def _without_raw_counts(monkeypatch):
    for scorer in (identification, foreign):
        monkeypatch.setattr(scorer, "reconstruction_plot", lambda *arguments: None)


def test_identification():
    recording = Recording()
    recording.add("truth/feed", shares_pct={"A": 70, "B": 30})
    recording.scans(1, scan_s=2, shares_pct={"C": 100})  # began before the feed did
    recording.scans(2, shares_pct={"B": 40, "A": 60})
    recording.scans(1, shares_pct={"A": 100})
    recording.scans(1, fault="dark")
    recording.add("truth/feed", shares_pct={"C": 100})
    recording.scans(1)
    assert recording.scored(identification) == {
        "flagged": (1 / 5, 2),
        "error": (2 / 4, 2),
        "major_error": (1 / 4, 2),
        "share_error_pct": ((10 / 3 + 100) / 2, 2),
    }


def test_foreign():
    recording = Recording()
    for shares_pct, alarms in [
        ({"X": 100}, [1] * 10),
        ({"A": 100}, [1] * 3 + [0] * 7),  # the alarm of the feed before
        ({"A": 50, "B": 50}, [0] * 9 + [1]),
        ({"A": 40, "B": 30, "C": 30}, [0] * 10),
    ]:
        recording.add("truth/feed", shares_pct=shares_pct)
        for alarm in alarms:
            recording.scans(1, foreign_alarm=bool(alarm))
    assert recording.scored(foreign) == {
        "foreign.rejected": (0.5, 2),
        "foreign.unknown_rejected": (1, 1),
        "foreign.triples_rejected": (0, 1),
        "foreign.false_alarms": (0.5, 2),
    }


def test_changeover():
    recording = Recording()
    # Above 2 % until scan 50, and below 0.5 % from scan 101: too early, just in time, just late, never, refused.
    for dirty_scans, refusal in [(40, ""), (150, ""), (151, ""), (200, ""), (200, "too alike")]:
        recording.add("truth/change", to="B", elapsed_s=[0, 50, 100, 101], residue_pct=[100, 2, 0.5, 0])
        recording.add("watch", kind="change", old="A", new="B", refusal=refusal)
        recording.scans(dirty_scans, clean=False)
        recording.scans(200 - dirty_scans, clean=True)
    recording.add("truth/feed", shares_pct={"B": 99, "A": 1})
    recording.add("watch", kind="residue", old="A", new="B", refusal="")
    recording.scans(6, residue_found=False)
    recording.scans(1, residue_found=True)
    assert recording.scored(changeover) == {
        "changes.refused": (1 / 5, 5),
        "changes.clean_too_early": (1 / 4, 4),
        "changes.clean_in_time": (2 / 4, 4),
        "changes.residue_when_clean_pct": (0, 3),
        "residue.scans_to_find_1_pct": (7, 1),
    }


def test_a_paper_trial_ignores_the_order_of_a_pair_and_its_rejection():
    trial = Trial(
        {
            "method": "default",
            "setting": "",
            "names": ["A", "B", "C"],
            "truth": np.array([[0, 1], [0, 1], [1, 2], [1, 2]]),
            "named": np.array([[1, 0], [0, 2], [1, 2], [1, -1]]),
            "misfit": np.array([5, 5, 0, 0]),
            "first_share": np.full(4, 0.5),
            "estimated_share": np.array([0.5, 0.52, 0.48, 0.5]),
        }
    )
    assert (trial.error.value, trial.error.count, trial.recall.value, trial.precision.value) == (0.5, 2, 0.5, 0.5)
    assert trial.share_error.value == pytest.approx(1)
