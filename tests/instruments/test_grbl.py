"""The replies follow the output of the GRBL 1.1h firmware under grbl-sim."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from instruments.errors import InstrumentError
from instruments.grbl.codec import Status
from instruments.grbl.driver import GrblController
from tests.support import ScriptedLink

OK = b"ok\r\n"
BANNER = b"\r\nGrbl 1.1h ['$' for help]\r\n"
LOCKED = b"[MSG:'$H'|'$X' to unlock]\r\n"
SETTINGS = (
    b"$10=1\r\n$13=0\r\n$20=1\r\n$21=0\r\n$22=1\r\n$23=0\r\n$25=500.000\r\n$27=1.000\r\n$110=3000.000\r\n"
    b"$111=3000.000\r\n$120=200.000\r\n$121=200.000\r\n$130=300.000\r\n$131=300.000\r\nok\r\n"
)
BUILD = b"[VER:1.1h.20190830:]\r\n[OPT:V,15,128]\r\nok\r\n"
AT_HOME = b"<Idle|MPos:-1.000,-1.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>\r\n"
MOVE = b"G1 X20.000 Y0.000 F1200.0\n"


def homing(settings=SETTINGS, build=BUILD, status=AT_HOME, origin=b"G92 X299.000 Y299.000\n"):
    return [
        (b"$$\n", settings),
        (b"$I\n", build),
        (b"$H\n", OK),
        (b"G21 G90 G17 G94\n", OK),
        (b"?", status),
        (origin, OK),
    ]


def homed(*script, **options):
    link = ScriptedLink([*homing(**options), *script], waiting=BANNER + LOCKED)
    controller = GrblController(link, link)
    controller.home()
    return controller, link


@given(
    st.sampled_from(["Idle", "Run", "Hold:0", "Door:1"]),
    st.dictionaries(st.sampled_from(["MPos", "Bf", "FS", "A"]), st.text("0123456789.,-F", min_size=1)),
)
def test_a_status_round_trips(state, fields):
    assert Status.parse(Status(state, fields).line()) == Status(state, fields)


def test_a_scan_is_these_lines():
    running = b"<Run|MPos:-298.152,-300.000,0.000|Bf:14,128|FS:1200,0|Ov:100,100,100|A:F>\r\n"
    arrival = (b"G4 P0\n", OK), (b"?", b"<Idle|MPos:-280.000,-300.000,0.000|FS:0,0>\r\n")
    controller, link = homed((b"M8\n", OK), (MOVE, OK), (b"?", running), *arrival, (b"M9\n", OK))
    controller.switch(True)
    controller.move_to(20, 0, 20)
    assert controller.position_mm() == pytest.approx((1.848, 0))
    controller.wait_until_idle()
    controller.switch(False)
    assert not link.script


def test_a_move_that_lost_a_digit_on_the_line_is_noticed():
    controller, _ = homed((MOVE, OK), (b"G4 P0\n", OK), (b"?", b"<Idle|MPos:-298.000,-300.000,0.000|FS:0,0>\r\n"))
    controller.move_to(20, 0, 20)
    with pytest.raises(InstrumentError, match=r"stands at \(2, 0\) mm, not at \(20, 0\)"):
        controller.wait_until_idle()


def test_identifying_sends_no_reset_and_no_move():
    link = ScriptedLink([(b"$$\n", SETTINGS)])
    assert "300 by 300 mm" in GrblController(link, link).identify()
    assert not link.script


def test_a_silent_controller_is_reset_and_a_blank_eeprom_passed_over():
    link = ScriptedLink([(b"\x18", b"error:7\r\n$10=1\r\nok\r\n" + BANNER), *homing()])
    GrblController(link, link).home()
    assert not link.script


def test_work_positions_are_turned_into_machine_positions():
    _, link = homed(status=b"<Idle|WPos:9.000,19.000,0.000|FS:0,0|WCO:-10.000,-20.000,0.000>\r\n")
    assert not link.script


def test_a_build_with_its_origin_at_the_switch():
    _, link = homed(
        settings=SETTINGS.replace(b"$23=0", b"$23=3"),
        build=BUILD.replace(b"V,15", b"VZ,15"),
        status=b"<Idle|MPos:0.000,0.000,0.000|FS:0,0>\r\n",
        origin=b"G92 X0.000 Y0.000\n",
    )
    assert not link.script


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"$22=1", b"$22=0", "homing is disabled"), (b"$13=0", b"$13=1", "inches"), (b"$131=300", b"$131=0", r"\$131")],
)
def test_unusable_settings_are_named(old, new, cause):
    with pytest.raises(InstrumentError, match=cause):
        homed(settings=SETTINGS.replace(old, new))


@pytest.mark.parametrize("move", [(301, 0, 20), (0, -1, 20), (10, 10, 51), (float("nan"), 0, 20)])
def test_a_move_past_a_limit_never_reaches_the_wire(move):
    with pytest.raises(InstrumentError, match="outside"):
        homed()[0].move_to(*move)


def test_nothing_moves_before_homing():
    link = ScriptedLink([])
    with pytest.raises(InstrumentError, match="homed first"):
        GrblController(link, link).move_to(1, 1, 20)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"error:9\r\n", r"error:9 \(locked by alarm"),
        (b"ALARM:2\r\n[MSG:Reset to continue]\r\n", r"ALARM:2 \(soft limit"),
        (BANNER, "restarted"),
        (AT_HOME + b"[MSG:Pgm End]\r\n", "no reply"),
    ],
)
def test_a_move_that_is_not_acknowledged_is_an_error_and_is_not_sent_again(reply, cause):
    controller, _ = homed((MOVE, reply))
    with pytest.raises(InstrumentError, match=cause):
        controller.move_to(20, 0, 20)
    with pytest.raises(InstrumentError, match="was not sent"):
        controller.move_to(20, 0, 20)


def test_a_stop_brakes_before_it_resets_and_restores_the_origin():
    resting = b"<Idle|MPos:-293.000,-300.000,0.000|FS:0,0>\r\n"
    controller, link = homed(
        (b"!", b""),
        (b"?", resting.replace(b"Idle", b"Hold:1")),
        (b"?", resting.replace(b"Idle", b"Hold:0")),
        (b"\x18", BANNER),
        (b"?", resting),
        (b"G21 G90 G17 G94\n", OK),
        (b"?", resting),
        (b"G92 X7.000 Y0.000\n", OK),
    )
    controller.stop()
    assert not link.script


def test_after_a_limit_alarm_the_lamp_is_turned_off_by_a_reset():
    controller, link = homed((MOVE, b"ALARM:2\r\n"), (b"!", b""), (b"?", b""), (b"\x18", OK + BANNER + LOCKED))
    with pytest.raises(InstrumentError):
        controller.move_to(20, 0, 20)
    controller.switch(False)
    assert not link.script
