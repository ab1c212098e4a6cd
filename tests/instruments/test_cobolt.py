"""The commands and replies are those of Cobolt's manual."""

import pytest

from instruments.cobolt.driver import CoboltLaser
from instruments.errors import InstrumentError
from instruments.readings import LaserStatus
from tests.support import ScriptedLink


def laser_on(*script, ending="\r\n"):
    link = ScriptedLink([(f"{sent}\r".encode(), f"{reply}{ending * bool(reply)}".encode()) for sent, reply in script])
    return CoboltLaser(link, link), link


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_switching_on_clears_an_old_fault_and_reads_the_power_back(ending):
    script = (
        ("ilk?", "0"),
        ("f?", "3"),
        ("cf", "OK"),
        ("p 0.4000", "OK"),
        ("p?", "0.4000"),
        ("l?", "0"),
        ("@cob1", "OK"),
        ("l?", "1"),
    )
    laser, link = laser_on(*script, ending=ending)
    laser.switch_on(0.4)
    assert not link.script


def test_nothing_is_started_while_the_interlock_is_open():
    laser, link = laser_on(("ilk?", "1"), ("f?", "3"), ("l?", "0"), ("pa?", "0.0000"))
    laser.switch_on(0.4)
    assert laser.status() == LaserStatus(False, 0, "interlock open")
    assert not link.script


def test_a_refusal_is_quoted():
    laser, _ = laser_on(("ilk?", "0"), ("f?", "0"), ("p 9.0000", "Syntax error: Value is out of range."))
    with pytest.raises(InstrumentError, match=r"laser .*'p 9.0000'.*out of range"):
        laser.switch_on(9)


def test_a_stray_one_is_not_taken_for_a_watt():
    laser, _ = laser_on(("f?", "0"), ("l?", "1"), ("pa?", "1"), ("pa?", "0.4010"))
    assert laser.status() == LaserStatus(True, 0.401)


def test_switching_off_waits_for_the_light_to_go():
    laser, link = laser_on(("l0", "OK"), ("l?", "0"), ("pa?", "0.1200"), ("l?", "0"), ("pa?", "0.0000"))
    laser.switch_off()
    assert not link.script


def test_a_laser_that_says_ok_and_stays_on_is_an_error():
    with pytest.raises(InstrumentError, match="still on"):
        laser_on(("l0", "OK"), *[("l?", "1")] * 40)[0].switch_off()


def test_a_late_reply_does_not_confirm_that_it_is_off():
    laser, _ = laser_on(("f?", ""), ("l0", "0\r\nOK"), *[("l?", "1")] * 40)
    with pytest.raises(InstrumentError, match="no reply to 'f"):
        laser.status()
    with pytest.raises(InstrumentError, match="still on"):
        laser.switch_off()
