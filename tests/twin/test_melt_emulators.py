"""The emulators against literal frames from the handbooks, so that they cannot share a mistake with the drivers."""

from functools import partial

import pytest

from instruments.modbus.maps import Line
from tests.support import hex_bytes, make_melt_rig
from twin.emulators.cobolt import CoboltEmulator
from twin.emulators.delta import DeltaDrive
from twin.emulators.eurotherm import Eurotherm
from twin.emulators.modbus import ModbusEmulator


def exchanges(plant, build, requests):
    replies = []
    emulator = build(lambda data: replies.append(replies.pop() + data))
    for request in requests:
        replies.append(b"")
        emulator.receive(request[:3])
        emulator.receive(request[3:])
        plant.env.run(plant.env.now + 0.05)
    return replies


def assert_modbus(plant, units, script, framing="rtu"):
    build = partial(ModbusEmulator, plant, Line(framing=framing), units)
    replies = exchanges(plant, build, [hex_bytes(request) for request, _ in script])
    assert replies == [hex_bytes(request if reply == "echo" else reply) for request, reply in script]


def test_the_controller_answers_as_the_handbook_does():
    plant, rig = make_melt_rig()
    heaters = rig.extruder.heaters
    heaters.zones["cell"].temperature_c = 210
    units = dict.fromkeys((1, 2), Eurotherm(heaters.zones["cell"].reading, partial(heaters.set_temperature, "cell")))
    script = [
        ("01 03 00 01 00 01 D5 CA", "01 03 02 08 34 BE 53"),
        ("01 03 80 02 00 02 4C 0B", "01 03 04 43 52 00 00 4E 66"),
        ("01 03 00 01 00 01 D5 CB", ""),
        ("02 06 00 02 00 FA A8 7A", "echo"),
        ("02 08 00 00 12 34 ED 4F", "echo"),
        ("02 10 00 A4 00 03 06 00 7B 00 96 00 FA 20 71", "02 10 00 A4 00 03 C1 D8"),
        ("01 03 21 02 00 02 6F F7", "01 83 02 C0 F1"),
    ]
    assert_modbus(plant, units, script)
    assert heaters.zones["cell"].set_point_c == 25
    assert_modbus(plant, {7: units[1]}, [(script[0][0], "")])
    tcp = ("12 34 00 00 00 06 01 03 00 01 00 01", "12 34 00 00 00 05 01 03 02 08 34")
    assert_modbus(plant, units, [tcp], "tcp")


def test_the_drive_runs_and_stops():
    plant, rig = make_melt_rig()
    units = {1: DeltaDrive(plant, rig.extruder.screw, rpm_per_hz=2)}
    for frames, speed_rpm in (
        (["01 06 20 01 09 C4 D4 09"], 0),
        (["01 06 20 00 00 12 02 07"], 50),
        (["01 06 20 00 00 01 43 CA"], 0),
    ):
        assert_modbus(plant, units, [(frame, "echo") for frame in frames])
        plant.env.run(plant.env.now + 3)
        assert rig.extruder.screw.speed_rpm() == pytest.approx(speed_rpm)


@pytest.mark.parametrize(
    ("world", "is_open", "script"),
    [
        (
            {},
            False,
            {"p 0.4": "OK", "p 9": "Syntax error: Value is out of range.", "@cob1": "OK", "l?": "1", "ilk?": "0"},
        ),
        ({}, True, {"@cob1": "OK", "ilk?": "1", "f?": "3", "l?": "0", "pa?": "0.0000"}),
        ({"key_is_on": False}, False, {"p 0.4": "OK", "@cob1": "OK", "l?": "0", "pa?": "0.0000"}),
    ],
)
def test_the_laser_answers_as_the_manual_does(world, is_open, script):
    plant, rig = make_melt_rig(laser=world)
    rig.laser.set_interlock(is_open)
    replies = exchanges(plant, partial(CoboltEmulator, rig.laser), [f"{line}\r\n".encode() for line in script])
    assert replies == [f"{reply}\r\n".encode() for reply in script.values()]
