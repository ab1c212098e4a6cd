"""Literal frames from the Eurotherm and Delta handbooks, a bus that misbehaves, and pymodbus's own server."""

import asyncio
import math
import socket
import threading
from contextlib import closing

import pytest
from pydantic import ValidationError
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from instruments.clock import WallClock
from instruments.errors import InstrumentError
from instruments.link import SerialLink
from instruments.modbus.client import ModbusClient
from instruments.modbus.controller import ModbusController, ModbusHeaters
from instruments.modbus.drive import ModbusDrive
from instruments.modbus.io_module import ModbusEjector, ModbusPartSensor
from instruments.modbus.maps import ControllerMap, Drive, IoModule, Line, Register
from tests.support import ScriptedLink, hex_bytes


def rtu(text):
    """With a CRC that is not pymodbus's."""
    crc = 0xFFFF
    for byte in hex_bytes(text):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 * (crc & 1)
    return hex_bytes(text) + crc.to_bytes(2, "little")


READ_INTEGER = hex_bytes("01 03 00 01 00 01 D5 CA"), hex_bytes("01 03 02 08 34 BE 53")
READ_FLOAT = hex_bytes("01 03 80 02 00 02 4C 0B"), hex_bytes("01 03 04 43 52 00 00 4E 66")
READ_STATUS = rtu("01 03 00 4B 00 01"), rtu("01 03 02 00 00")
LOOPBACK = rtu("01 08 00 00 00 00")


class Bus(ScriptedLink):
    def read(self, timeout_s):
        return super().read(timeout_s) if timeout_s else self.drain()

    def drain(self):
        data, self.waiting = self.waiting, b""
        return data


def client_on(*script, waiting=b"", **line):
    link = Bus(script, waiting)
    return ModbusClient(link, link, Line(**line)), link


def reading(*script, **options):
    client, link = client_on(*script, **options)
    result = ModbusController(client, "cell", 1, ControllerMap()).reading()
    assert not link.script
    return result


def test_a_temperature_is_read_with_the_handbooks_frames():
    assert reading(READ_INTEGER, READ_FLOAT, READ_STATUS).value == 210


def test_a_set_point_is_written_with_the_handbooks_frame_and_read_back():
    write, register = hex_bytes("02 06 00 02 00 FA A8 7A"), Register(address=2, scale=0.1)
    client, _ = client_on((write, write), (rtu("02 03 00 02 00 01"), rtu("02 03 02 00 FA")))
    client.write("zone2", 2, register, 25)
    client, _ = client_on((write, write), (rtu("02 03 00 02 00 01"), rtu("02 03 02 00 00")))
    with pytest.raises(InstrumentError, match=r"zone2 .*unit 2.* holds 0, not 25"):
        client.write("zone2", 2, register, 25)


def test_a_broken_sensor_gives_no_number():
    result = reading(READ_INTEGER, READ_FLOAT, (READ_STATUS[0], rtu("01 03 02 00 20")))
    assert result.fault == "sensor break"
    assert math.isnan(result.value)


@pytest.mark.parametrize(
    ("integer", "swapped"), [("08 34", "00 00 43 52"), ("08 37", "4C CD 43 52"), ("00 0F", "00 00 3F C0")]
)
def test_swapped_words_are_named(integer, swapped):
    wrong = (READ_INTEGER[0], rtu(f"01 03 02 {integer}")), (READ_FLOAT[0], rtu(f"01 03 04 {swapped}")), READ_STATUS
    with pytest.raises(InstrumentError, match="word order"):
        reading(*wrong * 3)


def test_a_value_that_jumps_between_the_two_reads_is_read_again():
    jumped = (READ_INTEGER[0], rtu("01 03 02 03 E8")), READ_FLOAT, READ_STATUS
    assert reading(*jumped, READ_INTEGER, READ_FLOAT, READ_STATUS).value == 210


def test_a_late_reply_never_passes_for_the_next_one():
    late = rtu("01 03 02 03 E7")
    client, link = client_on((READ_INTEGER[0], b""), (LOOPBACK, late + LOOPBACK), READ_INTEGER)
    assert client.read_words("cell", 1, 1) == [2100]
    assert not link.script


