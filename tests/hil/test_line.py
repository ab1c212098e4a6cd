"""The compounding line."""

from collections import Counter

import pytest

import hil
from hil.recording.reader import Recording, StationRecording
from scenarios.line.scorers.ledger import ledger_of
from scenarios.span import Span
from twin.line import flow
from twin.line.staff import URGENT, SharedOperator
from twin.plant import Plant, SteppedPlant

SHORT = {
    "duration_s": 3600,
    "stations.inwards.teach": {"grades": ["PP-impact", "PP-fibre"], "lots": 4, "pellets": 3},
    "stations.inwards.settings.pellets": 1,
    "stations.die.teach": {"shares_pct": [90, 70, 50, 30, 10], "scans": 20},
    "stations.die.settings.settle_s": 400,
    "stations.die.world": {},
    "stations.die.timeline": [{"at_s": 3100, "fault": "window_fouling"}],
    "line.purge_s": 500,
    "line.orders": [
        {"at_s": 0, "feed": {"PP-EP548R": 70, "PS-158K": 30}},
        {"at_s": 2200, "feed": {"PP-HP741T": 70, "PS-158K": 30}},
    ],
    "line.lots": [
        {"lot": "first", "label": "PP-EP548R", "kg": 0.1},
        {"lot": "dirty", "label": "PP-EP548R", "kg": 1, "contaminant": "PE-red", "contamination_pct": 25},
        {"lot": "clean", "label": "PP-EP548R", "kg": 2},
        {"lot": "ps", "label": "PS-158K", "kg": 2},
        {"lot": "wrong", "label": "PP-HP741T", "kg": 0.4, "at_s": 0, "holds": "PP-7033N"},
        {"lot": "late", "label": "PP-HP741T", "kg": 2, "at_s": 10},
    ],
    "expect": [{"metric": "line.caught", "min": 1, "min_count": 4}, {"metric": "line.mass_error_kg", "max": 1e-9}],
}


@pytest.fixture(scope="module")
def shift(tmp_path_factory):
    return hil.run("line-shift", overrides=SHORT, out=tmp_path_factory.mktemp("line"))


def test_each_station_catches_its_problem(shift):
    (result,) = shift.scenarios
    (table,) = [figure for figure in result.figures if figure.title == "line: Who caught what"]
    assert result.verdict == "pass"
    assert [row[2].split(",")[0] for row in table.rows] == ["dma", "granulate", "melt", "melt"]
    assert "line: The shift" in (shift.folder / "report.html").read_text()


def test_every_kilogram_is_traced_to_its_lot(shift):
    (result,) = shift.scenarios
    ledger = ledger_of(StationRecording(Recording(result.recording), "line."))
    totals = sum(map(Counter, ledger.values()), Counter())
    assert totals["good"] + totals["diverted"] + totals["off_spec"] == pytest.approx(3, rel=0.005)  # an hour at 3 kg/h
    assert dict(ledger["wrong"]) == pytest.approx({"delivered": 0.4, "sampled": 25e-6, "held": 0.4 - 25e-6})
    assert ledger["dirty"]["diverted"] > 10 * (ledger["dirty"]["good"] + ledger["dirty"]["off_spec"])


def test_a_shift_without_a_station_makes_more_scrap(shift):
    scrap_kg = {name: metric.value for name, metric in shift.scenarios[0].metrics.items() if "line.scrap" in name}
    with_all_kg = scrap_kg.pop("line.scrap_kg")
    assert len(scrap_kg) == 3
    assert min(scrap_kg.values()) > with_all_kg


def test_a_leak_shows_and_a_replay_skips_the_line(scenario, no_reports, monkeypatch):
    collect = flow.Flow._collect
    monkeypatch.setattr(
        flow.Flow, "_collect", lambda self, masses: collect(self, {key: 0.999 * kg for key, kg in masses.items()})
    )
    short = {
        "duration_s": 100,
        "line.compare": False,
        "line.orders": SHORT["line.orders"][:1],
        "stations.die.timeline": [],
    }
    result = hil.run("line-shift", overrides=SHORT | short)
    assert result.scenarios[0].outcomes[1].status == "fail"
    assert {each.status for each in hil.replay(result.folder).run.scenarios[0].outcomes} == {"skipped"}


def test_without_the_dma_a_running_lot_is_not_loaded_again(scenario, no_reports):
    lone = {"duration_s": 400, "line.compare": False, "line.without": ["dma", "granulate", "melt"]}
    steady = {"line.orders": SHORT["line.orders"][:1], "stations.die.timeline": []}
    (result,) = hil.run("line-shift", overrides=SHORT | lone | steady).scenarios
    jobs = [job["job"] for _, at_s, job in Recording(result.recording).messages("truth/line.job") if at_s > 0]
    assert jobs == ["load dirty"]


def test_idling_ends_a_span_that_rounding_has_left_running():
    plant = SteppedPlant(0.7)
    span = Span(plant, 0.1)
    span.idle(5)
    assert (span.is_running, span.left_s()) == (True, 0)
    span.idle(5)
    assert not span.is_running


def test_the_operator_does_one_job_at_a_time_and_urgent_ones_first():
    plant, done = Plant(), []
    operator = SharedOperator(plant, lambda topic, job: done.append((job["job"], job["waited_s"])))
    operator.ask("begun", 60)
    operator.ask("routine", 60)
    operator.ask("urgent", 10, URGENT)
    plant.env.run()
    assert done == [("begun", 0), ("urgent", 60), ("routine", 70)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"line.lots.0.label": "PP-EP548"}, "nearest valid name is 'PP-EP548R'"),
        ({"line.lots.1.lot": "l1"}, "another lot has this name"),
        ({"line.lots.4.holds": "PE-red"}, "dma_grades needs PE-red"),
        ({"line.lots.0.holds": "PET-white"}, "at the melt station: PET-white is solid"),
        ({"line.dma_grades.PS-PG33": "ABS-general"}, "at the dma station: unknown taught grade"),
        ({"line.orders.1.feed": {"PP-7033N": 100}}, "no lot is labelled PP-7033N"),
        ({"line.orders.2.at_s": 30000}, "not before the end"),
        ({"stations.hopper.timeline": [{"at_s": 0, "feed": {"PE-red": 100}}]}, "only faults and samples"),
        ({"stations.hopper": {"station": "dma", "teach": {}}}, "one dma, one granulate and one melt"),
        ({"line.compare": False, "expect.0.metric": "line.scrap_without_dma_kg"}, "unknown metric"),
    ],
)
def test_a_line_that_cannot_work_is_refused(change, message):
    with pytest.raises(hil.InputError, match=message):
        hil.check("line-shift", overrides=change)
