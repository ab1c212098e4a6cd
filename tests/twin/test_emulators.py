import re
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from instruments.grbl.driver import GrblController
from instruments.obp.driver import ObpSpectrometer
from tests.obp_bytes import GET_SPECTRUM, SET_100_MS, TIME_ACK, TIME_REFUSED
from tests.support import hex_bytes, in_plant, make_rig
from twin.emulators.grbl import GrblEmulator, settings_for
from twin.emulators.obp import ObpEmulator, profile_of
from twin.wire import WireLink

BANNER = " / Grbl 1.1h ['$' for help]"
LOCKED = "[MSG:'$H'|'$X' to unlock]"

# What the 1.1h firmware printed under grbl-sim. A star stands for a figure that depends on the moment of asking.
FIRMWARE = [
    ("\x18", BANNER),
    ("$I\n", "[VER:1.1h.20190830:] / [OPT:V,15,128] / ok"),
    ("$G\n", "[GC:G0 G54 G17 G21 G90 G94 M5 M9 T0 F0 S0] / ok"),
    ("?", "<Idle|MPos:0.000,0.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>"),
    ("?", "<Idle|MPos:0.000,0.000,0.000|FS:0,0|Ov:100,100,100>"),
    ("?", "<Idle|MPos:0.000,0.000,0.000|FS:0,0>"),
    ("G1 X10\n", "error:22"),
    ("G5\n", "error:20"),
    ("X\n", "error:2"),
    ("10\n", "error:1"),
    ("$H\n", "error:5"),
    ("G0 G1 X1\n", "error:24"),
    ("G0 X1 X2\n", "error:25"),
    ("$10=3\n", "ok"),
    ("M8\n", "ok"),
    ("G1 X20 Y0 F1200\n", "ok"),
    ("?", "<Run|MPos:*,0.000,0.000|Bf:14,128|FS:1200,0|Ov:100,100,100|A:F>"),
    ("$$\n", "error:8"),
    ("G4 P0\n", "ok"),
    ("?", "<Idle|MPos:20.000,0.000,0.000|Bf:15,128|FS:0,0>"),
    ("G1 X100 F600\n", "ok"),
    ("!?", "<Hold:0|MPos:*,0.000,0.000|Bf:15,128|FS:0,0>"),
    ("~\x18", f"ALARM:3 / {BANNER} / {LOCKED}"),
    ("G0 X0\n", "error:9"),
    ("$X\n", "[MSG:Caution: Unlocked] / ok"),
    ("$20=1\n", "error:10"),
    ("$22=1\n", "ok"),
    ("$20=1\n", "ok"),
    ("$J=G91 X500 F600\n", "error:15"),
    ("G0 X500\n", "ALARM:2 / [MSG:Reset to continue]"),
    ("?$X\n", None),
    ("\x18", f"ok / {BANNER} / {LOCKED}"),
]


def conversation(build):
    """A function that sends bytes to an emulator and returns its first answer."""
    plant, rig = make_rig()
    said = bytearray()
    emulator = build(plant, rig, said.extend)

    def say(data, patience_s=2):
        said.clear()
        emulator.receive(data)
        for _ in range(int(patience_s * 10)):
            plant.env.run(plant.now_s() + 0.1)
            if said:
                break
        return bytes(said)

    return say, rig


def grbl():
    return conversation(lambda plant, rig, send: GrblEmulator(plant, rig.stage, rig.lamp, {110: 3000.0}, send))


def obp():
    return conversation(lambda plant, rig, send: ObpEmulator(plant, rig.spectrometers["nir"], send))[0]


def test_the_grbl_emulator_says_what_the_firmware_does():
    say, rig = grbl()
    for sent, lines in FIRMWARE:
        expected = "" if lines is None else lines.replace(" / ", "\r\n") + "\r\n"
        assert re.fullmatch(re.escape(expected).replace(r"\*", r"\d+\.\d{3}"), say(sent.encode()).decode()), sent
    assert not rig.lamp.is_on


def test_cr_lf_earns_two_oks_and_a_long_line_an_error():
    say, _ = grbl()
    assert say(b"g21 (mm)\r\n") == b"ok\r\nok\r\n"
    assert say(b"G0X" + b"0" * 77 + b"\n") == b"error:11\r\n"


