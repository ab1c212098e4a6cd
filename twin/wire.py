"""A real pty or TCP connection between a driver and an emulator, run in lockstep with the plant."""

import os
import select
import socket
import tty
from collections.abc import Callable
from contextlib import ExitStack
from io import FileIO
from typing import Literal

from instruments.errors import InstrumentError
from instruments.link import SerialLink
from twin.cable import Cable
from twin.emulators.port import Emulator, Send
from twin.plant import Plant

Transport = Literal["pty", "tcp"]
DEFAULT_BAUD = 115200

CHUNK_BYTES = 1024
"""Less than a pty holds, so that one thread can write at one end and then read at the other."""
KERNEL_TIMEOUT_S = 10.0


class WireLink:
    """A Link. Every byte passes through pyserial and the kernel, but arrives when the baud rate says."""

    def __init__(
        self, plant: Plant, transport: Transport, emulate: Callable[[Send], Emulator], baud: int = DEFAULT_BAUD
    ) -> None:
        self._plant = plant
        with ExitStack() as opened:
            self._host, self._device_end = _open_pty(opened) if transport == "pty" else _open_tcp(opened)
            self._opened = opened.pop_all()
        self.name, self.baud = self._host.name, baud
        self._arrived = b""
        self._arrival = plant.env.event()
        self._cable = Cable(plant, baud, emulate, self._arrive)

    def inject(self, fault: str) -> None:
        self._cable.inject(fault)
        if fault == "unplugged":
            self._device_end.close()
            self._arrive(b"")

    def write(self, data: bytes) -> None:
        if self._device_end.closed:
            self._host.read(KERNEL_TIMEOUT_S)  # raises, as pyserial does for a device that is gone
        self._cable.write(self._relay(data, self._host.write, self._read_device_end))

    def read(self, timeout_s: float) -> bytes:
        if not self._arrived and timeout_s:
            self._arrival = self._plant.env.event()
            self._plant.wait(self._arrival | self._plant.env.timeout(timeout_s))
        if self._device_end.closed:
            return self._host.read(KERNEL_TIMEOUT_S)
        data, self._arrived = self._arrived, b""
        return self._relay(data, self._device_end.write, self._host.read)

    def close(self) -> None:
        self._opened.close()

    def _arrive(self, data: bytes) -> None:
        self._arrived += data
        if not self._arrival.triggered:
            self._arrival.succeed()

    def _relay(self, data: bytes, write: Callable[[bytes], object], read: Callable[[float], bytes]) -> bytes:
        received = b""
        for start in range(0, len(data), CHUNK_BYTES):
            write(data[start : start + CHUNK_BYTES])
            while len(received) < min(start + CHUNK_BYTES, len(data)):
                if not (more := read(KERNEL_TIMEOUT_S)):
                    raise InstrumentError(f"{self.name}: bytes were lost between the driver and the emulator")
                received += more
        return received

    def _read_device_end(self, timeout_s: float) -> bytes:
        is_ready = select.select([self._device_end], [], [], timeout_s)[0]
        return self._device_end.read(CHUNK_BYTES) if is_ready else b""


def new_pty(opened: ExitStack) -> tuple[str, FileIO]:
    """The path that a driver opens, and the device's end."""
    master, slave = os.openpty()
    opened.callback(os.close, slave)
    tty.setraw(slave)
    return os.ttyname(slave), opened.enter_context(FileIO(master, "r+"))


def _open_pty(opened: ExitStack) -> tuple[SerialLink, FileIO]:
    path, device_end = new_pty(opened)
    host = SerialLink(path)
    opened.callback(host.close)
    return host, device_end


def _open_tcp(opened: ExitStack) -> tuple[SerialLink, FileIO]:
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = SerialLink(f"socket://127.0.0.1:{server.getsockname()[1]}")
        opened.callback(host.close)
        connection = server.accept()[0]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return host, opened.enter_context(FileIO(connection.detach(), "r+"))