def test_a_unit_that_stays_behind_is_named_but_still_gets_its_stop():
    stop = hex_bytes("01 06 20 00 00 01 43 CA")
    speed, stale_zero = rtu("01 03 21 03 00 01"), rtu("01 03 02 00 00")
    later_loopbacks = [(rtu(f"01 08 00 00 00 0{number}"), stale_zero) for number in (1, 2)]
    client, link = client_on((speed, b""), (LOOPBACK, b""), (stop, stop), *later_loopbacks)
    drive = ModbusDrive(client, link, "screw", Drive())
    with pytest.raises(InstrumentError, match=r"screw .* no reply .* check the cable"):
        drive.status()
    with pytest.raises(InstrumentError, match="late or meant for another request"):
        drive.stop()
    assert not link.script


@pytest.mark.parametrize("intruder", [rtu("02 03 02 03 E7"), rtu("01 03 04 03 E7 03 E7"), rtu("01 06 00 02 03 E7")])
def test_a_reply_to_another_request_is_skipped(intruder):
    client, _ = client_on((READ_INTEGER[0], intruder + READ_INTEGER[1]), waiting=rtu("01 03 02 03 E7"))
    assert client.read_words("cell", 1, 1) == [2100]


def test_tcp_replies_are_matched_by_their_number():
    def frame(number, body):
        return hex_bytes(f"00 0{number} 00 00 00 0{len(hex_bytes(body))} {body}")

    request = "01 03 00 01 00 01"
    script = (frame(1, request), b""), (frame(2, request), frame(1, "01 03 02 03 E7") + frame(2, "01 03 02 08 34"))
    assert client_on(*script, framing="tcp")[0].read_words("cell", 1, 1) == [2100]


def test_an_exception_is_named():
    with pytest.raises(InstrumentError, match="refused reading register 1: exception 2, unknown address"):
        reading((READ_INTEGER[0], hex_bytes("01 83 02 C0 F1")))


def test_an_adapters_echo_is_not_taken_for_success():
    echoed = [(request, request + reply) for request, reply in (READ_INTEGER, READ_FLOAT, READ_STATUS)]
    assert reading(*echoed, echoes=True).value == 210
    stop = hex_bytes("01 06 20 00 00 01 43 CA")
    with pytest.raises(InstrumentError, match="no reply"):
        client_on((stop, stop), (stop, stop), echoes=True)[0].write_words("screw", 1, 0x2000, [1])


def test_the_drive_is_run_and_its_stop_is_confirmed():
    frequency, run, stop = map(
        hex_bytes, ("01 06 20 01 09 C4 D4 09", "01 06 20 00 00 12 02 07", "01 06 20 00 00 01 43 CA")
    )
    speeds = [(rtu("01 03 21 03 00 01"), rtu(f"01 03 02 {word}")) for word in ("03 E8", "00 00")]
    read_back = rtu("01 03 20 01 00 01"), rtu("01 03 02 09 C4")
    client, link = client_on((frequency, frequency), read_back, (run, run), (stop, stop), *speeds)
    drive = ModbusDrive(client, link, "screw", Drive())
    drive.run(50)
    drive.stop()
    assert not link.script


def test_the_watchdog_is_armed_and_released_unless_its_owner_has_set_it():
    unset, ours, owners = ((rtu("01 03 09 03 00 01"), rtu(f"01 03 02 00 {word}")) for word in ("00", "2F", "64"))
    stop, arm, disarm, idle = ([rtu(f"01 06 09 {end}")] * 2 for end in ("02 00 01", "03 00 2F", "03 00 00", "02 00 03"))
    for script in ([unset, stop, arm, ours, ours, disarm, unset, idle], [owners, owners]):
        client, link = client_on(*script)
        drive = ModbusDrive(client, link, "screw", Drive())
        drive.feed_watchdog()
        drive.release_watchdog()
        assert not link.script


