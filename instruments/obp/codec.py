"""Frames of the Ocean Binary Protocol."""

import hashlib
import struct
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag

START, FOOTER = b"\xc1\xc0", b"\xc5\xc4\xc3\xc2"
VERSION = 0x1100
MAX_IMMEDIATE_BYTES = 16
MAX_PAYLOAD_BYTES = 65536
"""Far above the largest spectrum, so that a damaged length cannot make a reader wait for ever."""

_HEADER = struct.Struct("<2sHHHII6xBB16sI")
_TRAILER_BYTES = 16 + len(FOOTER)
_MD5 = 1
OVERHEAD_BYTES = _HEADER.size + _TRAILER_BYTES


class Flag(IntFlag):
    REPLY = 0x01
    ACK = 0x02
    ACK_WANTED = 0x04
    NACK = 0x08
    EXCEPTION = 0x10


class Message(IntEnum):
    RESET = 0x00000000
    SERIAL_NUMBER = 0x00000100
    SERIAL_NUMBER_LENGTH = 0x00000101
    CLEAR_BUFFER = 0x00100830
    BUFFERED_SPECTRUM = 0x00100928
    CORRECTED_SPECTRUM = 0x00101000
    RAW_SPECTRUM = 0x00101100
    INTEGRATION_TIME = 0x00110010
    TRIGGER_MODE = 0x00110110
    LAMP = 0x00110410  # unconfirmed
    SCANS_TO_AVERAGE = 0x00120010
    WAVELENGTH_COEFFICIENT_COUNT = 0x00180100
    WAVELENGTH_COEFFICIENT = 0x00180101
    NONLINEARITY_COEFFICIENT_COUNT = 0x00181100
    NONLINEARITY_COEFFICIENT = 0x00181101


class Refusal(IntEnum):
    UNSUPPORTED_PROTOCOL = 1
    UNKNOWN_MESSAGE = 2
    BAD_CHECKSUM = 3
    TOO_LARGE = 4
    WRONG_PAYLOAD_LENGTH = 5
    INVALID_PAYLOAD = 6
    NOT_READY = 7
    UNKNOWN_CHECKSUM_TYPE = 8
    UNEXPECTED_RESET = 9
    TOO_MANY_BUSES = 10
    OUT_OF_MEMORY = 11
    NO_SUCH_INFORMATION = 12
    INTERNAL_ERROR = 13


@dataclass(frozen=True)
class Frame:
    message: int
    data: bytes = b""
    flags: int = 0
    error: int = 0
    regarding: int = 0
    has_checksum: bool = False
    checksum_ok: bool = field(default=True, kw_only=True)


def encode(frame: Frame) -> bytes:
    immediate, payload = (frame.data, b"") if len(frame.data) <= MAX_IMMEDIATE_BYTES else (b"", frame.data)
    fields = (frame.flags, frame.error, frame.message, frame.regarding, frame.has_checksum)
    body = _HEADER.pack(START, VERSION, *fields, len(immediate), immediate, len(payload) + _TRAILER_BYTES) + payload
    return body + (_md5(body) if frame.has_checksum else bytes(16)) + FOOTER


class Decoder:
    """Finds frames in a stream, however it is cut up, and passes over bytes that belong to none."""

    def __init__(self) -> None:
        self.unread = b""
        self.skipped_bytes = 0

    def feed(self, data: bytes) -> list[Frame]:
        stream, at, frames = self.unread + data, 0, []
        while len(stream) - at >= _HEADER.size:
            start, _, flags, error, message, regarding, checksum, length, immediate, remaining = _HEADER.unpack_from(
                stream, at
            )
            end = at + _HEADER.size + remaining
            is_header = (
                start == START
                and length <= MAX_IMMEDIATE_BYTES
                and 0 <= remaining - _TRAILER_BYTES <= MAX_PAYLOAD_BYTES
            )
            if is_header and len(stream) < end:
                break
            if not is_header or stream[end - len(FOOTER) : end] != FOOTER:
                at += 1
                self.skipped_bytes += 1
                continue
            body, digest = stream[at : end - _TRAILER_BYTES], stream[end - _TRAILER_BYTES : end - len(FOOTER)]
            checksum_ok = not checksum or (checksum == _MD5 and digest == _md5(body))
            content = immediate[:length] or body[_HEADER.size :]
            frames.append(Frame(message, content, flags, error, regarding, bool(checksum), checksum_ok=checksum_ok))
            at = end
        self.unread = stream[at:]
        return frames


def _md5(body: bytes) -> bytes:
    return hashlib.md5(body, usedforsecurity=False).digest()
