"""Real processes and real signals, against a served twin that tells when each device really went off."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import hil
from hil.recording.reader import Recording
from tests.hil.serving import HOT_MELT, serving, wait_for

ALL = ["laser", "screw", "heaters"]
WRITES = {5, 6, 15, 16}
SWITCH_ON = """
rig.heaters.set_temperatures([200] * 4)
rig.screw.run(10)
rig.laser.switch_on(0.1)
"""


class Child(subprocess.Popen):
    def __exit__(self, kind, *rest):
        if kind:  # or a failed assertion would wait for ever
            self.kill()
        return super().__exit__(kind, *rest)


def start(*arguments):
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the child would inherit ignoring it
    try:
        return Child(
            [sys.executable, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    finally:
        signal.signal(signal.SIGHUP, previous)


def script(served, then):
    body = "".join(f"    {line}\n" for line in (SWITCH_ON + then).splitlines())
    return start("-c", f"import hil, hashlib\nwith hil.open_rig('melt', bench={str(served.bench)!r}) as rig:\n{body}")


@pytest.fixture
def melt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLYTWIN_STATE", str(tmp_path / "state"))
    with serving(HOT_MELT, tmp_path) as served:
        yield served


def assert_stopped_in_order(served, since_s, devices=ALL):
    delays_s = served.off_since(since_s)
    assert list(delays_s) == devices
    assert max(delays_s.values()) < 2


@pytest.mark.parametrize(
    ("number", "work"),
    [
        (signal.SIGINT, "while True: rig.raman.start(5, 1); rig.raman.read()"),
        (signal.SIGHUP, "while True: rig.heaters.temperatures_c(); rig.laser.status()"),
        (signal.SIGTSTP, "rig.clock.sleep(60)"),
        (signal.SIGTERM, "hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)"),  # no Python handler can run in this
    ],
)
def test_a_signal_and_a_second_one_stop_all_in_order_within_two_seconds(melt, number, work):
    with script(melt, work) as process:
        wait_for(lambda: melt.on() == {*ALL}, process)
        time.sleep(0.3)
        since_s = time.monotonic()
        for _ in range(3):
            process.send_signal(number)
            time.sleep(0.1)
        wait_for(lambda: not melt.on(), longest_s=5)
        process.kill()
    assert_stopped_in_order(melt, since_s)


def test_an_exception_stops_all_and_a_command_past_a_limit_never_reaches_the_wire(melt):
    bench = melt.variant(screw={"limits": {"max_speed_rpm": 20}})
    with (
        pytest.raises(hil.InputError, match="21 is outside the bench's max_speed_rpm"),
        hil.open_rig("melt", bench=bench) as rig,
    ):
        exec(SWITCH_ON)
        melt.requests.clear()
        for attempt in (
            lambda: rig.screw.run(float("nan")),
            lambda: rig.heaters.set_temperatures([200, 200, 351, 200]),
        ):
            with pytest.raises(hil.InputError, match="was not sent"):
                attempt()
        assert not WRITES & {*melt.requests}
        since_s = time.monotonic()
        rig.screw.run(speed_rpm=21)
    assert_stopped_in_order(melt, since_s)
    with pytest.raises(BaseException, match=r"^$"):
        rig.laser.switch_on(0.1)
    assert not melt.on()


def test_a_stop_reaches_a_device_whose_connection_had_dropped(melt):
    with hil.open_rig("melt", bench=melt.bench) as rig:
        rig.laser.switch_on(0.1)
        melt.inject("unplugged", "laser")
        with pytest.raises(hil.InstrumentError, match=r"laser: .*unplugged"):
            rig.laser.status()
        melt.inject("mended", "laser")
    assert not melt.on()


def test_a_silent_device_does_not_hold_up_the_others_and_is_named(melt):
    with start("-m", "hil", "run", "served.yaml", "--bench", melt.bench, "--out", "out") as process:
        wait_for(lambda: melt.on() == {*ALL}, process)
        time.sleep(1)
        melt.inject("silent", "laser")
        since_s = time.monotonic()
        for _ in range(15):
            process.send_signal(signal.SIGTERM)
            time.sleep(0.1)
        output = process.communicate()[0]
    assert_stopped_in_order(melt, since_s, ["screw", "heaters"])
    assert (process.returncode, "laser is not confirmed safe" in output, "Traceback" in output) == (3, True, False)
    assert json.loads(Path("out/summary.json").read_text())["verdict"] == "aborted"

    (finding,) = [each for each in hil.safe(melt.bench) if each.problem]
    assert (finding.role, finding.remedy) == ("laser", "switch it off by hand")
    melt.inject("mended", "laser")
    assert [each.remedy for each in hil.doctor(melt.bench) if each.problem] == [f"hil safe --bench {melt.bench}"]
    assert not any(each.problem for each in [*hil.safe(melt.bench), *hil.doctor(melt.bench)])
    assert not melt.on()


def test_after_kill_9_the_reports_are_rebuilt_and_the_next_run_makes_the_rig_safe(melt, command, caplog):
    with start("-m", "hil", "run", "served.yaml", "--bench", melt.bench, "--out", "out") as process:
        wait_for(lambda: melt.on() == {*ALL}, process)
        with (
            pytest.raises(hil.InstrumentError, match="another run is using it"),
            hil.open_rig("melt", bench=melt.bench),
        ):
            pass
        assert melt.on() == {*ALL}
        process.kill()
    killed_s = time.monotonic()
    status, output, _ = command("report", "out")
    assert (status, output.startswith("ABORTED hot")) == (1, True)
    assert {"summary.json", "junit.xml", "report.html"} <= {path.name for path in Path("out").iterdir()}
    commands = [each.data["name"] for each in Recording(Path("out/hot/run.mcap")).messages("laser/command")]
    assert "switch_on" in commands

    wait_for(lambda: "screw" not in melt.on(), longest_s=10)
    assert melt.off_since(killed_s) == {"screw": pytest.approx(4.2, abs=1.2)}  # by its own watchdog

    melt.requests.clear()
    with hil.open_rig("melt", bench=melt.variant(screw={"control": False}, heaters={"control": False})):
        assert (melt.on(), WRITES & {*melt.requests}) == ({"heaters"}, set())
    with hil.open_rig("melt", bench=melt.bench):
        assert not melt.on()
    assert "Made safe: screw, heaters" in caplog.text
    assert not list(Path("state").rglob("*.json"))


def test_no_run_starts_while_a_device_that_was_left_on_will_not_confirm_its_stop(melt, monkeypatch):
    def stay_on(laser):
        raise hil.InstrumentError("it is still on")

    monkeypatch.setattr("instruments.cobolt.driver.CoboltLaser.switch_off", stay_on)
    with (
        pytest.raises(hil.InstrumentError, match=r"^laser is not confirmed safe: it is still on"),
        hil.open_rig("melt", bench=melt.bench),
    ):
        pass
    with (
        pytest.raises(hil.InstrumentError, match="an earlier run left the rig on, and laser is not confirmed"),
        hil.open_rig("melt", bench=melt.bench),
    ):
        pytest.fail("the run began")


def test_a_damaged_note_is_named_and_does_not_break_hil_safe(melt, caplog):
    Path("state/left-on").mkdir(parents=True)
    Path("state/left-on/cut.json").write_text('{"role": "las')
    assert {each.role for each in hil.safe(melt.bench) if each.state == "safe"} == {*ALL, "lamp"}
    assert "cut.json cannot be read" in caplog.text


def test_an_observed_extruder_gets_no_write_at_all(melt):
    with hil.open_rig("melt", bench=melt.bench):
        pass
    assert WRITES & {*melt.requests}  # so the spy does see writes
    melt.requests.clear()
    bench = melt.variant(screw={"control": False}, heaters={"control": False})
    with hil.open_rig("melt", bench=bench) as rig:
        for attempt in (rig.screw.stop, rig.heaters.switch_off):
            with pytest.raises(hil.InputError, match="only observed"):
                attempt()
    hil.doctor(bench)
    assert [each.state for each in hil.safe(bench) if each.role == "screw"] == ["observed, so left alone"]
    assert melt.requests
    assert not WRITES & {*melt.requests}


def test_a_full_disk_stops_the_rig_and_the_reports_are_written(melt, monkeypatch):
    import resource

    with start("-m", "hil", "run", "served.yaml", "--bench", melt.bench, "--out", "out") as process:
        wait_for(lambda: melt.on() == {*ALL}, process)
        if not hasattr(resource, "prlimit"):
            process.kill()
            pytest.skip("only Linux can limit another process")
        size = Path("out/hot/run.mcap").stat().st_size
        since_s = time.monotonic()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
        output = process.communicate()[0]
    assert list(melt.off_since(since_s)) == ALL
    assert (process.returncode, "cannot record" in output, "Traceback" in output) == (3, True, False)
    assert json.loads(Path("out/summary.json").read_text())["verdict"] == "error"


def test_the_valve_shuts_before_the_belt_stops(tmp_path):
    with serving("conveyor-smoke", tmp_path) as served:
        with hil.open_rig("conveyor", bench=served.bench) as rig:
            wait_for(rig.camera.newest)
            rig.belt.run(10)
            rig.ejector.open(1)
            wait_for(lambda: served.on() == {"belt", "ejector"})
            since_s = time.monotonic()
        wait_for(lambda: not served.on())
        assert max(served.off_since(since_s).values()) < 0.5
        assert [code for code in served.requests if code in WRITES][-6:-4] == [5, 6]


def test_a_moving_stage_halts_while_another_thread_commands_it(tmp_path):
    with serving("granulate-smoke", tmp_path) as served:
        bench = served.variant(vis="virtual", nir="virtual")
        with hil.open_rig("granulate", bench=bench) as rig:
            rig.stage.home()
            rig.stage.move_to(10, 10, 20)

            def wait():
                with pytest.raises(BaseException, match=r"^$"):
                    rig.stage.wait_until_idle()

            (waiter := threading.Thread(target=wait)).start()
            time.sleep(0.5)
            since_s = time.monotonic()
        waiter.join()
        assert time.monotonic() - since_s < 2
        with hil.open_rig("granulate", bench=bench) as rig:
            status = rig.devices["stage"].open()._channel.status()
        assert status.state == "Idle"
        assert -20 < status.vector("MPos")[0] < -3
