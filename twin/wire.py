"""A real pty or TCP connection between a driver and an emulator, run in lockstep with the plant."""

import os
import select
import socket
import tty
from collections.abc import Callable
from contextlib import ExitStack
from typing import Literal, Protocol

from instruments.errors import InstrumentError
from instruments.link import Link, SerialLink, transfer_time_s
from twin.emulators.port import Emulator, Send
from twin.plant import Plant

Transport = Literal["pty", "tcp"]
DEFAULT_BAUD = 115200

CHUNK_BYTES = 1024
"""Less than a pty holds, so that one thread can write at one end and then read at the other."""
KERNEL_TIMEOUT_S = 10.0


class Connect(Protocol):
    def __call__(self, transport: Transport, emulate: Callable[[Send], Emulator], baud: int = DEFAULT_BAUD, /) -> Link:
        """Open a link with an emulator at its far end."""


class WireLink:
    """A Link. Every byte passes through pyserial and the kernel, but arrives when the baud rate says."""

    def __init__(
        self, plant: Plant, transport: Transport, emulate: Callable[[Send], Emulator], baud: int = DEFAULT_BAUD
    ) -> None:
        self._plant = plant
        with ExitStack() as opened:
            self._host, self._device_fd = _open_pty(opened) if transport == "pty" else _open_tcp(opened)
            self._opened = opened.pop_all()
        self.name, self.baud = self._host.name, baud
        self._free_at_s = {"to device": 0.0, "to host": 0.0}
        self._arrived = b""
        self._arrival = plant.env.event()
        self._emulator = emulate(lambda data: self._carry("to host", data, self._arrive))

    def write(self, data: bytes) -> None:
        self._carry("to device", self._relay(data, self._host.write, self._read_device_end), self._emulator.receive)

    def read(self, timeout_s: float) -> bytes:
        if not self._arrived and timeout_s:
            self._arrival = self._plant.env.event()
            self._plant.wait(self._arrival | self._plant.env.timeout(timeout_s))
        data, self._arrived = self._arrived, b""
        return self._relay(data, lambda chunk: os.write(self._device_fd, chunk), self._host.read)

    def close(self) -> None:
        self._opened.close()

    def _carry(self, direction: str, data: bytes, deliver: Callable[[bytes], None]) -> None:
        now_s = self._plant.now_s()
        self._free_at_s[direction] = max(now_s, self._free_at_s[direction]) + transfer_time_s(len(data), self.baud)
        self._plant.env.timeout(self._free_at_s[direction] - now_s).callbacks.append(lambda _: deliver(data))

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
        is_ready = select.select([self._device_fd], [], [], timeout_s)[0]
        return os.read(self._device_fd, CHUNK_BYTES) if is_ready else b""


def _open_pty(opened: ExitStack) -> tuple[SerialLink, int]:
    master, slave = os.openpty()
    opened.callback(os.close, master)
    opened.callback(os.close, slave)
    tty.setraw(slave)
    host = SerialLink(os.ttyname(slave))
    opened.callback(host.close)
    return host, master


def _open_tcp(opened: ExitStack) -> tuple[SerialLink, int]:
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = SerialLink(f"socket://127.0.0.1:{server.getsockname()[1]}")
        opened.callback(host.close)
        connection = opened.enter_context(server.accept()[0])
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return host, connection.fileno()
