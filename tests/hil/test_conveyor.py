"""The conveyor station, as a user runs it."""

import re

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import hil
from hil.recording.reader import Recording
from tests.support import assert_units, events

SCENARIO = """\
name: belt
station: conveyor
duration_s: 9
teach: {pet_items: 5, other_items: 5}
settings: {speed_m_s: 2}
world:
  mix: {clear_pet: 200}
  belt: {touching_pct: 0}
timeline:
  - {at_s: 0, feed: 30}
expect:
  - {metric: left_on_belt, max: 0, min_count: 30}
"""


@pytest.fixture
def belt(scenario):
    scenario.write_text(SCENARIO)

    def run(*overrides, **options):
        (result,) = hil.run(scenario, overrides=overrides, **options).scenarios
        return result, {name: metric.value for name, metric in result.metrics.items()}

    return run


def with_step(step):
    return f"timeline=[{{at_s: 0, feed: 30}}, {step}]"


def test_both_benches_sort_alike_and_a_stored_model_repeats_the_run(belt, no_reports):
    (first, twin), (second, wire) = belt(), belt(bench="wire")
    assert (first.verdict, second.verdict) == ("pass", "pass")
    assert twin["yield"] > 0.85 < twin["purity"]
    assert (wire["yield"], wire["purity"]) == pytest.approx((twin["yield"], twin["purity"]), abs=0.07)
    assert twin["misses.lateness"] == wire["misses.lateness"] == wire["safety.left_on"] == 0
    assert events(first) == events(second) == set()
    model = first.recording.with_name("conveyor.model")
    assert belt(method=model)[1]["decision_error"] == twin["decision_error"]


def test_only_the_frames_of_decisions_are_recorded(belt, no_reports):
    result, _ = belt()
    recording = Recording(result.recording)
    assert [len(data["shots"]) <= 3 for _, _, data in recording.messages("frames")] == [True] * 30
    assert not list(recording.messages("camera/newest", "sensor/is_blocked"))


@pytest.mark.parametrize(
    ("cause", "overrides", "bench"),
    [
        ("lateness", ["world.ejector.valve_delay_ms=90"], "twin"),
        ("lateness", ["settings.decision_latency_ms=300"], "twin"),
        ("lateness", ["settings.decision_latency_ms=300"], "wire"),
        ("air", ["world.ejector.reservoir_l=0.5", "world.ejector.compressor_l_min=0"], "twin"),
        ("vision", ["settings.threshold=1"], "twin"),
    ],
)
def test_each_miss_is_put_down_to_its_cause(belt, no_reports, cause, overrides, bench):
    _, metrics = belt(*overrides, bench=bench)
    misses = {name: metrics[f"misses.{name}"] for name in ("vision", "lateness", "air")}
    assert misses[cause] > 0.25
    assert misses[cause] > 0.65 * sum(misses.values())


def test_teaching_finds_the_latency_of_a_slow_camera(belt, no_reports):
    result, metrics = belt("world.camera.latency_ms=180", "settings.speed_m_s=1", "duration_s=16")
    assert result.models[0]["camera_latency_s"] == pytest.approx(0.18, abs=0.015)
    assert (metrics["misses.lateness"], metrics["undecided"]) == (0, 0)


def test_the_sensor_makes_up_for_items_that_slip(belt, no_reports):
    far = "settings.layout={sensor_mm: 2400, nozzle_mm: 2500}"
    (corrected, _), (blind, _) = belt(far), belt(far, with_step("{at_s: 0, fault: dead_sensor}"))
    hit_s = [
        np.mean([data["in_jet_s"] for _, _, data in Recording(each.recording).messages("truth/binned")])
        for each in (corrected, blind)
    ]
    assert hit_s[0] > 1.05 * hit_s[1]
    assert "sensor_mismatch" in events(blind) - events(corrected)


