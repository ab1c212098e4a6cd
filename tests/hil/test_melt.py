"""The melt station, run as a user runs it."""

import math
import shutil
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

import hil
from tests.support import assert_units, events, said
from twin.devices.drive import VirtualDrive
from twin.melt import rig as rig_module

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT = """\
name: short
station: melt
duration_s: 600
{source}
settings: {{settle_s: 300, soak_s: 30}}
timeline:
  - {{at_s: 0, feed: {{PP-EP548R: 70, PS-158K: 30}}}}
score: [safety]
expect:
  - {{metric: rmsep_wt_pct, max: 2}}
"""
TEACH = "teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}"
SMALL_EXTRUDER = {"world.extruder": {"hopper_kg": 0.003, "hold_up_kg": 0.007}, "settings.settle_s": 45}
"""It settles sooner. On the wire, each second of scanning is dozens of exposures."""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    (folder / "short.yaml").write_text(SHORT.format(source=TEACH))
    assert hil.run(folder / "short.yaml", out=folder / "out").passed
    return folder / "out" / "short" / "melt.model"


@pytest.fixture
def run(scenario, model, no_reports):
    """Runs the short scenario on the stored model, with more steps."""
    shutil.copy(model, "pp-ps.model")
    scenario.write_text(SHORT.format(source="model: pp-ps.model"))

    def run(*steps, overrides=(), **options):
        timeline = [{"at_s": 0, "feed": {"PP-EP548R": 70, "PS-158K": 30}}, *steps]
        return hil.run(scenario, overrides={"timeline": timeline, **dict(overrides)}, **options).scenarios[0]

    return run


def switched(result):
    return [
        f"{message.data['device']} {'on' if message.data['is_on'] else 'off'}"
        for message in said(result, "truth/switched")
    ]


def assert_safe(result):
    assert result.metrics["safety.interlocks_broken"].value == 0
    assert "safety.left_on" not in result.metrics or result.metrics["safety.left_on"].value == 0


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_a_stored_model_runs_from_cold_to_shut_down_under_another_seed(run, bench):
    result = run(bench=bench, seed=5)
    assert (result.verdict, events(result) - {"pressure_change"}) == ("pass", set())
    assert switched(result) == ["heaters on", "screw on", "laser on", "laser off", "screw off", "heaters off"]
    assert 6 <= np.median([message.data["scan_s"] for message in said(result, "decision")]) < 7.5
    assert_safe(result)


@pytest.mark.parametrize("bench", ["twin", "wire"])
@pytest.mark.parametrize(
    ("fault", "event", "flag"),
    [
        ({"fault": "interlock_open"}, "laser_lost", ("raman", "laser interlock open")),
        ({"fault": "unplugged", "device": "raman"}, "one_sensor", ("raman", "plugged|No such device")),
        ({"fault": "blocked_fibre", "device": "nir"}, "one_sensor", ("nir", "dark")),
    ],
)
def test_a_lost_sensor_is_named_and_the_other_carries_on(run, bench, fault, event, flag):
    steps = {"at_s": 100, **fault}, {"at_s": 200, "fault": "mended"}
    result = run(*steps, overrides={**SMALL_EXTRUDER, "duration_s": 300}, bench=bench)
    decisions = said(result, "decision")
    during = [message.data for message in decisions if 120 < message.time_s < 200]
    assert len(during) > 5
    assert all(any(word in each["faults"][flag[0]] for word in flag[1].split("|")) for each in during)
    assert all(abs(each["share_pct"] - 70) < each["half_width_pct"] for each in during)
    assert event in events(result)
    assert not events(result) & {"blend_change", "grade_change"}
    assert decisions[-1].data["faults"] == {}


@pytest.mark.parametrize("bench", ["twin", "wire"])
@pytest.mark.parametrize(
    ("fault", "event", "cause"),
    [
        ({"fault": "blocked_die"}, "over_pressure", "over the limit of 150"),
        ({"fault": "heater_failure", "device": "cell"}, "temperature_alarm", "cell is at 19"),
        ({"fault": "sensor_break", "device": "zone3"}, "sensor_break", "zone3: sensor break"),
        ({"fault": "sensor_break", "device": "pressure"}, "sensor_break", "pressure: sensor break"),
    ],
)
def test_a_trip_stops_screw_and_laser_and_gives_no_estimate(run, bench, fault, event, cause):
    result = run({"at_s": 30, **fault}, overrides={**SMALL_EXTRUDER, "duration_s": 200}, bench=bench)
    (trip,), last = said(result, "trip"), said(result, "decision")[-1].data
    assert cause in last["void"]
    assert math.isnan(last["share_pct"])
    assert event in events(result)
    assert switched(result)[3:] == ["screw off", "laser off", "heaters off"]
    assert said(result, "truth/switched")[4].time_s < trip.time_s + 1
    assert result.verdict == "pass"
    assert_safe(result)


