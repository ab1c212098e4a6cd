"""The DMA station, as a user runs it."""

import pytest
from sklearn.neighbors import KNeighborsClassifier

import hil
from hil.recording.reader import Recording
from tests.support import assert_units

SCENARIO = """\
name: lots
station: dma
duration_s: 20000
teach: {grades: [pp-homo, PP-random, PBT], lots: 4, pellets: 3}
settings: {pellets: 2}
timeline:
  - {at_s: 0, draw: good, count: 4}
  - {at_s: 0, deliver: PP-homo, holds: PC-general}
expect:
  - {metric: lots.bad_held, min: 1}
"""


@pytest.fixture
def lots(scenario):
    scenario.write_text(SCENARIO)

    def run(*overrides, **options):
        (result,) = hil.run(scenario, overrides=overrides, **options).scenarios
        return result, {name: metric.value for name, metric in result.metrics.items()}

    return run


def verdicts(result):
    return [message.data for message in Recording(result.recording).messages("verdict")]


def test_both_export_layouts_give_the_scores_of_the_twin(lots, no_reports):
    runs = [lots()[0], lots(bench="wire")[0], lots("world.tester.export=csv", bench="wire")[0]]
    twin, *wired = ([each["score"] for each in verdicts(result)] for result in runs)
    assert [result.verdict for result in runs] == ["pass"] * 3
    assert wired == [pytest.approx(twin, rel=0.02)] * 2


def test_a_stored_model_serves_any_method_but_only_its_own_ramp(lots, scenario, no_reports):
    model = lots()[0].recording.with_name("dma.model")
    assert lots(method=model)[1]["grade_error"] == 0
    scenario.write_text(SCENARIO.replace("teach:", f"model: {model}\n#"))
    result, metrics = lots(method="paper")
    assert (result.models[0]["method"], metrics["untaught_rejected"], metrics["grade_error"]) == ("paper", 1, 1)
    with pytest.raises(hil.InputError, match="taught with the ramp"):
        lots("settings.ramp.frequency_hz=1")


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_flawed_sweeps_get_no_answer_and_three_in_a_row_hold_the_lot(lots, no_reports, bench):
    faults = ", ".join(
        f"{{at_s: 0, fault: {name}}}" for name in ("stops_early", "runs_backwards", "gap", "wrong_frequency")
    )
    result, metrics = lots(f"timeline=[{faults}, {{at_s: 0, deliver: PBT-general, count: 2}}]", bench=bench)
    causes = [
        data["fault"].split(",")[0].split(" from")[0]
        for _, at_s, data in Recording(result.recording).messages("sweep")
        if at_s > 0
    ]
    assert causes == ["it stops early", "it runs backwards", "it has a gap", "it was taken at 1 Hz", "", ""]
    assert [(each["is_held"], each["reason"][:22]) for each in verdicts(result)] == [
        (True, "it could not be tested"),
        (False, ""),
    ]
    assert (metrics["sweeps.flagged"], metrics["sweeps.spoilt_answered"]) == (4, 0)


def test_an_export_that_never_comes_ends_the_run_with_the_heater_off(lots, scenario, no_reports):
    (bench := scenario.with_name("bench.yaml")).write_text("base: wire\nstation: dma\nroles: {tester: {wait_s: 60}}")
    result, metrics = lots(bench=bench)
    assert (result.exit_status, metrics["safety.left_on"]) == (3, 0)
    assert "no export appeared within 60 s" in result.reason


def test_a_changed_grade_is_held_and_lots_that_still_wait_are_counted(lots, no_reports):
    changed = "world.grades={PP-cheap: {like: pp-homo, change: {melting_c: -9}}}"
    result, metrics = lots(changed, "timeline=[{at_s: 0, deliver: PP-homo, holds: PP-cheap, count: 20}]")
    assert metrics["lots.wrong_grade_held"] > 0.8
    assert metrics["lots.untested"] == 20 - len(verdicts(result)) > 0


def test_the_papers_experiment_copes_with_the_least_teaching(lots, no_reports):
    _, metrics = lots("score=[paper]", "teach={grades: [PP-homo, PBT], lots: 3, pellets: 2}")
    assert metrics["knn.error"] == metrics["default.error_by_lot"] == 0


def test_the_experiments_score_a_users_method_and_the_report_shows_where_a_lot_differs(lots):
    _, own = lots("score=[paper, unknown, detection]", method=lambda: KNeighborsClassifier(1))
    assert own["own.error"] == own["knn.error"] == own["default.error_by_lot"] == own["unknown.rejected"] == 0
    result, default = lots("score=[unknown, detection]")
    assert (default["unknown.rejected"], default["unknown.false_alarms"]) == (1, 0)
    assert default["detection.at_half"] == pytest.approx(1 - 0.5**2, abs=0.04)
    page = (result.recording.parents[1] / "report.html").read_text()
    assert "Where lot D5 differs" in page
    assert "Detection against contamination" in page
    assert_units(result.figures)


def test_detection_is_not_measured_while_only_one_grade_has_a_whole_lot(lots, no_reports):
    steps = "{at_s: 0, deliver: PBT-general}, {at_s: 0, deliver: PP-homo}, {at_s: 600, fault: gap, count: 3}"
    result, metrics = lots("score=[detection]", f"timeline=[{steps}]")
    assert [bool(each["failure"]) for each in verdicts(result)] == [True, False]
    assert (result.verdict, "detection.at_half" in metrics) == ("fail", False)  # it has no bad lot to hold


@pytest.mark.parametrize(
    ("override", "complaint"),
    [
        ("timeline.1.deliver=PS-general", "unknown taught grade 'PS-general'"),
        ("timeline.1.water_pct=1", "PC-general takes up no water"),
        ("timeline.1.contaminant=PP-talc", "go together"),
        ("timeline.0.draw=damp", "needs a polyamide"),
        ("teach.counts=paper", "does not go with 'counts: paper'"),
        ("teach.grades=[]", "at least one grade"),
        ("teach={lots: 100, pellets: 100}", "limit of 15000"),
        ("settings.ramp.end_c=200", "for PBT-general settings.ramp.end_c must be 249"),
        ("settings.ramp.start_c=150", "starts too hot: for PP-homo"),
        ("world.grades={X: {like: PP-homo, change: {glass_mpa: -9000}}}", "this makes glass_mpa -7100"),
        ("world.grades={X: {like: PP-homo, change: {tg: 1}}}", "nearest valid name is 'tg_c'"),
    ],
)
def test_bad_input_is_refused_before_the_run(lots, override, complaint):
    with pytest.raises(hil.InputError, match=complaint):
        lots(override)
