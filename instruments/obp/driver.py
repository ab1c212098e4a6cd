"""A spectrometer that speaks the Ocean Binary Protocol."""

import struct
from collections import deque
from typing import NoReturn

import numpy as np
from numpy.polynomial.polynomial import polyval

from instruments.averaging import mean_counts
from instruments.clock import Clock
from instruments.errors import InstrumentError, Recovered, unheard
from instruments.link import Link, read_before, transfer_time_s
from instruments.obp.codec import OVERHEAD_BYTES, Decoder, Flag, Frame, Message, Refusal, encode
from instruments.obp.profiles import ObpProfile
from instruments.readings import Ints, RawSpectrum, SpectrometerInfo

REPLY_TIMEOUT_S = 2.0
QUIET_S = 0.05
MAX_AVERAGES = 65535


class ObpSpectrometer:
    """Also a Lamp, through its lamp line. Building it sends nothing."""

    def __init__(
        self,
        link: Link,
        clock: Clock,
        profile: ObpProfile,
        role: str = "spectrometer",
        checksum: bool = False,
        recovered: Recovered = unheard,
    ) -> None:
        self._link = link
        self._clock = clock
        self._profile = profile
        self._name = f"{role} ({link.name})"
        self._asks_for_checksums, self._gets_checksums = checksum, False
        self._recovered = recovered
        self._decoder = Decoder()
        self._replies: deque[Frame] = deque()
        self._settings: dict[Message, bytes] = {}
        self._in_step = False
        self._exposure: tuple[float, int] | None = None

    def identify(self) -> SpectrometerInfo:
        profile = self._profile
        self._get_in_step()
        serial_number = self._query(Message.SERIAL_NUMBER).partition(b"\0")[0].decode("ascii", "replace")
        nonlinearity = self._coefficients(Message.NONLINEARITY_COEFFICIENT_COUNT, Message.NONLINEARITY_COEFFICIENT)
        calibration = self._coefficients(Message.WAVELENGTH_COEFFICIENT_COUNT, Message.WAVELENGTH_COEFFICIENT)
        wavelength_nm = polyval(np.arange(profile.pixel_count), calibration or (0.0,))
        if not (np.diff(wavelength_nm) > 0).all():
            self._fail(f"its wavelength calibration {calibration} does not rise from pixel to pixel")
        return SpectrometerInfo(
            serial_number,
            wavelength_nm,
            profile.full_scale_counts,
            profile.min_integration_s,
            profile.max_integration_s,
            nonlinearity if any(nonlinearity) else (1.0,),
        )

    def start(self, integration_s: float, averages: int) -> None:
        profile = self._profile
        if self._exposure is not None:
            raise InstrumentError(f"{self._name}: an exposure is already under way")
        if not (
            profile.min_integration_s <= integration_s <= profile.max_integration_s and 1 <= averages <= MAX_AVERAGES
        ):
            raise InstrumentError(f"{self._name}: cannot take {averages} exposures of {integration_s:g} s")
        integration_us = round(integration_s * 1e6)
        self._get_in_step()
        self._set(Message.INTEGRATION_TIME, struct.pack("<I", integration_us))
        if profile.averages_on_device:
            self._set(Message.SCANS_TO_AVERAGE, struct.pack("<H", averages))
        if profile.spectrum_message is Message.BUFFERED_SPECTRUM:
            self._command(Message.CLEAR_BUFFER)  # it may hold spectra of another sample or exposure
        self._send(profile.spectrum_message)
        self._exposure = (integration_us / 1e6, averages)

    def read(self) -> RawSpectrum:
        if self._exposure is None:
            raise InstrumentError(f"{self._name}: no exposure was started")
        (integration_s, averages), self._exposure = self._exposure, None
        if self._profile.averages_on_device:
            return RawSpectrum(self._counts(integration_s * averages), integration_s, averages)

        def take_another() -> Ints:
            self._send(self._profile.spectrum_message)
            return self._counts(integration_s)

        counts = mean_counts(self._counts(integration_s), take_another, averages, self._profile.full_scale_counts)
        return RawSpectrum(counts, integration_s, averages)

    def switch(self, on: bool) -> None:
        """Abandons an exposure that is under way, as a safe stop must."""
        if self._exposure is not None:
            self._exposure, self._in_step = None, False
        self._get_in_step()
        self._command(Message.LAMP, bytes([on]))

    def _counts(self, exposure_s: float) -> Ints:
        profile = self._profile
        transfer_s = transfer_time_s(OVERHEAD_BYTES + profile.spectrum_bytes, self._link.baud)
        # A free-running sensor finishes the exposure that it is in before it starts ours.
        data = self._reply(profile.spectrum_message, 2 * exposure_s + transfer_s).data
        if len(data) != profile.spectrum_bytes:
            self._fail(
                f"a spectrum has {len(data)} bytes, but {profile.pixel_count} pixels need {profile.spectrum_bytes}"
            )
        counts = np.frombuffer(data, f"<u{profile.pixel_bytes}", offset=profile.metadata_bytes)
        if counts.max() > profile.full_scale_counts:
            self._fail(f"a pixel reads {counts.max()}, above the full scale of {profile.full_scale_counts}")
        return counts

    def _get_in_step(self) -> None:
        """Drop what an earlier run or a failed request left behind."""
        if self._in_step:
            return
        deadline_s, dropped = self._clock.now_s() + REPLY_TIMEOUT_S, 0
        while data := self._link.read(QUIET_S):
            dropped += len(data)
            if self._clock.now_s() > deadline_s:
                self._fail("it keeps sending bytes that nobody asked for")
        self._decoder, self._settings = Decoder(), {}
        self._replies.clear()
        # Replies come in order, so once this one is here no late spectrum can pass for a new one.
        self._command(Message.TRIGGER_MODE, b"\0")
        if dropped:
            self._recovered(f"{self._name}: {dropped} bytes of an old reply were dropped")

    def _coefficients(self, count_message: Message, value_message: Message) -> tuple[float, ...]:
        count = self._query(count_message, size=1)[0]
        values = tuple(struct.unpack("<f", self._query(value_message, bytes([i]), size=4))[0] for i in range(count))
        if not np.isfinite(values).all():
            self._fail(f"its stored {_spoken(value_message)}s are not numbers")
        return values

    def _set(self, message: Message, data: bytes) -> None:
        if self._settings.get(message) != data:
            self._command(message, data)
            self._settings[message] = data

    def _command(self, message: Message, data: bytes = b"") -> None:
        self._send(message, data, Flag.ACK_WANTED)
        if not self._reply(message).flags & Flag.ACK:
            self._fail(f"it did not acknowledge the {_spoken(message)}")

    def _query(self, message: Message, data: bytes = b"", size: int | None = None) -> bytes:
        self._send(message, data)
        reply = self._reply(message).data
        if size not in (None, len(reply)):
            self._fail(f"the {_spoken(message)} has {len(reply)} bytes, not {size}")
        return reply

    def _send(self, message: Message, data: bytes = b"", flags: int = 0) -> None:
        self._link.write(encode(Frame(message, data, flags, has_checksum=self._asks_for_checksums)))

    def _reply(self, message: Message, busy_s: float = 0) -> Frame:
        self._in_step = False
        deadline_s = self._clock.now_s() + busy_s + REPLY_TIMEOUT_S
        while True:
            while self._replies:
                frame = self._replies.popleft()
                # Some links echo the request, and an interrupted run may leave other replies behind.
                if frame.message == message and frame.flags & (Flag.REPLY | Flag.ACK | Flag.NACK):
                    return self._accepted(frame, message)
                if frame.flags & Flag.REPLY:
                    self._recovered(f"{self._name}: an old reply was dropped")
            if not (data := read_before(self._link, self._clock, deadline_s)):
                garbled = self._decoder.skipped_bytes + len(self._decoder.unread)
                cause = f"{garbled} bytes made no frame; check the baud rate" if garbled else "check cable and power"
                self._fail(f"no {_spoken(message)} reply within {busy_s + REPLY_TIMEOUT_S:.1f} s; {cause}")
            self._replies += self._decoder.feed(data)

    def _accepted(self, frame: Frame, message: Message) -> Frame:
        # Noise can clear the byte that says there is a checksum.
        if not frame.checksum_ok or (self._gets_checksums and not frame.has_checksum):
            self._fail(f"the {_spoken(message)} reply has a bad checksum")
        self._gets_checksums |= frame.has_checksum and message == self._profile.spectrum_message
        if frame.flags & (Flag.NACK | Flag.EXCEPTION) or frame.error:
            reason = next((_spoken(known) for known in Refusal if known == frame.error), "hardware exception")
            self._fail(f"it refused the {_spoken(message)}: error {frame.error}, {reason}")
        self._in_step = True
        return frame

    def _fail(self, cause: str) -> NoReturn:
        self._in_step = False
        raise InstrumentError(f"{self._name}: {cause}")


def _spoken(member: Message | Refusal) -> str:
    return member.name.lower().replace("_", " ")