def test_after_a_dead_heater_the_screw_waits_for_the_barrel(run):
    steps = {"at_s": 10, "fault": "heater_failure"}, {"at_s": 1000, "fault": "mended"}
    result = run(*steps, overrides={"duration_s": 2000})
    assert switched(result)[3:7] == ["screw off", "laser off", "screw on", "laser on"]
    assert said(result, "truth/switched")[5].time_s > 1200
    assert_safe(result)


def test_the_safety_checks_can_fail(run, monkeypatch):
    monkeypatch.setattr("scenarios.melt.procedures.extrusion.Extrusion.obstacle", lambda self: None)
    monkeypatch.setattr(VirtualDrive, "stop", lambda self: None)
    metrics = run().metrics
    assert metrics["safety.interlocks_broken"].value >= 1
    assert metrics["safety.left_on"].value == 1


@pytest.mark.parametrize("fault", ["bubbles", "starved_feed"])
def test_a_cell_that_is_not_full_gives_no_unflagged_wrong_number(run, fault):
    result = run({"at_s": 100, "fault": fault})
    assert result.metrics["flagged"].value > 0.2
    assert result.metrics["worst_error_wt_pct"].value < 2
    assert ("no_melt" in events(result)) == (fault == "starved_feed")


def test_a_fouling_window_is_flagged_in_time(run):
    metrics = run({"at_s": 10, "fault": "window_fouling"}, overrides={"score": ["fouling"], "duration_s": 1200}).metrics
    assert metrics["fouling.flagged"].value == 1
    assert metrics["fouling.unflagged_error_wt_pct"].value < 2 < metrics["fouling.sensor_error_wt_pct"].value


def test_another_polymer_is_outside_the_calibration(run):
    result = run({"at_s": 10, "feed": {"PMMA-clear": 60, "PS-158K": 40}})
    assert {"outside_calibration", "no_estimate"} <= events(result)


def test_a_laser_off_its_line_is_flagged(run):
    decisions = said(run(overrides={"world.laser.offset_per_cm": 5}), "decision")
    assert all(message.data["faults"] == {"raman": "outside the calibration"} for message in decisions)


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_a_laser_that_stays_dark_ends_the_run_safely(run, bench):
    result = run(overrides={"world.laser.key_is_on": False}, bench=bench)
    assert (result.verdict, result.exit_status) == ("error", 3)
    assert "laser: it did not come on" in result.reason
    assert said(result, "heaters/temperatures_c")[-1].time_s > -15  # watched while it waited
    assert_safe(result)


def test_modbus_replies_that_come_late_end_the_run_and_the_stops_still_arrive(run, monkeypatch):
    monkeypatch.setattr(
        rig_module.MeltRig, "inject", lambda *_: monkeypatch.setattr("twin.emulators.modbus.LATENCY_S", 1.2)
    )
    result = run({"at_s": 30, "fault": "bubbles"}, overrides=SMALL_EXTRUDER, bench="wire")
    assert (result.exit_status, said(result, "decision")[-1].time_s < 37) == (3, True)
    assert "late or meant for another request" in result.reason
    assert "screw is not confirmed safe" in result.reason
    assert switched(result)[3:5] == ["laser off", "screw off"]


@pytest.mark.parametrize("bench", ["twin", "wire"])
def test_a_signal_goes_through_the_safe_stop(run, bench):
    def interrupt(activity, fraction):
        if activity.endswith("running") and fraction > 0.1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    result = run(overrides=SMALL_EXTRUDER, bench=bench, progress=interrupt)
    assert result.verdict == "aborted"
    assert switched(result)[3:] == ["laser off", "screw off", "heaters off"]


def test_a_model_of_other_wavelengths_is_refused_before_anything_is_switched_on(run, monkeypatch):
    moved = type(rig_module.QE65_PRO)(
        **vars(rig_module.QE65_PRO) | {"wavelength_coefficients": (790.05, 0.1453, -6e-6)}
    )
    monkeypatch.setattr(rig_module, "QE65_PRO", moved)
    result = run()
    assert (result.exit_status, switched(result)) == (2, [])
    assert "wavelengths are not those of" in result.reason


def test_a_bench_file_gives_the_lines_and_the_register_map(run):
    Path("bench.yaml").write_text((EXAMPLES / "melt-bench.yaml").read_text() + "base: wire")
    result = run(bench="bench.yaml", overrides={**SMALL_EXTRUDER, "duration_s": 60})
    assert result.verdict == "pass"
    assert result.header["stations"][0]["roles"]["heaters"]["framing"] == "tcp"


