"""Hold or release: the line's rules, on what its stations report. It never sees what a lot really holds."""

import math
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Any

from scenarios.line.procedures.controls import Controls, Report
from scenarios.line.procedures.stores import Stores
from scenarios.line.settings import LineSettings
from scenarios.procedure import Record
from scenarios.span import Span

GLANCE_S = 5.0
HOPPER_SCANS, HOPPER_ALARM_SCANS = 5, 4
LEAST_FOREIGN_PCT = 5
STEADY_SCANS = 10
"""Of the melt, with its spectra at rest and its blend as ordered, before a change counts as having passed."""
FETCH_AHEAD_S = 1200.0


class Supervisor:
    def __init__(
        self,
        controls: Controls,
        line: LineSettings,
        families: Mapping[str, str],
        estimated: str,
        record: Record,
        span: Span,
    ) -> None:
        """`families` has each material's polymer, and `estimated` is the one whose share the melt station gives."""
        self._controls, self._line, self._record, self._span = controls, line, record, span
        self._families, self._estimated = families, estimated
        self._stores = Stores(controls, line.reserve_kg)
        self._order = self._asked_order = 0
        self._changed_s = self._diverted_until_s = -math.inf
        self._awaits_change = self._has_seen_change = self._is_diverted = self._is_purging = self._is_blend_wrong = (
            False
        )
        self._is_pulling = False
        self._being_serviced: set[str] = set()
        self._wrong_at_hopper: deque[bool] = deque(maxlen=HOPPER_SCANS)
        self._melt: deque[Mapping[str, Any]] = deque(maxlen=STEADY_SCANS)

    def run(self) -> None:
        while self._span.is_running:
            self._glance(self._span.elapsed_s())
            self._span.idle(GLANCE_S)

    def _glance(self, now_s: float) -> None:
        for lot, label, is_released in self._controls.arrivals():
            self._stores.labels[lot] = label
            is_loaded = any(lot == each for each, _ in self._controls.in_feeder(label))
            if (is_released or "dma" in self._line.without) and not is_loaded:
                self._stores.release(lot)
        coming = self._line.orders[self._asked_order + 1 : self._asked_order + 2]
        if coming and coming[0].at_s <= now_s:
            self._asked_order += 1
            self._controls.change_to(self._asked_order, partial(self._changed, self._asked_order))
        wanted = [
            *self._line.orders[self._order : self._asked_order + 1],
            *(each for each in coming if each.at_s - FETCH_AHEAD_S <= now_s),
        ]
        self._stores.fill(label for order in wanted for label in order.feed)
        if not self._stores.follow(self._feed, now_s):
            self._purge()
        for report in self._controls.reports():
            if report.station not in self._line.without:
                self._hear(report)
        is_diverted = now_s < self._diverted_until_s or self._is_pulling
        is_diverted |= self._awaits_change and now_s < self._changed_s + self._line.purge_s
        self._is_purging, is_diverted = is_diverted, is_diverted or self._is_blend_wrong
        if is_diverted != self._is_diverted:
            self._controls.divert(is_diverted)
            self._is_diverted = is_diverted

    @property
    def _feed(self) -> Mapping[str, float]:
        return self._line.orders[self._order].feed

    def _changed(self, order: int) -> None:
        self._order, self._changed_s = order, self._span.elapsed_s()
        self._awaits_change, self._has_seen_change = True, False
        self._wrong_at_hopper.clear()
        self._controls.divert(True)
        self._is_diverted = True

    def _purge(self) -> None:
        self._diverted_until_s = self._span.elapsed_s() + self._line.purge_s

    def _hear(self, report: Report) -> None:
        station, data = report.station, report.data
        match station, report.topic, data.get("name"):
            case "dma", "verdict", _ if data["is_held"]:
                self._act(station, "hold", data["lot"])
                self._controls.hold(data["lot"], None, lambda: None)
            case "dma", "verdict", _:
                self._act(station, "release", data["lot"])
                self._stores.release(data["lot"])
            case "granulate", "decision", _ if not data["fault"]:
                self._wrong_at_hopper.append(self._is_wrong(data["shares_pct"]))
                if sum(self._wrong_at_hopper) >= HOPPER_ALARM_SCANS:
                    self._wrong_at_hopper.clear()
                    if not (self._blame(station) or self._is_purging):
                        self._act(station, "divert", "")
                    self._purge()
            case "melt", "decision", _:
                self._follow_melt(data)
            case "melt", "event", "grade_change" | "blend_change" | "no_estimate" as event:
                self._melt_moved(event)
            case ("melt", "event", "one_sensor") | ("granulate", "event", "flagged"):
                self._service(station)

    def _is_wrong(self, shares_pct: Mapping[str, float] | None) -> bool:
        """The hopper's spectra tell polymers and colours apart, but not grades."""
        ordered = {self._families[name] for name in self._feed}
        return not shares_pct or any(
            pct > LEAST_FOREIGN_PCT and self._families[name] not in ordered for name, pct in shares_pct.items()
        )

    def _melt_moved(self, event: str) -> None:
        now_s = self._span.elapsed_s()
        if now_s < self._changed_s + self._line.purge_s:
            if not self._has_seen_change and event != "no_estimate":
                self._has_seen_change = True
                self._melt.clear()
                self._act("melt", "confirm", str(self._order))
        elif now_s >= self._diverted_until_s and "melt" not in self._being_serviced and self._blame("melt"):
            self._purge()

    def _follow_melt(self, decision: Mapping[str, Any]) -> None:
        """The blend is wrong when most of the last scans' intervals lie wholly outside the tolerance."""
        self._melt.append(decision)
        ordered_pct = sum(pct for name, pct in self._feed.items() if self._families[name] == self._estimated)
        gaps_pct = [abs(each["share_pct"] - ordered_pct) - each["half_width_pct"] for each in self._melt]
        is_wrong = sum(gap_pct > self._line.tolerance_pct for gap_pct in gaps_pct) > STEADY_SCANS / 2
        if is_wrong and not (self._is_blend_wrong or self._is_diverted):
            self._act("melt", "divert", "")
        self._is_blend_wrong = is_wrong
        is_at_rest = len(self._melt) == STEADY_SCANS and all(each["grade_shift"] < 1 for each in self._melt)
        if self._has_seen_change and is_at_rest and all(gap_pct <= self._line.tolerance_pct for gap_pct in gaps_pct):
            self._awaits_change = False

    def _blame(self, station: str) -> bool:
        """The lot that began last is pulled, if it began recently enough to be the cause."""
        if self._is_pulling:
            return True
        if lot := self._stores.newest(self._span.elapsed_s() - self._line.purge_s):
            self._act(station, "hold", lot)
            self._is_pulling = True
            self._controls.hold(lot, self._stores.replacement_for(lot), self._pulled)
        return lot is not None

    def _pulled(self) -> None:
        self._is_pulling = False
        self._wrong_at_hopper.clear()
        self._purge()

    def _service(self, station: str) -> None:
        """A sensor that is in doubt is cleaned. While other material is passing, that explains it."""
        if station not in self._being_serviced and not (station == "melt" and self._is_purging):
            self._act(station, "service", "")
            self._being_serviced.add(station)
            self._controls.service(station, partial(self._being_serviced.discard, station))

    def _act(self, station: str, action: str, subject: str) -> None:
        self._record("action", {"station": station, "action": action, "subject": subject})
