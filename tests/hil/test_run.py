import errno
import json
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader

import hil
from hil.evaluation import evaluate
from hil.recording.encoding import pack, unpack
from hil.recording.reader import Recording
from hil.recording.writer import Recorder
from hil.stations import granulate_twin
from twin.granulate.world import Difficulty

if TYPE_CHECKING:
    from numpy.typing import NDArray

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def rigs(monkeypatch):
    built, original = [], granulate_twin.GranulateRig
    monkeypatch.setattr(granulate_twin, "GranulateRig", lambda *args: built.append(original(*args)) or built[-1])
    return built


def decisions(result, topic="decision"):
    return list(Recording(result.recording).messages(topic))


def test_the_outputs(scenario, command):
    status, output, _ = command("run", scenario, "--out", "out", "--set", "description=<script>&\N{DEGREE SIGN}")
    assert status == 0
    assert re.search(r"PASS +major_error <= 0.1: 0 \(0 to 0.\d+\), from 2 feeds", output)
    (summary,) = json.loads(Path("out/summary.json").read_text())["scenarios"]
    assert (summary["name"], summary["verdict"], summary["metrics"]["major_error"]) == ("short", "pass", 0)
    assert summary["simulated_s"] > 60
    assert summary["wall_s"] > 0
    assert (
        ElementTree.parse("out/junit.xml").find("testsuite").attrib.items() >= {"tests": "1", "failures": "0"}.items()
    )

    page = Path("out/report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(data:|#|.)', page)) == {"data:", "#"}
    assert page.count("<img") == 4

    with Path("out/short/run.mcap").open("rb") as file:
        reader = make_reader(file)
        topics = {channel.topic for channel in reader.get_summary().channels.values()}
        assert [attachment.name for attachment in reader.iter_attachments()] == ["granulate.model"]
    assert topics >= {"run/header", "truth/feed", "vis/read", "nir/identify", "stage/command", "decision", "safe_stop"}

    before = Path("out/summary.json").read_bytes()
    assert command("run", scenario, "--out", "out")[0] == 2
    assert Path("out/summary.json").read_bytes() == before


@pytest.mark.parametrize(
    ("assignment", "status", "verdict", "tag"),
    [
        ("expect.0={metric: error, min: 0.9}", 1, "fail", "failure"),
        ("expect=[]", 1, "skipped", "failure"),
        ("expect.0.unless=world.noise_scale", 1, "skipped", "skipped"),
        ("world.nir.throughput=0", 3, "error", "error"),
    ],
)
def test_what_does_not_pass(scenario, command, assignment, status, verdict, tag):
    assert command("run", scenario, "--out", "out", "--set", assignment)[0] == status
    assert json.loads(Path("out/summary.json").read_text())["scenarios"][0]["verdict"] == verdict
    assert ElementTree.parse("out/junit.xml").find(f".//{tag}") is not None


@settings(max_examples=2, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**40))
def test_the_same_seed_gives_the_same_metrics(scenario, no_reports, seed):
    first, again, other = (hil.run(scenario, seed=each).scenarios[0].metrics for each in (seed, seed, seed + 1))
    assert first == again != other


def test_a_run_on_the_wire_repeats_and_leaves_the_rig_at_rest(scenario, no_reports, rigs):
    first, again = (hil.run(scenario, bench="wire") for _ in range(2))
    assert first.passed
    assert first.scenarios[0].metrics == again.scenarios[0].metrics
    assert not any(rig.lamp.is_on or rig.stage.queued_count() for rig in rigs)


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_two_stations_share_a_plant_without_touching_each_other(scenario, no_reports, bench):
    path = EXAMPLES / "two-hoppers.yaml"
    (usual,) = hil.run(path, bench=bench).scenarios
    (changed,) = hil.run(path, bench=bench, overrides={"stations.right.timeline.1.feed": {"ABS-black": 100}}).scenarios
    assert usual.verdict == "pass"
    assert decisions(usual, "left.decision") == decisions(changed, "left.decision")
    assert decisions(usual, "right.decision") != decisions(changed, "right.decision")
    for name in ("left", "right"):  # neither stretches the other's scans of 2 s
        assert 2 <= np.median(np.diff([message.time_s for message in decisions(usual, f"{name}.decision")])) < 2.15
    assert decisions(usual, "truth/right.feed")[1].time_s == pytest.approx(60)


def test_a_bed_with_no_variation_does_not_make_drift_look_foreign(scenario, no_reports):
    still = {"world.difficulty": dict.fromkeys(Difficulty.model_fields, 0), "timeline.0.count": 3, "duration_s": 60}
    assert hil.run(EXAMPLES / "pure-feeds.yaml", overrides=still).scenarios[0].metrics["major_error"].value == 0


def test_a_stored_model_runs_again_and_a_wrong_one_is_refused(scenario, no_reports):
    (taught,) = hil.run(scenario).scenarios
    path = taught.recording.with_name("granulate.model")
    (reused,) = hil.run(scenario, method=path, seed=1).scenarios
    assert reused.verdict == "pass"
    assert reused.models[0]["data_sha256"] == taught.models[0]["data_sha256"]
    assert not decisions(reused, "taught")
    with pytest.raises(hil.InputError, match="the model was taught on"):
        hil.run(scenario, method=path, overrides={"settings.vis_range_nm": None})
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    with pytest.raises(hil.InputError, match="damaged"):
        hil.run(scenario, method=path)


