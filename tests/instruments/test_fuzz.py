"""Whatever bytes come, each decoder that we wrote gives a value or a named error, in bounded time."""

from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hil.afterwards.lab_table import LabTable
from hil.recording.reader import Recording
from hil.recording.writer import Recorder
from instruments.camera.jpeg import decode
from instruments.cobolt.driver import CoboltLaser
from instruments.errors import InputError, InstrumentError
from instruments.files.dma_export import read_sweep
from instruments.files.document import Document
from instruments.files.spectra import read_spectra
from instruments.files.wide_table import read_wide_table
from instruments.grbl.driver import GrblController
from instruments.modbus.client import ModbusClient
from instruments.modbus.controller import ModbusController
from instruments.modbus.maps import ControllerMap, Line
from instruments.obp.codec import Decoder, Flag, Frame, Message, encode
from instruments.obp.driver import ObpSpectrometer
from instruments.obp.profiles import ObpProfile
from instruments.readings import ProcessValue
from tests.instruments import sample_files
from tests.instruments.test_grbl import AT_HOME, BANNER, BUILD, OK, SETTINGS
from tests.support import ScriptedLink, hex_bytes, make_melt_rig, make_rig
from twin.emulators.cobolt import CoboltEmulator
from twin.emulators.eurotherm import Eurotherm
from twin.emulators.grbl import GrblEmulator, settings_for
from twin.emulators.modbus import ModbusEmulator
from twin.emulators.obp import ObpEmulator

many = settings(max_examples=150)


@st.composite
def damaged(draw, *samples):
    """Sound bytes, with spans replaced by others."""
    data = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        noise = st.binary(max_size=6) | st.sampled_from(
            [b"nan", b"inf", b"1e999", b"-", b"9" * 400, b"\n", b",", b"\xff"]
        )
        data = data[:start] + draw(noise) + data[start + draw(st.integers(0, 6)) :]
    return data


class Babbler(ScriptedLink):
    """Answers each write with the next reply, whatever was asked."""

    def write(self, data):
        self.waiting += self.script.popleft() if self.script else b""


def survives(replies, build, use, waiting=b""):
    link = Babbler(replies, waiting, chunk=64)
    with suppress(InstrumentError):
        use(build(link))
    assert link.time_s < 1e6 or "Grbl" in str(waiting)


def reply(message, data=b""):
    return encode(Frame(message, data, Flag.REPLY | Flag.ACK))


OBP = [
    reply(Message.TRIGGER_MODE),
    reply(Message.SERIAL_NUMBER, b"S1"),
    reply(Message.NONLINEARITY_COEFFICIENT_COUNT, b"\0"),
    reply(Message.WAVELENGTH_COEFFICIENT_COUNT, b"\2"),
    *[reply(Message.WAVELENGTH_COEFFICIENT, hex_bytes("00 00 80 3F"))] * 2,
    reply(Message.INTEGRATION_TIME),
    reply(Message.SCANS_TO_AVERAGE),
    reply(Message.RAW_SPECTRUM, bytes(64)),
]


@st.composite
def one_damaged(draw, replies):
    index = draw(st.integers(0, len(replies) - 1))
    return [*replies[:index], draw(damaged(replies[index])), *replies[index + 1 :]]


@many
@given(one_damaged(OBP))
def test_obp_replies(replies):
    def use(driver):
        assert len(driver.identify().wavelength_nm) == 32
        driver.start(0.1, 1)
        assert len(driver.read().counts) == 32

    survives(replies, lambda link: ObpSpectrometer(link, link, ObpProfile(32, 65535, 0.001, 1)), use)


@many
@given(damaged(*OBP))
def test_the_obp_decoder_finds_its_feet_again(noise):
    decoder = Decoder()
    decoder.feed(noise)
    assert decoder.feed(OBP[1] * 1100)[-1].data == b"S1"


@many
@given(one_damaged([SETTINGS, BUILD, OK, OK, AT_HOME, OK, OK, AT_HOME]))
def test_grbl_replies(replies):
    def use(driver):
        driver.home()
        driver.move_to(1, 1, 5)
        assert all(abs(value_mm) < 1e300 for value_mm in driver.position_mm())

    survives(replies, lambda link: GrblController(link, link), use, BANNER)


@many
@given(one_damaged([b"0\r\n", b"1\r\n", b"0.4000\r\n"]))
def test_cobolt_replies(replies):
    survives(replies, lambda link: CoboltLaser(link, link), lambda driver: float(driver.status().power_w))


RTU = [hex_bytes(each) for each in ("01 03 02 08 34 BE 53", "01 03 04 43 52 00 00 4E 66", "01 03 02 00 00 B8 44")]


@many
@given(one_damaged(RTU))
def test_modbus_replies_are_right_or_refused(replies):
    def use(driver):
        assert driver.reading() == ProcessValue(210)

    survives(replies, lambda link: ModbusController(ModbusClient(link, link, Line()), "zone", 1, ControllerMap()), use)


