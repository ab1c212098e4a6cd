"""The DMA station's scorer of lots, on a recording whose right score is known."""

import numpy as np

from scenarios.dma.scorers import lots
from scenarios.dma.settings import DmaSettings
from scenarios.dma.setup import DmaStep
from tests.support import Written


class Recording(Written):
    """PP-a and PP-b are taught. A grade's name begins with its group's."""

    def __init__(self):
        super().__init__(DmaSettings())
        band = np.ones((3, 2, len(self.settings.grid_c)))
        for grade in ("PP-a", "PP-b"):
            self.add("reference", grade=grade, group="PP", band=band)

    def lot(self, name, **flaws):
        self._step = DmaStep(at_s=0, lot=name, deliver="PP-a", **flaws)
        self.add("truth/lot", **self._step.truth)

    def pellet(self, named, spoilt_by="", flag=""):
        lot, grade = self._step.lot, self._step.holds or "PP-a"
        self.add("truth/pellet", lot=lot, grade=grade, group=grade[:2])
        self.add("truth/moulded", fault=spoilt_by)
        self.add("sweep", lot=lot, sweep=None, fault=flag)
        if not flag:
            self.add("decision", lot=lot, grade=named, group=named and named[:2])

    def verdict(self, is_held):
        self.add("verdict", lot=self._step.lot, is_held=is_held, reason="", score=None, deviations=None)


def test_lots():
    recording = Recording()
    recording.lot("good")
    recording.pellet(None, spoilt_by="gap", flag="it has a gap")
    recording.pellet("PP-a", spoilt_by="gap")
    recording.pellet("PP-a", spoilt_by="bad_moulding")
    recording.pellet("PP-b")
    recording.pellet(None)
    recording.verdict(is_held=True)
    recording.lot("damp", water_pct=1)
    recording.pellet("PP-a")
    recording.verdict(is_held=False)
    recording.lot("wrong", holds="PC-a")
    for named in (None, None, "PP-a"):
        recording.pellet(named)
    recording.verdict(is_held=True)
    recording.lot("waiting")
    assert recording.scored(lots) == {
        "group_error": (1 / 5, 2),
        "grade_error": (2 / 4, 1),
        "untaught_rejected": (2 / 3, 1),
        "lots.bad_held": (1 / 2, 2),
        "lots.good_held": (1, 1),
        "lots.wrong_grade_held": (1, 1),
        "lots.damp_held": (0, 1),
        "lots.untested": (1, 4),
        "sweeps.flagged": (1, 9),
        "sweeps.spoilt_answered": (1, 9),
    }