def test_the_example_classifier_passes_and_its_model_needs_it_named(
    scenario, command, monkeypatch, no_reports, tmp_path
):
    monkeypatch.chdir(EXAMPLES)
    assert command("run", "pure-feeds.yaml", "--method", "own_classifier:build", "--out", tmp_path / "out")[0] == 0
    status, _, errors = command("run", "pure-feeds.yaml", "--method", tmp_path / "out/pure-feeds/granulate.model")
    assert status == 2
    assert "name it with --method" in errors


class Constant:
    def __init__(self, answer):
        self.answer, self.seen = answer, []

    def fit(self, x: NDArray, y, wavelength_nm):  # a name that only a type checker knows
        assert x.shape == (len(y), len(wavelength_nm))

    def predict(self, x):
        self.seen.append(x)
        return [self.answer] * len(x)


@pytest.mark.parametrize(("answer", "error"), [(None, 1), ("PE-white", 0.5), ({"PC-blue": 0.3, "PE-red": 0.7}, 0.5)])
def test_a_users_method_is_scored_on_its_own_answers(scenario, no_reports, answer, error):
    (result,) = hil.run(scenario, method=lambda: Constant(answer)).scenarios
    assert result.verdict == "fail"
    assert result.metrics["error"].value == pytest.approx(error, abs=0.04)


@pytest.mark.parametrize(
    ("factory", "cause"),
    [(lambda: Constant("PVC"), "predict gave 'PVC'"), (lambda: 1 / 0, r"test_run.py:\d+: ZeroDivision")],
)
def test_a_users_method_that_misbehaves_is_named_and_the_lamp_is_off(scenario, no_reports, rigs, factory, cause):
    result = hil.run(scenario, method=factory)
    assert result.exit_status == 2
    assert re.search(cause, result.scenarios[0].reason)
    assert not rigs[0].lamp.is_on


def test_flagged_scans_never_reach_the_classifier(scenario, no_reports):
    method = Constant("PE-white")
    faults = [
        {"at_s": 0, "feed": {"PE-white": 100}},
        {"at_s": 20, "fault": "lamp_surge"},
        {"at_s": 40, "fault": "lamp_out"},
    ]
    (result,) = hil.run(scenario, method=lambda: method, overrides={"timeline": faults}).scenarios
    flags = [message.data["fault"] for message in decisions(result)]
    assert set(flags) == {"", "saturated", "dark"}
    assert len(method.seen) == flags.count("")


def test_a_full_disk_is_an_error_and_the_rig_is_made_safe(scenario, no_reports, rigs, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def write(self, topic, data, write=Recorder.write):
        if topic == "decision":
            self._writer.add_message = full
        write(self, topic, data)

    monkeypatch.setattr(Recorder, "write", write)
    result = hil.run(scenario, bench="wire")
    assert (result.exit_status, result.verdict) == (3, "error")
    assert "No space left" in result.scenarios[0].reason
    assert not rigs[0].lamp.is_on


def test_a_signal_ends_the_run_through_the_safe_stop(scenario):
    arguments = ["run", scenario, "granulate-smoke", "--bench", "wire", "--out", "out", "--set", "duration_s=1000000"]
    recording = Path("out/short/run.mcap")
    with subprocess.Popen([sys.executable, "-m", "hil", *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (recording.exists() and recording.stat().st_size > 100_000):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    verdicts = [each["verdict"] for each in json.loads(Path("out/summary.json").read_text())["scenarios"]]
    assert verdicts == ["aborted", "skipped"]
    stops = [message.data for message in Recording(recording).messages("safe_stop")]
    assert stops == [{"role": "stage", "problem": ""}, {"role": "lamp", "problem": ""}]


def test_a_second_signal_abandons_a_method_that_hangs(scenario, no_reports, rigs, monkeypatch):
    monkeypatch.setattr("hil.interruption.PATIENCE_S", 0.1)
    released = threading.Event()

    def hang():
        for _ in range(2):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.3)
        released.wait(60)

    result = hil.run(scenario, method=hang, bench="wire")
    released.set()
    assert (result.exit_status, result.verdict) == (130, "aborted")
    assert not rigs[0].lamp.is_on


def test_the_recording_alone_gives_the_result_even_when_cut(scenario, no_reports):
    (result,) = hil.run(scenario).scenarios
    assert evaluate(result.recording).metrics == result.metrics
    content, cut = result.recording.read_bytes(), Path("cut.mcap")
    for missing in (20_000, 20_001, 20_500, 21_000):
        cut.write_bytes(content[:-missing])
        assert evaluate(cut).verdict == "aborted"
        kept = list(Recording(cut).messages("decision"))
        assert kept
        assert kept == decisions(result)[: len(kept)]


@given(st.sampled_from(["<u2", "<f4", "<f8", "?"]), st.lists(st.integers(0, 4), max_size=3))
def test_arrays_round_trip(dtype, shape):
    array = np.random.default_rng(0).uniform(0, 1000, shape).astype(dtype)
    np.testing.assert_array_equal(unpack(pack({"a": array}))["a"], array, strict=True)


def test_list_names_what_exists(command):
    status, output, _ = command("list")
    assert status == 0
    assert {"granulate-paper", "granulate-smoke", "wire", "changes.refused", "PE-natural,"} <= set(output.split())
