import struct
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from instruments.errors import InstrumentError
from instruments.obp.codec import Decoder, Frame, encode
from instruments.obp.driver import ObpSpectrometer
from instruments.obp.profiles import HDX, QE_PRO
from tests.obp_bytes import END, GET_SPECTRUM, HDX_SPECTRUM, SET_100_MS, TIME_ACK, TIME_REFUSED, short_frame
from tests.support import ScriptedLink, hex_bytes

NORMAL_TRIGGER = short_frame("04", "10 01 11 00", b"\0"), short_frame("03", "10 01 11 00")
EXPOSURE = [NORMAL_TRIGGER, (SET_100_MS, TIME_ACK)]

frames = st.builds(
    Frame,
    st.integers(0, 2**32 - 1),
    st.binary(max_size=80),
    st.integers(0, 63),
    st.integers(0, 255),
    st.integers(0, 2**32 - 1),
    st.booleans(),
)


def driver(script, profile=HDX, **options):
    link = ScriptedLink(script, chunk=500, **options)
    return ObpSpectrometer(link, link, profile), link


def spectrum_frame(*first_counts):
    return (
        HDX_SPECTRUM[:44]
        + struct.pack(f"<{len(first_counts)}H", *first_counts)
        + HDX_SPECTRUM[44 + 2 * len(first_counts) :]
    )


@given(st.lists(frames, max_size=4), st.integers(1, 100))
def test_frames_round_trip_however_the_stream_is_cut(sent, chunk):
    stream, decoder = b"".join(map(encode, sent)), Decoder()
    assert [frame for at in range(0, len(stream), chunk) for frame in decoder.feed(stream[at : at + chunk])] == sent


@given(st.binary(max_size=200).filter(lambda noise: b"\xc1\xc0" not in noise), frames)
def test_a_frame_is_found_after_noise(noise, frame):
    assert Decoder().feed(noise + encode(frame)) == [frame]


def test_a_flipped_bit_fails_the_checksum():
    damaged = bytearray(encode(Frame(1, bytes(40), has_checksum=True)))
    damaged[50] ^= 1
    assert [frame.checksum_ok for frame in Decoder().feed(bytes(damaged))] == [False]


def test_an_exposure_is_the_captured_bytes():
    spectrometer, link = driver([*EXPOSURE, (GET_SPECTRUM, HDX_SPECTRUM), (GET_SPECTRUM, HDX_SPECTRUM)])
    for _ in range(2):  # the second time, the integration time is not sent again
        spectrometer.start(0.1, 1)
        reading = spectrometer.read()
    assert reading.counts.tolist() == list(range(1000, 3068))
    assert (reading.integration_s, reading.averages) == (0.1, 1)
    assert not link.script


def test_identity_and_calibration():
    def coefficients(kind, values):
        yield short_frame("00", f"00 {kind} 18 00"), short_frame("01", f"00 {kind} 18 00", bytes([len(values)]))
        for index, value in enumerate(values):
            message = f"01 {kind} 18 00"
            yield short_frame("00", message, bytes([index])), short_frame("01", message, struct.pack("<f", value))

    serial = short_frame("00", "00 01 00 00"), short_frame("01", "00 01 00 00", b"HDX0042\0")
    spectrometer, link = driver(
        [NORMAL_TRIGGER, serial, *coefficients("11", [1, 0.25]), *coefficients("01", [200, 0.5])]
    )
    info = spectrometer.identify()
    assert (info.serial_number, info.nonlinearity) == ("HDX0042", (1, 0.25))
    np.testing.assert_array_equal(info.wavelength_nm, 200 + 0.5 * np.arange(2068))
    assert not link.script


def test_a_refused_integration_time_is_an_error():
    spectrometer, _ = driver([NORMAL_TRIGGER, (SET_100_MS, TIME_REFUSED)])
    with pytest.raises(InstrumentError, match="refused the integration time: error 6, invalid payload"):
        spectrometer.start(0.1, 1)


def test_an_impossible_exposure_never_reaches_the_wire():
    with pytest.raises(InstrumentError, match="cannot take"):
        driver([])[0].start(11, 1)


def test_the_host_averages_and_keeps_a_clipped_pixel_at_full_scale():
    spectrometer, _ = driver(
        [*EXPOSURE, (GET_SPECTRUM, spectrum_frame(10, 65535)), (GET_SPECTRUM, spectrum_frame(20, 5))]
    )
    spectrometer.start(0.1, 2)
    assert spectrometer.read().counts[:3].tolist() == [15, 65535, 1002]


def test_the_device_averages_where_the_profile_says_so():
    average = short_frame("04", "10 00 12 00", b"\x0a\x00"), short_frame("03", "10 00 12 00")
    spectrometer, link = driver(
        [*EXPOSURE, average, (GET_SPECTRUM, HDX_SPECTRUM)], replace(HDX, averages_on_device=True)
    )
    spectrometer.start(0.1, 10)
    assert spectrometer.read().averages == 10
    assert not link.script


def test_the_qe_pro_clears_its_buffer_and_skips_its_metadata():
    clear = short_frame("04", "30 08 10 00"), short_frame("03", "30 08 10 00")
    header = hex_bytes("C1 C0 00 11 01 00 00 00 28 09 10 00 00*10 00 00 00*16 84 10 00 00")
    reply = header + b"\xff" * 32 + struct.pack("<1044I", *range(100_000, 101_044)) + hex_bytes(END)
    spectrometer, _ = driver([*EXPOSURE, clear, (short_frame("00", "28 09 10 00"), reply)], QE_PRO)
    spectrometer.start(0.1, 1)
    assert spectrometer.read().counts.tolist() == list(range(100_000, 101_044))


def test_a_reply_left_by_an_earlier_run_is_drained():
    spectrometer, _ = driver([*EXPOSURE, (GET_SPECTRUM, spectrum_frame(7))], waiting=HDX_SPECTRUM[:3000])
    spectrometer.start(0.1, 1)
    assert spectrometer.read().counts[0] == 7


def test_a_late_spectrum_is_not_taken_for_the_next():
    late = NORMAL_TRIGGER[0], spectrum_frame(1) + NORMAL_TRIGGER[1]
    spectrometer, _ = driver([*EXPOSURE, (GET_SPECTRUM, b""), late, EXPOSURE[1], (GET_SPECTRUM, spectrum_frame(2))])
    spectrometer.start(0.1, 1)
    with pytest.raises(InstrumentError, match="no corrected spectrum reply within"):
        spectrometer.read()
    spectrometer.start(0.1, 1)
    assert spectrometer.read().counts[0] == 2


@pytest.mark.parametrize(
    ("profile", "reply", "cause"),
    [
        (replace(HDX, pixel_count=1034), HDX_SPECTRUM, "4136 bytes, but 1034 pixels"),
        (replace(HDX, full_scale_counts=2047), HDX_SPECTRUM, "above the full scale"),
        (HDX, HDX_SPECTRUM[:100] + HDX_SPECTRUM[110:], "made no frame"),
    ],
    ids=["length", "range", "lost bytes"],
)
def test_a_wrong_spectrum_is_an_error(profile, reply, cause):
    spectrometer, _ = driver([*EXPOSURE, (GET_SPECTRUM, reply)], profile)
    spectrometer.start(0.1, 1)
    with pytest.raises(InstrumentError, match=cause):
        spectrometer.read()
