"""Emulators on real ptys and loopback sockets, for other processes, in real time."""

import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from twin.cable import Cable
from twin.conveyor.camera import VirtualCamera
from twin.emulators import mjpeg
from twin.emulators.port import Emulator, Send
from twin.paced import PacedPlant
from twin.wire import DEFAULT_BAUD, new_pty

POLL_S = 0.1
MOST_CLIENTS = 16


class Listener:
    """Gives each client a thread."""

    def __init__(self, serve: Callable[[socket.socket], None], opened: ExitStack) -> None:
        self._serve = serve
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.settimeout(POLL_S)
        self._clients: set[socket.socket] = set()
        self.is_plugged_in = True
        self.address = f"127.0.0.1:{self._socket.getsockname()[1]}"
        opened.callback(self._socket.close)
        opened.callback(self.hang_up)
        threading.Thread(target=self._accept_all, daemon=True).start()

    def hang_up(self) -> None:
        for client in list(self._clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _accept_all(self) -> None:
        while self._socket.fileno() >= 0:
            with suppress(OSError):
                client = self._socket.accept()[0]
                if self.is_plugged_in and len(self._clients) < MOST_CLIENTS:
                    self._clients.add(client)
                    threading.Thread(target=self._attend, args=[client], daemon=True).start()
                else:
                    client.close()

    def _attend(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._serve(client)
        self._clients.discard(client)


class ServedSocket:
    """Each client has an emulator of its own, in front of the same device."""

    def __init__(self, plant: PacedPlant, emulate: Callable[[Send], Emulator], baud: int, opened: ExitStack) -> None:
        """DEFAULT_BAUD stands for a device with a network port of its own. The real socket gives that its delay."""
        self._plant, self._emulate, self._baud = plant, emulate, None if baud == DEFAULT_BAUD else baud
        self._cables: set[Cable] = set()
        self._fault = ""
        self._listener = Listener(self._serve, opened)
        self.address = f"socket://{self._listener.address}"

    def inject(self, fault: str) -> None:
        self._fault, self._listener.is_plugged_in = fault, fault != "unplugged"
        for cable in self._cables:
            cable.inject(fault)
        if fault == "unplugged":
            self._listener.hang_up()

    def _serve(self, client: socket.socket) -> None:
        def deliver(data: bytes) -> None:
            try:  # a client that does not read must not hold up the plant
                client.send(data, socket.MSG_DONTWAIT)
            except OSError:
                return

        with self._plant.entered():
            self._cables.add(cable := Cable(self._plant, self._baud, self._emulate, deliver))
            cable.inject(self._fault)
        try:
            while data := client.recv(4096):
                with self._plant.entered():
                    cable.write(data)
        finally:
            with self._plant.entered():
                self._cables.discard(cable)


class ServedPty:
    """Its address is a symbolic link. A pty's own number is reused, and may then be somebody's terminal."""

    def __init__(
        self, plant: PacedPlant, emulate: Callable[[Send], Emulator], baud: int, link: Path, opened: ExitStack
    ) -> None:
        self._plant, self._link, self.address = plant, link, str(link)
        self._plugged = opened.enter_context(ExitStack())
        self._plug_in()
        self._cable = Cable(plant, baud, emulate, self._deliver)

    def inject(self, fault: str) -> None:
        self._cable.inject(fault)
        if fault == "unplugged":
            self._plugged.close()
        elif self._device_end.closed:
            self._plug_in()

    def _plug_in(self) -> None:
        path, self._device_end = new_pty(self._plugged)
        os.set_blocking(self._device_end.fileno(), False)
        self._link.symlink_to(path)
        self._plugged.callback(self._link.unlink)
        threading.Thread(target=self._receive_all, daemon=True).start()

    def _deliver(self, data: bytes) -> None:
        with suppress(OSError, ValueError):
            self._device_end.write(data)

    def _receive_all(self) -> None:
        device_end = self._device_end
        with suppress(OSError, ValueError):  # it was closed
            while True:
                if select.select([device_end], [], [], POLL_S)[0] and (data := device_end.read(4096)):
                    with self._plant.entered():
                        self._cable.write(data)


class ServedCamera:
    """A client that is slow misses frames."""

    def __init__(self, camera: VirtualCamera, opened: ExitStack) -> None:
        self._jpeg, self._arrived = b"", threading.Condition()
        camera.stream_to(self._put)
        self.address = f"http://{Listener(self._serve, opened).address}/belt.mjpg"

    def _put(self, jpeg: bytes) -> None:
        with self._arrived:
            self._jpeg = jpeg
            self._arrived.notify_all()

    def _serve(self, client: socket.socket) -> None:
        client.recv(4096)
        client.sendall(mjpeg.HEAD)
        while not select.select([client], [], [], 0)[0] or client.recv(4096):
            with self._arrived:
                is_new = self._arrived.wait(POLL_S)
            if is_new:
                client.sendall(mjpeg.part(self._jpeg))
