"""Bench files: what is refused, and runs on mixed, served and hand-operated rigs."""

import json
import os
import pty
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

import hil
from hil.recording.reader import Recording
from tests.hil.serving import HOT_MELT, QUICK_GRANULATE, serving, wait_for
from twin.emulators.modbus import ModbusEmulator

EXAMPLES = Path(__file__).parents[2] / "examples"
MELT_BENCH = yaml.safe_load((EXAMPLES / "melt-bench.yaml").read_text())
STS = "{driver: obp, address: /dev/ttyUSB0, model: sts}"
GRBL = "{driver: grbl, address: /dev/ttyUSB1, control: true, limits: {max_travel_mm: 300, max_speed_mm_s: 20}}"
FOLDER = "{driver: spectra-folder, address: ., integration_s: 0.02, full_scale_counts: 65535}"


def granulate(vis="absent", nir=STS, lamp="manual", stage="manual"):
    return f"station: granulate\nroles:\n  vis: {vis}\n  nir: {nir}\n  lamp: {lamp}\n  stage: {stage}\n"


def melt(**changes):
    roles = MELT_BENCH["roles"]
    changed = {role: new if isinstance(new, str) else roles[role] | new for role, new in changes.items()}
    return yaml.safe_dump(MELT_BENCH | {"roles": roles | changed})


def said(result, *topics):
    return list(Recording(result.recording).messages(*topics))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (granulate(lamp="virtual"), "bench.yaml:5: roles.lamp: it is virtual, so it cannot work with the real nir"),
        (granulate(stage="virtual"), "give it a driver, or write manual"),
        (granulate(nir="manual"), "a person cannot stand in"),
        (granulate(lamp="manul"), "the nearest valid name is 'manual'"),
        (granulate(nir="{driver: cobolt, address: /dev/x}"), "use one of obp, ocean-usb"),
        (granulate(nir="{driver: obp, address: /dev/x}"), "give either 'model'"),
        (granulate(nir="{driver: obp, address: 'spy:///dev/x?file=y', model: sts}"), "expected a serial port"),
        (granulate(vis=STS), "vis has this address too"),
        (granulate(lamp="{driver: grbl, address: /dev/x}"), "switched through a stage"),
        (granulate(stage="{driver: grbl, address: /dev/x, control: true}"), "needs limits: {max_travel_mm"),
        (granulate().replace("  stage: manual\n", ""), "'stage' is missing"),
        (melt(pressure="virtual"), "pressure, which guards it, is virtual"),
        (melt(heaters="virtual"), "roles.screw: it is real, but heaters, which guards it, is virtual"),
        (melt(laser="virtual"), "cannot work with the real raman"),
        (melt(pressure={"unit": 12}), "both are unit 12"),
        (melt(pressure={"timeout_s": 2}), "'timeout_s' must be the same"),
        (melt(laser={"limits": {"max_power_mw": 400}}), "the nearest valid name is 'max_power_w'"),
        (melt(screw={"registers": {"command": 5}}), "give 'watchdog' too"),
    ],
)
def test_check_refuses_a_bench_that_is_unsafe_or_cannot_work(scenario, command, text, cause):
    Path("bench.yaml").write_text(text)
    status, _, errors = command("check", "bench.yaml")
    assert (status, cause in errors) == (2, True), errors


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "melt-smoke",
            melt(screw={"control": False}),
            "roles.screw: it is only observed, but the scenario commands it",
        ),
        ("melt-smoke", melt(laser={"limits": {"max_power_w": 0.3}}), "the scenario's settings.laser_w asks for 0.4"),
        ("melt-smoke", melt(pressure={"limits": {"max_pressure_bar": 100}}), "settings.max_pressure_bar asks for 150"),
        ("melt-smoke", melt(pressure="absent"), "it is absent, but the scenario needs it"),
        ("granulate-smoke", granulate(nir="absent"), "it is absent, but the scenario needs it"),
        ("granulate-smoke", granulate(), "needs a person, as its stage is manual, but there is no terminal"),
        ("melt-smoke", melt(), "needs a person, as samples must be loaded"),
        (
            "granulate-smoke",
            granulate(nir=FOLDER, stage=GRBL, lamp="{driver: grbl, address: /dev/ttyUSB1}"),
            "its nir asks for help",
        ),
        ("dma-smoke", granulate(), "has no station 'dma'"),
    ],
)
def test_a_run_that_the_bench_cannot_serve_is_refused_before_it_starts(scenario, command, name, text, cause):
    Path("bench.yaml").write_text(text)
    status, _, errors = command("run", name, "--bench", "bench.yaml")
    assert (status, cause in errors, Path("runs").exists()) == (2, True, False), errors


def test_a_twin_taught_network_meets_a_real_camera_only_when_it_is_named(scenario):
    io = "driver: modbus, address: /dev/ttyUSB0"
    Path("bench.yaml").write_text(
        f"station: conveyor\nroles:\n  camera: {{driver: opencv, address: 0}}\n  sensor: {{{io}}}\n  ejector: virtual\n"
        f"  belt: {{{io}, unit: 2, rpm_per_hz: 10, control: true, limits: {{max_speed_rpm: 200}}}}"
    )
    with pytest.raises(hil.InputError, match="taught on the twin"):
        hil.check("conveyor-smoke", bench="bench.yaml")
    assert hil.check("conveyor-smoke", bench="bench.yaml", overrides=["method=default"])