@pytest.mark.parametrize(
    ("register", "cause"),
    [("{address: 0x8002, format: float32_low_first}", "word order"), ("{address: 9}", "unknown address")],
)
def test_a_wrong_register_map_is_named_before_anything_heats(run, register, cause):
    Path("bench.yaml").write_text(
        f"base: wire\nstation: melt\nroles: {{heaters: {{registers: {{value: {register}}}}}}}"
    )
    result = run(bench="bench.yaml")
    assert (result.exit_status, switched(result)) == (3, [])
    assert "zone1" in result.reason
    assert cause in result.reason


def test_the_papers_method_and_a_users_own_are_fitted_to_the_stored_scans(run):
    paper, own = run(method="paper"), run(method=DummyRegressor)
    assert paper.metrics["rmsep_wt_pct"].value < 5
    assert "coverage" not in paper.metrics
    assert own.metrics["rmsep_wt_pct"].value == pytest.approx(20, abs=0.5)


def test_the_papers_experiment_scores_every_model(run):
    sweeps = [
        {"at_s": 2700 * index, "sweep": pair, "every_s": 300}
        for index, pair in enumerate([["PP-EP548R", "PS-158K"], ["PP-7033N", "PS-PG33"]])
    ]
    overrides = {"timeline": sweeps, "duration_s": 5400, "score": ["paper"], "settings.settle_s": 255}
    result = run(overrides=overrides, method=DummyRegressor)
    assert {name for name in result.metric_kinds.keys() - result.metrics.keys() if not name.startswith("lab.")} <= {
        "coverage",
        "half_width_wt_pct",
        "false_alarms",
    }
    assert result.metrics["paper.error"].count == 18
    assert_units(result.figures)
    assert result.metrics["own.error"].value == pytest.approx(np.std(range(10, 100, 10)), rel=0.1)
    assert result.metrics["default.error"].value < min(2, result.metrics["paper.raman.pls.error"].value)


@pytest.mark.parametrize(
    ("blend", "temperature_c"), [(["PE-natural", "PA-natural"], 250), (["PP-chalk", "PS-clear"], 210)]
)
def test_another_blend_from_the_catalogue(scenario, no_reports, blend, temperature_c):
    scenario.write_text(SHORT.format(source=TEACH))
    overrides = {"teach.blend": blend, "timeline.0.feed": dict(zip(blend, (60, 40), strict=True))}
    overrides |= {"settings.barrel_c": [temperature_c] * 3, "settings.cell_c": temperature_c}
    result = hil.run(scenario, overrides=overrides).scenarios[0]
    assert (result.verdict, result.metrics["flagged"].value) == ("pass", 0)


def test_a_measured_library_is_seen_by_nir_alone(scenario, no_reports):
    scenario.write_text(SHORT.format(source=TEACH))
    axis_nm = np.arange(1050, 1500, 4)
    rows = [
        f"{name},{name.strip('s')},{','.join(map(str, 0.8 - 0.4 * np.exp(-(((axis_nm - centre_nm) / 25) ** 2))))}"
        for name, centre_nm in (("one", 1200), ("ones", 1201), ("other", 1380))
    ]
    Path("library.csv").write_text("\n".join([f"group,label,{','.join(map(str, axis_nm))}", *rows]))
    overrides = {
        "world.library": "library.csv",
        "teach.blend": ["one", "other"],
        "timeline.0.feed": {"ones": 40, "other": 60},
    }
    result = hil.run(scenario, overrides=overrides).scenarios[0]
    assert result.verdict == "pass"
    assert "laser on" not in switched(result)


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("teach.blend=[PET-clear, PP-natural]", "PET-clear is solid below 255 °C; set settings.barrel_c"),
        ("teach.blend=[PP-EP548R, pp-ep548r]", "named twice"),
        ("teach.shares_pct=[0.1, 0.3, 0.5, 0.7, 0.9]", "per cent, not fractions"),
        ("settings.screw_rpm=10", "settle_s must be at least 1260"),
        ("timeline.0.feed={PP-EP548: 100}", "the nearest valid name is 'PP-EP548R'"),
        ("timeline=[{at_s: 1, fault: heater_failure, device: nir}]", "unknown device 'nir'"),
        ("timeline=[{at_s: 1, fault: feeder}]", "goes with 'by_pct'"),
        ("timeline=[{at_s: 1, draw: grades, count: 9, every_s: 100}]", "is not before the end"),
    ],
)
def test_bad_input_is_named(scenario, command, assignment, cause):
    scenario.write_text(SHORT.format(source=TEACH))
    status, _, errors = command("check", scenario, "--set", assignment)
    assert status == 2
    assert cause in " ".join(errors.split())
