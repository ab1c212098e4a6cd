"""The shop floor: three twins around one stream of material, as the supervisor's Controls."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from hil.bench.setup import SetUp
from hil.bench.timebases import Simulated
from hil.line.plan import LinePlan
from hil.station import Plan
from hil.stations.granulate_twin import GranulateTwin
from hil.stations.melt_twin import MeltTwin
from instruments.interfaces import Note
from scenarios.line.procedures.controls import Done, Report
from scenarios.line.procedures.supervisor import Supervisor
from scenarios.melt.setup import MeltStep
from scenarios.procedure import Record
from scenarios.span import Span
from twin.line.flow import Flow, Lot
from twin.line.staff import URGENT, SharedOperator


class Floor:
    def __init__(
        self,
        line: LinePlan,
        stations: Mapping[str, tuple[Plan, SetUp]],
        timebase: Simulated,
        record: Record,
        truth: Record,
    ) -> None:
        self._line, self._section, self._stations = line, line.section, stations
        self._timebase, self._record, self._truth = timebase, record, truth
        hopper, die = stations["granulate"][1].twin, stations["melt"][1].twin
        assert isinstance(hopper, GranulateTwin)
        assert isinstance(die, MeltTwin)
        self._flow = Flow(timebase.plant, die.rig.extruder, line.section.tolerance_pct, hopper.rig.frame.feed, truth)
        self._operator = SharedOperator(timebase.plant, truth)
        self._arrivals: list[tuple[str, str, bool]] = []
        self._reports: list[Report] = []
        for name, (_, set_up) in stations.items():
            set_up.desk.handle = partial(self._handle, name)

    def overhearing(self, station: str, record: Record) -> Record:
        """The station's procedures write to their recording as ever, and the supervisor reads along."""

        def overheard(topic: str, data: Mapping[str, Any]) -> None:
            record(topic, data)
            if topic in ("decision", "event", "verdict"):
                self._reports.append(Report(station, topic, data))

        return overheard

    def open(self, span: Span) -> None:
        """At time zero, the first order's first lots are in their feeders."""
        self._span = span
        self._reports.clear()
        self._flow.open()
        for each in self._section.lots:
            if each.at_s is None:
                self._flow.receive(Lot(each.lot, each.label, each.shares, each.kg))
                if each.label in self._section.orders[0].feed and not self.in_feeder(each.label):
                    self._flow.load(each.lot)
                self._arrivals.append((each.lot, each.label, True))
        self._timebase.in_background(self._deliveries())
        self._timebase.in_background(self._faults())

    def run(self) -> None:
        Supervisor(
            self, self._section.settings, self._line.families, self._line.estimated, self._record, self._span
        ).run()
        self._flow.close()

    def arrivals(self) -> Sequence[tuple[str, str, bool]]:
        arrivals, self._arrivals = self._arrivals, []
        return arrivals

    def reports(self) -> Sequence[Report]:
        reports, self._reports = self._reports, []
        return reports

    def in_feeder(self, label: str) -> Sequence[tuple[str, float]]:
        return [(lot.name, lot.kg) for lot in self._flow.bins.get(label, ())]

    def divert(self, is_diverted: bool) -> None:
        self._flow.is_diverted = is_diverted

    def load(self, lot: str, done: Done) -> None:
        self._ask(f"load {lot}", self._section.chores.load_s, partial(self._flow.load, lot), done)

    def hold(self, lot: str, replacement: str | None, done: Done) -> None:
        def swap() -> None:
            self._flow.hold(lot)
            if replacement:
                self._flow.load(replacement)

        if self._flow.lots[lot].place == "feeder":
            self._ask(f"pull {lot}", self._section.chores.pull_s, swap, done)
        else:
            swap()
            done()

    def change_to(self, order: int, done: Done) -> None:
        def change() -> None:
            self._flow.order, feed = order, self._section.orders[order].feed
            self._stations["melt"][1].desk.perform(MeltStep(at_s=0, feed=feed))
            self._truth("order", {"order": order, "feed": feed})

        self._ask("change the feeders", self._section.chores.change_s, change, done)

    def service(self, station: str, done: Done) -> None:
        def mend() -> None:
            plan, set_up = self._stations[station]
            set_up.desk.perform(plan.station.step.model_validate({"at_s": 0, "fault": "mended"}))
            self._truth("fault", {"station": station, "fault": "mended"})

        self._ask(f"service {station}", self._section.chores.service_s, mend, done)

    def _ask(self, job: str, takes_s: float, work: Done, done: Done) -> None:
        def then() -> None:
            if self._span.is_running:
                work()
                done()

        self._operator.ask(job, takes_s, URGENT, then)

    def _handle(self, station: str, request: Note, takes_s: float) -> None:
        self._timebase.plant.wait(self._operator.ask(f"{station}: {request.kind}", takes_s))
        if request.kind == "pellet" and request.details["lot"] in self._flow.lots and self._span.is_running:
            self._flow.sample(request.details["lot"], fmean(self._stations[station][0].world.tester.mass_mg) / 1e6)

    def _deliveries(self) -> Iterator[float]:
        for each in sorted((lot for lot in self._section.lots if lot.at_s is not None), key=lambda lot: lot.at_s or 0):
            yield max(self._span.until_s(each.at_s or 0), 0)
            self._flow.receive(Lot(each.lot, each.label, each.shares, each.kg))
            self._arrivals.append((each.lot, each.label, False))

    def _faults(self) -> Iterator[float]:
        """Each station's own timeline injects them. The line only notes them."""
        steps = [
            (step, name) for name in ("granulate", "melt") for step in self._stations[name][0].timeline if step.fault
        ]
        for step, name in sorted(steps, key=lambda each: each[0].at_s):
            yield max(self._span.until_s(step.at_s), 0)
            self._truth("fault", {"station": name, "fault": step.fault})
