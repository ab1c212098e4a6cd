"""The `run` procedure: scan the feed, and have each scan judged."""

from scenarios.granulate.procedures.judge import Judge
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Surroundings
from scenarios.span import Span


def monitor(around: Surroundings, scanner: Scanner, judge: Judge, settings: GranulateSettings, span: Span) -> None:
    clock = around.clock
    while span.is_running:
        around.progress("running", span.fraction)
        for note in around.operator.announcements():
            judge.hear(note)
        if clock.now_s() - scanner.referenced_at_s >= settings.reference_every_s:
            scanner.take_references()
        else:
            scan_start_s, scan = clock.now_s(), scanner.scan()
            judge.add(scan, clock.now_s() - scan_start_s)