def test_a_full_planner_holds_ok_back_and_a_full_buffer_drops_bytes():
    say, _ = grbl()
    for index in range(15):
        assert say(f"G1 X{(index + 1) % 2 * 50} F60\n".encode()) == b"ok\r\n"
    assert say(b"G1 X1\n" + b"\n" * 200) == b""
    assert say(b"", patience_s=60) == b"ok\r\n" * (1 + 128)


def test_an_arc_goes_round():
    say, rig = grbl()
    say(b"G2 X20 Y0 I10 J0 F600\n", patience_s=10)
    say(b"G4 P0\n", patience_s=10)
    x_mm, y_mm = (rig.stage.track_mm(np.linspace(0, 4, 200)) - 150).T
    np.testing.assert_allclose(np.hypot(x_mm - 10, y_mm), 10, atol=0.01)
    assert (y_mm.max(), x_mm[-1]) == pytest.approx((10, 20), abs=0.01)


@given(st.lists(st.sampled_from([*"GXYFIJM$=.-?!~\n\x18\xff 0129", "G1", "G2", "$J=", "$H", "G92", "\n"]), max_size=40))
def test_no_input_stops_the_grbl_emulator_from_resetting(pieces):
    say, _ = grbl()
    say("".join(pieces).encode("latin-1"))
    assert b"Grbl 1.1h" in say(b"\x18")


def test_the_obp_emulator_answers_the_captured_requests():
    say = obp()
    assert say(SET_100_MS) == TIME_ACK
    assert say(SET_100_MS.replace(hex_bytes("A0 86 01 00"), hex_bytes("01 00 00 00"))) == TIME_REFUSED
    spectrum = say(GET_SPECTRUM)
    assert spectrum[:44] == hex_bytes("C1 C0 00 11 01 00 00 00 00 10 10 00 00*10 00 00 00*16 14 01 00 00")
    assert spectrum[44 + 256 :] == hex_bytes("00*16 C5 C4 C3 C2")
    assert say(GET_SPECTRUM.replace(hex_bytes("00 10 10 00"), hex_bytes("99 10 10 00")))[4:8] == hex_bytes(
        "09 00 02 00"
    )


@pytest.mark.parametrize("transport", ["pty", "tcp"])
def test_the_driver_reads_the_twins_own_counts_and_pays_for_the_baud_rate(transport):
    def read(spectrometer):
        spectrometer.start(0.05, 4)
        return spectrometer.read().counts

    still = {"vis": {"temperature_drift_k": 0}}
    plant, rig = make_rig(**still)
    direct = in_plant(plant, lambda: read(rig.spectrometers["vis"]))
    plant, rig = make_rig(**still)
    with closing(WireLink(plant, transport, partial(ObpEmulator, plant, rig.spectrometers["vis"]))) as link:
        driver = ObpSpectrometer(link, plant, profile_of(rig.spectrometers["vis"]))
        np.testing.assert_array_equal(in_plant(plant, lambda: read(driver)), direct)
        assert plant.now_s() == pytest.approx(0.05 + 0.2 + (7 * 64 + 1088) * 10 / 115200)
        info = in_plant(plant, driver.identify)
    np.testing.assert_allclose(info.wavelength_nm, rig.spectrometers["vis"].identify().wavelength_nm, atol=1e-3)


def test_the_driver_moves_the_twins_stage_and_a_stop_leaves_it_still_and_dark():
    plant, rig = make_rig()

    def work():
        controller.home()
        controller.switch(True)
        controller.move_to(100, 299, 20)
        plant.sleep(5)
        assert rig.lamp.is_on
        controller.stop()
        stopped_mm = controller.position_mm()
        plant.sleep(10)
        assert rig.stage.position_mm() == pytest.approx(stopped_mm, abs=1e-3)
        assert not rig.lamp.is_on
        controller.move_to(10, 20, 50)
        controller.wait_until_idle()

    emulate = partial(GrblEmulator, plant, rig.stage, rig.lamp, settings_for(rig.stage))
    with closing(WireLink(plant, "pty", emulate)) as link:
        controller = GrblController(link, plant)
        in_plant(plant, work)
    assert rig.stage.position_mm() == pytest.approx((10, 20), abs=1e-3)
