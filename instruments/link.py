"""The byte stream under a driver. A driver waits and times out only through its link and its clock."""

from typing import Protocol

import serial

from instruments.clock import Clock
from instruments.errors import LinkError

BITS_PER_BYTE = 10  # 8N1, with its start and stop bits
WRITE_TIMEOUT_S = 2.0
GONE = "the link failed; the device was unplugged, or closed its connection"


class Link(Protocol):
    name: str
    baud: int

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """Whatever has arrived, after waiting up to `timeout_s` for the first byte."""

    def close(self) -> None: ...


def transfer_time_s(byte_count: int, baud: int) -> float:
    return byte_count * BITS_PER_BYTE / baud


class SerialLink:
    """A serial port, a pty or `socket://host:port`, held exclusively."""

    def __init__(self, address: str, baud: int = 115200, parity: str = "none", stop_bits: int = 1) -> None:
        self.name = address
        self.baud = baud
        try:
            self._port = serial.serial_for_url(
                address,
                baudrate=baud,
                parity=parity[0].upper(),
                stopbits=stop_bits,
                timeout=0,
                write_timeout=WRITE_TIMEOUT_S,
                exclusive=True,
            )
        except (OSError, ValueError) as error:
            cause = getattr(error.__context__, "strerror", None) or error.__context__ or error
            if isinstance(error.__context__, BlockingIOError):
                cause = "another program holds it"
            raise LinkError(f"{address}: cannot open the port: {cause}") from error

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise LinkError(f"{self.name}: {GONE}") from error

    def read(self, timeout_s: float) -> bytes:
        try:
            # Setting a timeout reconfigures the port, so look for waiting bytes first.
            if data := self._port.read(65536):
                return data
            self._port.timeout = timeout_s
            data = self._port.read(1)
            self._port.timeout = 0
            return data + self._port.read(65536)
        except OSError as error:
            raise LinkError(f"{self.name}: {GONE}") from error

    def close(self) -> None:
        self._port.close()


def read_before(link: Link, clock: Clock, deadline_s: float) -> bytes:
    """The next bytes, or none once the deadline has passed, however much a device babbles."""
    remaining_s = deadline_s - clock.now_s()
    return link.read(remaining_s) if remaining_s > 0 else b""