@pytest.mark.parametrize("fault", ["frozen", "black", "resized"])
def test_with_unusable_frames_every_item_is_rejected(belt, no_reports, fault):
    result, metrics = belt(with_step(f"{{at_s: 0, fault: {fault}_frames}}"), bench="wire")
    assert (metrics["undecided"], metrics["yield"], metrics["left_on_belt"]) == (1, 0, 0)
    assert events(result) >= {f"frames_{fault}", "undecided_item"}


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_a_stalled_stream_ends_the_run_with_the_belt_stopped(belt, no_reports, bench):
    result, metrics = belt(with_step("{at_s: 2, fault: stalled_stream}"), bench=bench)
    assert (result.verdict, result.exit_status, metrics["safety.left_on"]) == ("error", 3, 0)
    assert "the stream has stalled" in result.reason


def test_the_feeder_stops_at_the_end_and_the_belt_runs_empty(belt, no_reports):
    result, metrics = belt("timeline=[{at_s: 0, feed: 1000000}]")
    assert metrics["left_on_belt"] == 0
    assert 30 < result.metrics["left_on_belt"].count < 60


def by_brightness():
    return make_pipeline(FunctionTransformer(lambda pictures: pictures.mean(axis=(1, 2))), DecisionTreeClassifier())


def test_the_papers_experiment_scores_every_method_and_the_report_shows_the_belt(belt):
    longer = "timeline=[{at_s: 0, feed: 60}]", "duration_s=16", "score=[paper]"
    result, metrics = belt(*longer, method=by_brightness)
    assert metrics["default.error"] < 0.1 < metrics["paper.error"] < metrics["always.error"]
    assert metrics["default.auc"] > 0.9 > metrics["own.auc"] > metrics["always.auc"] == 0.5
    page = (result.recording.parents[1] / "report.html").read_text()
    assert re.search(r"<h4>The belt</h4>\s*<div class=\"gallery wide\">\s*<div><img[^>]*data:image/jpeg", page)
    assert "<h4>Mistakes</h4>" in page
    assert_units(result.figures)


def test_a_method_that_answers_nonsense_is_named_and_the_belt_stops(belt, no_reports):
    class Wrong:
        def fit(self, pictures, is_pet): ...

        def predict(self, pictures):
            return [7] * len(pictures)

    result, metrics = belt(method=Wrong)
    assert (result.exit_status, metrics["safety.left_on"]) == (2, 0)
    assert "predict gave a probability outside 0 to 1" in result.reason


def test_a_dirty_lens_raises_its_alarm_and_the_same_batch_is_compared(belt, no_reports):
    steps = "{at_s: 0, feed: 30, batch: a}, {at_s: 9, fault: dirty_lens, by_pct: 90}, {at_s: 9, feed: 30, batch: a}"
    result, metrics = belt(f"timeline=[{steps}]", "duration_s=18", "score=[shadow, throughput]", method="paper")
    kinds = [data["kind"] for _, _, data in Recording(result.recording).messages("truth/laid") if data["feed"] >= 0]
    assert kinds[:30] == kinds[30:]
    assert "lens_dirty" in events(result)
    assert metrics["shadow.false_alarms"] == 0
    assert metrics["shadow.silent_loss_pts"] < metrics["shadow.loss_pts"]
    assert metrics["throughput.top_speed_m_s"] == 2


@pytest.mark.parametrize(
    ("override", "complaint"),
    [
        ("timeline=[]", "nothing is fed"),
        ("timeline=[{at_s: 0, feed: 5, speed_m_s: 1}]", "exactly one of"),
        ("timeline=[{at_s: 0, fault: dim_lamp}]", "'by_pct' goes with"),
        ("timeline=[{at_s: 0, fault: shadow}]", "nearest valid name is 'shadows'"),
        ("settings.layout.sensor_mm=700", "before nozzle_mm"),
        ("settings.layout.height_px=100", "spans 160 mm across"),
        ("settings.backbone=resnet50", "a folder with its model.safetensors"),
        ("world.mix={clear_pe: 1}", "nearest valid name"),
    ],
)
def test_bad_input_is_refused_before_the_run(belt, override, complaint):
    with pytest.raises(hil.InputError, match=complaint):
        belt(override)