def test_without_a_twin_a_material_may_have_any_name(scenario):
    Path("granulate.yaml").write_text(granulate())
    Path("melt.yaml").write_text(melt())
    own = ["teach.samples=[our regrind, pe-white]", "timeline=[{at_s: 0, feed: {Our Regrind: 100}}]"]
    assert hil.check(scenario, bench="granulate.yaml", overrides=own)
    assert hil.check("melt-smoke", bench="melt.yaml", overrides=["teach.blend=[ours, theirs]", "timeline=[]"])
    for bench, overrides in (("twin", own), ("granulate.yaml", [*own, "timeline.0.feed={our regind: 100}"])):
        with pytest.raises(hil.InputError, match="unknown material"):
            hil.check(scenario, bench=bench, overrides=overrides)


def test_the_starter_bench_is_rehearsed_on_the_wire(scenario, no_reports):
    Path("bench.yaml").write_text((EXAMPLES / "one-spectrometer.yaml").read_text() + "base: wire")
    (result,) = hil.run(
        scenario, bench="bench.yaml", overrides={"teach.samples": ["PE-white", "PS-yellow", "PC-blue", "PE-red"]}
    ).scenarios
    assert list(result.models[0]["devices"]) == ["nir"]
    prompts = [each.data["text"] for each in said(result, "operator/prompt")]
    assert [" ".join(text.split()[:4]) for text in prompts[:4]] == [
        *("Put the white reference", "Switch the lamp off,", "Switch the lamp on.", "Put the sample under")
    ]
    assert result.metrics["flagged"].value == 0


def test_doctor_reports_every_problem_with_its_remedy_and_moves_nothing(tmp_path, command):
    with serving(HOT_MELT, tmp_path) as served:
        served.inject("silent", "raman")
        bench = served.variant(
            laser={"address": str(tmp_path / "gone")},
            pressure={"unit": 9, "timeout_s": 0.2},
            heaters={"timeout_s": 0.2},
        )
        status, output, _ = command("doctor", "--bench", bench, "--json")
        assert (served.switched, {*served.requests} - {3, 8}) == ([], set())
    findings = {each["role"]: each for each in json.loads(output)}
    assert (status, {role for role, each in findings.items() if each["problem"] and each["remedy"]}) == (
        3,
        {"laser", "pressure", "raman"},
    )
    assert "No such file" in findings["laser"]["problem"]
    assert "TWIN-NQ512" in findings["nir"]["state"]
    assert command("doctor", "--bench", "wire")[0] == 0


@pytest.fixture(scope="module")
def quick_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("quick") / "quick.yaml"
    path.write_text(QUICK_GRANULATE)
    return hil.run(path, out=path.with_name("out")).scenarios[0].recording.with_name("granulate.model")


def test_a_served_twin_follows_the_clients_timeline_in_real_time(scenario, quick_model):
    arguments = [sys.executable, "-m", "hil", "serve", "granulate-smoke", "--out", "bench.yaml"]
    scenario.write_text(QUICK_GRANULATE + "  - {metric: changes.clean_in_time, min: 1}\nscore: [changeover]")
    with subprocess.Popen([*arguments, "--set", "world.lamp.cold_deficit_k=0"]) as server:
        try:
            wait_for(Path("bench.yaml").exists, server)
            with pytest.raises(hil.InputError, match="another 'hil serve'"), hil.served("dma-smoke", out="bench.yaml"):
                pass
            run = hil.run(scenario, bench="bench.yaml", method=quick_model)
        finally:
            server.terminate()
    assert (server.returncode, Path("bench.yaml").exists()) == (143, False)
    (result,) = run.scenarios
    assert [each.status for each in result.outcomes] == ["pass", "skipped"]
    assert result.simulated_s == pytest.approx(result.wall_s, abs=2)
    (summary,) = json.loads((run.folder / "summary.json").read_text())["scenarios"]
    assert (summary["bench"], summary["truth"]) == ("served", "timeline")
    assert hil.replay(run.folder).changed == {"quick": 0}


def test_serve_spares_a_users_file_and_survives_a_wrong_request(tmp_path):
    (own := tmp_path / "own.yaml").write_text("station: melt")
    with pytest.raises(hil.InputError, match="only a file from 'hil serve'"), hil.served("dma-smoke", out=own):
        pass
    with serving(HOT_MELT, tmp_path) as served:
        assert "raman is a USB device, but is served as OBP" in served.bench.read_text()
        host, port = served.content["operator"].removeprefix("socket://").split(":")
        with socket.create_connection((host, int(port)), 5) as client, client.makefile("rwb") as stream:
            for request, is_wrong in (
                (b'{"step": {"feed": {"cheese": 100}}}', True),
                (b"{", True),
                (b'{"listen": 1}', False),
            ):
                stream.write(request + b"\n")
                stream.flush()
                assert bool(json.loads(stream.readline())["error"]) == is_wrong
            time.sleep(0.1)