def test_a_set_point_that_is_right_is_not_written_again():
    set_point = rtu("01 03 80 04 00 02"), READ_FLOAT[1]
    client, link = client_on(READ_INTEGER, READ_FLOAT, READ_STATUS, set_point)
    ModbusHeaters(client, {"cell": 1}, ControllerMap()).set_temperatures([210])
    assert not link.script


def test_a_silent_zone_does_not_keep_the_next_one_hot():
    dead, alive = (rtu(f"0{unit} 10 80 04 00 02 04 00*4") for unit in (1, 2))
    read_back = rtu("02 03 80 04 00 02"), rtu("02 03 04 00*4")
    client, link = client_on((dead, b""), (dead, b""), (alive, rtu("02 10 80 04 00 02")), read_back)
    with pytest.raises(InstrumentError, match="zone1"):
        ModbusHeaters(client, {"zone1": 1, "zone2": 2}, ControllerMap()).switch_off()
    assert not link.script


def test_a_map_cannot_write_the_instrument_mode():
    with pytest.raises(ValidationError, match="never be written"):
        ControllerMap(set_point={"address": 199})


@pytest.fixture
def pymodbus_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    blocks = {1: [2100], 75: [0], 0x8002: [0x4352, 0, 0, 0]}
    data = [SimData(address=address, values=words, datatype=DataType.REGISTERS) for address, words in blocks.items()]

    async def start():
        server = ModbusTcpServer(SimDevice(id=1, simdata=data), address=("127.0.0.1", port))
        await server.serve_forever(background=True)
        return server

    with closing(asyncio.new_event_loop()) as loop:
        server = loop.run_until_complete(start())
        (thread := threading.Thread(target=loop.run_forever)).start()
        yield port
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result(5)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


def test_the_driver_works_with_pymodbuss_own_server(pymodbus_port):
    with closing(SerialLink(f"socket://127.0.0.1:{pymodbus_port}")) as link:
        client = ModbusClient(link, WallClock(), Line(framing="tcp", timeout_s=5))
        heaters = ModbusHeaters(client, {"cell": 1}, ControllerMap())
        heaters.set_temperatures([205.5])
        assert heaters.temperatures_c()[0].value == 210
        assert client.read_words("cell", 1, 0x8004, 2) == [0x434D, 0x8000]


PULSE, SWITCH_OFF = hex_bytes("01 05 02 00 00 07 8D B0"), hex_bytes("01 05 00 00 00 00 CD CA")


def test_the_valve_opens_only_by_the_modules_timed_pulse_and_is_confirmed_shut():
    shortest, read_coil = rtu("01 05 02 00 00 01"), rtu("01 01 00 00 00 01")
    script = [(frame, frame) for frame in (PULSE, shortest, SWITCH_OFF)] + [(read_coil, rtu("01 01 01 00"))]
    client, link = client_on(*script, (SWITCH_OFF, SWITCH_OFF), (read_coil, rtu("01 01 01 01")))
    ejector = ModbusEjector(client, IoModule())
    ejector.open(0.7)
    ejector.open(0.03)
    ejector.shut()
    with pytest.raises(InstrumentError, match="still on"):
        ejector.shut()
    assert not link.script


def test_a_lost_pulse_is_not_sent_again_but_a_lost_close_is():
    client, link = client_on((PULSE, b""), (SWITCH_OFF, b""), (SWITCH_OFF, SWITCH_OFF))
    ejector = ModbusEjector(client, IoModule())
    with pytest.raises(InstrumentError, match="no reply to writing coil 512"):
        ejector.open(0.7)
    ejector.close()
    assert not link.script


@pytest.mark.parametrize("is_inverted", [False, True])
def test_the_part_sensor_reads_its_input(is_inverted):
    request = rtu("01 02 00 03 00 01")
    client, _ = client_on((request, hex_bytes("01 02 01 00 A1 88")), (request, rtu("01 02 01 01")))
    sensor = ModbusPartSensor(client, IoModule(sensor_input=3, sensor_is_inverted=is_inverted))
    assert [sensor.is_blocked(), sensor.is_blocked()] == [is_inverted, not is_inverted]
