"""A virtual spectrometer behind the Ocean Binary Protocol."""

import struct
from collections.abc import Callable
from dataclasses import replace

import simpy

from instruments.errors import InstrumentError
from instruments.obp.codec import Decoder, Flag, Frame, Message, Refusal, encode
from instruments.obp.profiles import ObpProfile
from twin.devices.spectrometer import VirtualSpectrometer
from twin.emulators.port import Send
from twin.plant import Plant, Process

MAX_SERIAL_LENGTH = 16


class _Refused(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def profile_of(spectrometer: VirtualSpectrometer) -> ObpProfile:
    """What a driver has to be told about this spectrometer."""
    info = spectrometer.identify()
    return ObpProfile(len(info.wavelength_nm), info.full_scale_counts, info.min_integration_s, info.max_integration_s)


class ObpEmulator:
    """Answers one request at a time, in order."""

    def __init__(
        self,
        plant: Plant,
        spectrometer: VirtualSpectrometer,
        send: Send,
        lamp_line: Callable[[bool], None] | None = None,
    ) -> None:
        self._lamp_line = lamp_line
        self._fault = ""
        self._spectrometer = spectrometer
        self._send = send
        self._decoder = Decoder()
        self._requests = simpy.Store(plant.env)
        self._reset()
        plant.env.process(self._serve())

    def receive(self, data: bytes) -> None:
        for request in self._decoder.feed(data):
            self._requests.put(request)

    def inject(self, fault: str) -> None:
        self._fault = fault
        if fault == "old_reply":
            counts = bytes(2 * self._spectrometer.detector.pixel_count)
            self._send(encode(Frame(Message.RAW_SPECTRUM, counts, Flag.REPLY)))

    def _serve(self) -> Process:
        while True:
            request = yield self._requests.get()
            flags = Flag.REPLY | (Flag.ACK if request.flags & Flag.ACK_WANTED else 0)
            try:
                if not request.checksum_ok:
                    raise _Refused(Refusal.BAD_CHECKSUM)
                if request.message in (Message.RAW_SPECTRUM, Message.CORRECTED_SPECTRUM):
                    if self._fault == "no_spectrum":
                        continue
                    spectrum = yield self._spectrometer.expose(self._integration_s, self._averages)
                    data = spectrum.counts.astype("<u4" if self._fault == "wide_pixels" else "<u2").tobytes()
                else:
                    data = self._answer(request)
            except InstrumentError:
                continue  # it is unplugged
            except _Refused as refused:
                self._send(encode(replace(request, data=b"", flags=Flag.REPLY | Flag.NACK, error=refused.refusal)))
            else:
                if data or flags & Flag.ACK:
                    self._send(encode(replace(request, data=data, flags=flags, error=0)))

    def _answer(self, request: Frame) -> bytes:
        detector = self._spectrometer.detector
        match request.message:
            case Message.SERIAL_NUMBER:
                return self._spectrometer.identify().serial_number.encode()
            case Message.SERIAL_NUMBER_LENGTH:
                return bytes([MAX_SERIAL_LENGTH])
            case Message.WAVELENGTH_COEFFICIENT_COUNT:
                return bytes([4])
            case Message.WAVELENGTH_COEFFICIENT:
                return _coefficient((*detector.wavelength_coefficients, 0, 0, 0)[:4], request)
            case Message.NONLINEARITY_COEFFICIENT_COUNT:
                return bytes([len(detector.nonlinearity)])
            case Message.NONLINEARITY_COEFFICIENT:
                return _coefficient(detector.nonlinearity, request)
            case Message.INTEGRATION_TIME:
                integration_s = _number("<I", request) / 1e6
                _require(self._spectrometer.accepts(integration_s) and self._fault != "refuses_exposure")
                self._integration_s = integration_s
            case Message.SCANS_TO_AVERAGE:
                _require(_number("<H", request) > 0)
                self._averages = _number("<H", request)
            case Message.TRIGGER_MODE:
                _require(_number("<B", request) == 0)  # it has no trigger input
            case Message.LAMP if self._lamp_line:
                self._lamp_line(bool(_number("<B", request)))
            case Message.RESET:
                self._reset()
            case _:
                raise _Refused(Refusal.UNKNOWN_MESSAGE)
        return b""

    def _reset(self) -> None:
        self._integration_s, self._averages = self._spectrometer.detector.min_integration_s, 1


def _number(layout: str, request: Frame) -> int:
    _require(len(request.data) == struct.calcsize(layout), Refusal.WRONG_PAYLOAD_LENGTH)
    return struct.unpack(layout, request.data)[0]


def _coefficient(values: tuple[float, ...], request: Frame) -> bytes:
    index = _number("<B", request)
    _require(index < len(values), Refusal.NO_SUCH_INFORMATION)
    return struct.pack("<f", values[index])


def _require(condition: bool, refusal: Refusal = Refusal.INVALID_PAYLOAD) -> None:
    if not condition:
        raise _Refused(refusal)