def test_the_sound_samples_are_sound():
    link = Babbler(RTU)
    assert ModbusController(ModbusClient(link, link, Line()), "zone", 1, ControllerMap()).reading().value == 210


REQUESTS = {
    "obp": [encode(Frame(Message.INTEGRATION_TIME, b"\x10\x27\0\0")), encode(Frame(Message.RAW_SPECTRUM))],
    "grbl": [
        b"$X\n",
        b"G1 X-3 Y-2 F500\n",
        b"G2 X-1 Y-1 I1 J0\n",
        b"$J=G91 X-1 F100\n",
        b"$110=5\n",
        b"G4 P1\n?",
        b"G92 X1\n",
    ],
    "cobolt": [b"p 0.4\r", b"@cob1\r", b"pa?\r"],
    "rtu": [hex_bytes("01 03 00 01 00 01 D5 CA")],
    "tcp": [
        hex_bytes("00 01 00 00 00 06 01 03 00 01 00 01"),
        hex_bytes("00 01 00 00 00 0B 01 10 80 04 00 02 04 43 52 00 00"),
    ],
}


@pytest.mark.parametrize("protocol", REQUESTS)
@settings(max_examples=60)
@given(data=st.data())
def test_no_request_crashes_an_emulator(protocol, data):
    plant, rig = make_melt_rig() if protocol == "cobolt" else make_rig()
    units = {1: Eurotherm(partial(ProcessValue, 210), lambda value: None)}
    build = {
        "obp": lambda send: ObpEmulator(plant, rig.spectrometers["nir"], send),
        "grbl": lambda send: GrblEmulator(plant, rig.stage, rig.lamp, settings_for(rig.stage), send),
        "cobolt": lambda send: CoboltEmulator(rig.laser, send),
    }.get(protocol, lambda send: ModbusEmulator(plant, Line(framing=protocol), units, send))
    emulator = build((sent := []).append)
    for request in data.draw(st.lists(damaged(*REQUESTS[protocol]), max_size=6)):
        emulator.receive(request)
        plant.env.run(plant.now_s() + 0.5)
    assert all(isinstance(each, bytes) for each in sent)


SWEEP = b"T,E_stor,E_loss\nC,MPa,MPa\n" + b"".join(b"%d,%d,10\n" % (at_c, 2000 - at_c) for at_c in range(40, 70))
FILES = {
    "sweep": (lambda path: read_sweep(path, 10), SWEEP),
    "table": (read_wide_table, b"id,label,1000,1010,1020\na,PE,0.1,0.2,0.3\nb,PP,0.2,0.3,0.4\n"),
    "wide": (read_spectra, b'id,quantity,1 nm,2 nm,3 nm\n"a",raman,1,,3\nb,raman,"1,5",2,3\n'),
    "columns": (read_spectra, b"Title\nnm;a;b\n900;1,5;2\n910;2,5;3\n920;3,5;4\n930;4;5\n"),
    "list": (read_spectra, b"file,label\nfuzzed.csv,PE\n"),
    "ocean": (read_spectra, sample_files.ocean_view([900, 910, 920, 930], [1, 2, 3, 4]).encode()),
    "avantes": (read_spectra, sample_files.avantes([900, 910, 920, 930]).encode()),
    "wasatch": (read_spectra, sample_files.wasatch().encode()),
    "wasatch rows": (read_spectra, sample_files.wasatch_rows().encode()),
    "nirscan": (read_spectra, sample_files.nirscan().encode()),
    "jcamp": (read_spectra, sample_files.jcamp("1A0J0%Tl0\n5a0NVJ20\n10A30").encode()),
    "spc": (read_spectra, sample_files.spc([(3, [1, 2, 3]), (4, [4, 5, 6])], flags=4, exponent=3, kind="i4")),
    "workbook": (read_spectra, sample_files.workbook(data=[["id", 1, 2, 3], ["a", 4, 5, 6]])),
    "lab": (lambda path: LabTable(path).rows(["PP"]), b"sample;time;PP\nS1;10:05;70,5\nS2;2027-01-01 10:00;3\n"),
    "yaml": (Document, b"name: a\ntimeline:\n  - {at_s: 0, feed: {PE: 100}}\nworld: &w [1, *w]\n"),
    "picture": (lambda path: decode(path.read_bytes()), b"P5\n2 2\n255\n\0\1\2\3"),
}


@pytest.mark.parametrize("kind", FILES)
@given(data=st.data())
def test_a_damaged_file_gives_a_value_or_a_message_that_names_it(tmp_path_factory, kind, data):
    (read, sound), path = FILES[kind], tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_bytes(data.draw(damaged(sound)))
    try:
        read(path)
    except InputError as error:
        assert "fuzzed.csv" in str(error)


@many
@given(data=st.data())
def test_a_damaged_recording_gives_its_messages_or_is_named(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.mcap").unlink(missing_ok=True)
    recorder = Recorder(path, lambda: 1)
    for number in range(3):
        recorder.write("topic", {"number": number})
    recorder.close()
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with suppress(InputError):
        assert len(list(Recording(path).messages("topic"))) <= 3
