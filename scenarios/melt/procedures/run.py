"""The `run` procedure: scan the melt, and have each scan judged."""

from scenarios.melt.procedures.judge import Circumstances, Judge
from scenarios.melt.procedures.line import Line
from scenarios.melt.procedures.probes import Scan
from scenarios.procedure import Surroundings
from scenarios.span import Span


class Monitor:
    def __init__(self, around: Surroundings, line: Line, judge: Judge) -> None:
        self._around = around
        self._line = line
        self._judge = judge

    def lead_in(self, scans: int) -> None:
        for _ in range(scans):
            scanned = self._scan(is_lead_in=True)
            self._line.require_running()
            self._judge.add(*scanned)

    def run(self, span: Span) -> None:
        may_resume = False
        while span.is_running:
            self._around.progress("running", span.fraction)
            may_resume |= any(note.kind == "mended" for note in self._around.operator.announcements())
            if may_resume:
                may_resume = not self._line.resume()
            self._line.follow()
            self._judge.add(*self._scan(is_lead_in=False))

    def _scan(self, is_lead_in: bool) -> tuple[Scan, Circumstances]:
        clock, extrusion = self._around.clock, self._line.extrusion
        start_s, (scan, void) = clock.now_s(), self._line.scan()
        trip = extrusion.trip.event if extrusion.trip else ""
        circumstances = Circumstances(clock.now_s() - start_s, void, extrusion.pressure_bar, trip, is_lead_in)
        self._around.record("scan", {"faults": scan.faults, "circumstances": circumstances})
        return scan, circumstances
