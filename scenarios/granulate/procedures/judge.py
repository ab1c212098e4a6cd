"""Naming each scan, and watching for residue and for foreign material."""

from collections import deque
from typing import Any

import numpy as np

from algorithms.granulate.analysis import NO_MATERIAL, Analyser, Analysis
from instruments.interfaces import Note
from instruments.readings import Spectra
from scenarios.granulate.procedures.residue import ResidueWatch
from scenarios.granulate.procedures.scanner import Scan
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Events, Record

ALARM_WINDOW_SCANS, ALARM_REJECTIONS = 7, 4
"""One odd scan is no foreign material."""


class Judge:
    def __init__(self, record: Record, analyser: Analyser, settings: GranulateSettings) -> None:
        self._record = record
        self._analyser = analyser
        self._settings = settings
        self._rejections: deque[bool] = deque(maxlen=ALARM_WINDOW_SCANS)
        self._watch: ResidueWatch | None = None
        self._events = Events(record)

    def add(self, scan: Scan, scan_s: float) -> None:
        decision = {"fault": scan.fault} if scan.fault else self._decide(scan.spectrum)
        self._record("decision", {"scan_s": scan_s, **decision})
        self._events.update("flagged", bool(scan.fault))

    def hear(self, note: Note) -> None:
        """A note about the feed ends the last watch. One that names an old and a new material starts another."""
        if note.kind == "mended":
            return
        self._watch = None
        for name in ("clean", "residue", "refused"):
            self._events.update(name, False)
        if "old" not in note.details:
            return
        names, old, new = self._analyser.names_, note.details["old"], note.details["new"]
        refusal = ""
        if untaught := [name for name in (old, new) if name not in names]:
            refusal = f"{untaught[0]} was not taught"
        else:
            self._pair = names.index(old), names.index(new)
            watch = ResidueWatch(self._analyser.residue_error(*self._pair), self._settings)
            if watch.is_refused:
                refusal = f"error {100 * watch.expected_error:.2f} > {100 * watch.most_error:.2g}"
            else:
                self._watch = watch
        self._record("watch", {"kind": note.kind, "old": old, "new": new, "refusal": refusal})
        self._events.update("refused", bool(refusal))

    def _decide(self, spectrum: Spectra) -> dict[str, Any]:
        analysis, names = self._analyser.analyse(spectrum), self._analyser.names_
        shares = analysis.shares(0, names)
        self._rejections.append(shares is None)
        is_foreign = sum(self._rejections) >= ALARM_REJECTIONS
        self._events.update("foreign", is_foreign)
        return {
            "fault": "",
            "shares_pct": shares and {name: 100 * share for name, share in shares.items()},
            "best_pair": [names[index] for index in (analysis.major[0], analysis.minor[0]) if index != NO_MATERIAL],
            "minor_below_limit": not analysis.minor_is_detected[0],
            "detection_limit_pct": 100 * analysis.detection_limit[0],
            "confidence": analysis.confidence[0],
            "misfit": analysis.misfit[0],
            "foreign_alarm": is_foreign,
            **(self._gauge(self._watch, spectrum, analysis) if self._watch else {}),
        }

    def _gauge(self, watch: ResidueWatch, spectrum: Spectra, analysis: Analysis) -> dict[str, Any]:
        share = float(self._analyser.residue(spectrum, analysis, *self._pair)[0])
        watch.add(share, bool(np.all((analysis.major == self._pair[1]) & ~analysis.is_rejected)))
        self._events.update("clean", watch.is_clean)
        self._events.update("residue", watch.is_found)
        return {
            "residue_pct": 100 * share,
            "recent_residue_pct": 100 * watch.recent_share,
            "clean": watch.is_clean,
            "residue_found": watch.is_found,
        }