def test_a_real_stage_under_virtual_sensors_is_scored_by_the_twin_and_labelled_mixed(scenario, quick_model):
    scenario.write_text(QUICK_GRANULATE)
    with serving(QUICK_GRANULATE, scenario.parent) as served:
        run = hil.run(scenario, bench=served.variant(vis="virtual", nir="virtual"), method=quick_model)
    (summary,) = json.loads((run.folder / "summary.json").read_text())["scenarios"]
    assert (summary["verdict"], summary["bench"], summary["truth"]) == ("pass", "mixed", "twin")
    assert "mixed (stage served, lamp served, vis virtual, nir virtual)" in (run.folder / "report.html").read_text()


def test_a_person_at_a_terminal_is_prompted_and_the_timeline_waits(scenario, quick_model):
    """To the client these are real spectrometers, and the test plays the person."""
    steps = "  - {at_s: 2.6, fault: lamp_out}\n  - {at_s: 2.8, fault: lamp_surge}\nexpect:\n"
    windows = ("within_s: 2.5, absent: true", "after_s: 2.6, within_s: 0.1", "after_s: 2.8")
    checks = "".join(f"  - {{event: flagged, {window}}}\n" for window in windows)
    scenario.write_text(QUICK_GRANULATE.replace("expect:\n", steps + checks))
    master, slave = pty.openpty()
    screen = bytearray()

    def watch():
        with suppress(OSError):
            while data := os.read(master, 4096):
                screen.extend(data)

    with serving(QUICK_GRANULATE, scenario.parent) as served:
        content = served.content
        host, port = content.pop("operator").removeprefix("socket://").split(":")
        content["roles"] = {role: entry | {"served": False} for role, entry in content["roles"].items()}
        Path("real.yaml").write_text(yaml.safe_dump(content))
        arguments = ["run", scenario, "--bench", "real.yaml", "--method", quick_model, "--out", "out"]
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "150"}
        with (
            subprocess.Popen(
                [sys.executable, "-m", "hil", *arguments], stdin=slave, stdout=slave, stderr=slave, env=environment
            ) as process,
            socket.create_connection((host, int(port))) as hands,
        ):
            os.close(slave)
            (watcher := threading.Thread(target=watch)).start()
            os.write(master, b"\n")  # too early to confirm anything
            for words, step in (
                (b"100 % PE-white", {"feed": {"PE-white": 100}}),
                (b"100 % PC-blue", {"feed": {"PC-blue": 100}}),
                (b"Cover the lamp", {"fault": "lamp_out"}),
            ):
                wait_for(lambda words=words: words in screen, process)
                time.sleep(1)
                hands.sendall(json.dumps({"step": step}).encode() + b"\n")
                time.sleep(1.5)
                os.write(master, b"\n" + b"sample =A1\n" * ("PC-blue" in str(step)))
    watcher.join()
    os.close(master)
    (result,) = hil.report("out").scenarios
    assert (process.returncode, [each.status for each in result.outcomes]) == (0, ["pass", "pass", "skipped", "pass"])
    assert result.header["bench"] == "hardware"
    assert len(said(result, "operator/confirmed")) == 3
    assert [each.data["label"] for each in said(result, "sample")] == ["=A1"]
    assert b"peak" in screen  # the live view
    assert b"only the twin can do this" in screen


def test_the_monitor_follows_the_line_and_never_writes_to_it(scenario, no_reports, monkeypatch):
    codes, answer = set(), ModbusEmulator._answer
    monkeypatch.setattr(
        ModbusEmulator, "_answer", lambda self, request: (codes.add(request.function_code), answer(self, request))[1]
    )
    quick = yaml.safe_load(HOT_MELT)
    steps = [{"at_s": 20, "fault": "starved_feed"}, {"at_s": 40, "fault": "mended"}]
    overrides = {
        "teach": quick["teach"],
        "world": quick["world"],
        "timeline": quick["timeline"] + steps,
        "score": ["safety"],
    }
    overrides |= {f"settings.{key}": value for key, value in quick["settings"].items()}
    (result,) = hil.run("melt-monitor", bench="wire", overrides=overrides | {"duration_s": 70}).scenarios
    assert codes == {3}
    switched = [(each.data["device"], each.data["is_on"]) for each in said(result, "truth/switched") if each.time_s > 0]
    assert switched == [("laser", False), ("laser", True), ("laser", False)]
    assert "line_stopped" in {each.data["name"] for each in said(result, "event")}

    def stop_soon(activity, fraction):
        if activity.endswith("running") and time.monotonic() - began_s.setdefault(0, time.monotonic()) > 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    began_s, model = {}, result.recording.with_name("melt.model")
    endless = hil.run("melt-monitor", bench="wire", method=model, overrides=overrides, progress=stop_soon)
    assert (endless.exit_status, endless.verdict, codes) == (130, "aborted", {3})
    assert 1 <= len(said(endless.scenarios[0], "decision")) <= 4  # it kept pace with the wall clock
