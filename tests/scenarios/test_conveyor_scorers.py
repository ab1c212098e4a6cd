"""The conveyor station's scorers, on recordings whose right score is known."""

import pytest

from scenarios.conveyor.scorers import sorting, throughput
from scenarios.conveyor.settings import ConveyorSettings
from tests.support import Written


class Recording(Written):
    """An item a second, each with a decision unless its probability is None."""

    def __init__(self):
        super().__init__(ConveyorSettings())
        self._feed = -1

    def feed(self, speed_m_s):
        self._feed, self._speed_m_s = self._feed + 1, speed_m_s
        self.add("truth/feed", feed=self._feed)

    def items(self, count, kind, probability, lands_in, mass_g=20, in_jet_s=0):
        for _ in range(count):
            number = self.now_s = self.now_s + 1
            polymer = kind.partition("_")[2].upper()
            self.add("truth/laid", item=number, feed=self._feed, kind=kind, polymer=polymer, mass_g=mass_g)
            if probability is not None:
                seen = {"passed_camera_s": (-0.1, 0.1), "camera_latency_s": 0, "computing_s": 0.01}
                self.add("decision", number=number, probability=probability, is_ejected=probability > 0.5, **seen)
                self.add("pulse", decision=number, wanted_s=0.05)
            fate = {"bin": lands_in, "in_jet_s": in_jet_s, "was_dragged": False, "pressure_bar": 6}
            self.add("truth/binned", item=number, since_camera_s=0, speed_m_s=self._speed_m_s, **fate)


def test_sorting(monkeypatch):
    monkeypatch.setattr(sorting, "belt_and_mistakes", lambda *arguments: [])
    recording = Recording()
    recording.feed(1)
    recording.items(7, "clear_pet", 0.95, "pet")
    recording.items(1, "clear_pvc", 0.95, "pet", mass_g=60)
    recording.items(3, "clear_pp", 0.05, "reject")
    recording.items(2, "opaque_hdpe", 0.05, "reject")
    recording.items(1, "clear_pet", None, "reject")
    recording.items(2, "clear_pet", 0.95, "reject", in_jet_s=0.01)
    recording.items(4, "clear_pet", 0.95, "reject", in_jet_s=0.05)
    recording.add("truth/laid", item=99, feed=0)
    assert recording.scored(sorting) == {
        "purity": (7 / 8, 8),
        "yield": (7 / 14, 14),
        "reject_purity": (5 / 12, 12),
        "pvc_ppm": (1e6 * 60 / 200, 8),
        "clear_through": (1 / 4, 4),
        "decision_error": (2 / 20, 20),
        "calibration_gap": ((14 * 0.95 - 13 + 5 * 0.05) / 19, 19),
        "undecided": (1 / 20, 20),
        "undecided_ejected": (0, 20),
        "misses.vision": (2 / 20, 20),
        "misses.lateness": (2 / 20, 20),
        "misses.air": (4 / 20, 20),
        "latency.stated_ms": (10, 1),
        "latency.measured_ms": (10, 19),
        "latency.worst_ms": (10, 19),
        "left_on_belt": (1, 21),
    }


@pytest.mark.parametrize("in_jet_s", [0, 0.05], ids=["lateness", "air"])
def test_the_top_speed_is_the_last_before_a_feed_loses_over_a_tenth_of_its_pet_at_the_jet(in_jet_s):
    recording = Recording()
    for speed_m_s, missed, misjudged in ((3, 2, 0), (1, 0, 5), (4, 0, 0), (2, 1, 0)):
        recording.feed(speed_m_s)
        recording.items(10 - missed - misjudged, "clear_pet", 0.9, "pet")
        recording.items(missed, "clear_pet", 0.9, "reject", in_jet_s=in_jet_s)
        recording.items(misjudged, "clear_pet", 0.1, "reject")
    assert recording.scored(throughput) == {
        "throughput.top_speed_m_s": (2, 4),
        "throughput.top_items_per_s": (1, 4),
        "throughput.broken_feeds": (1, 4),
        "throughput.purity": (1, 14),
        "throughput.yield": (14 / 20, 20),
    }
