"""Where a driver's link leads: to a real device, or to an emulator."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hil.bench.timebases import GLANCE_S, RealTime
from instruments.clock import Clock
from instruments.errors import InstrumentError, Recovered
from instruments.interfaces import Camera, Operator
from instruments.link import Link, SerialLink
from twin.plant import Plant

LAST_REPLY_S = 0.1
"""After a halt, a reply that is on its way may still arrive, so that the stop does not collide with it."""


class _Ports:
    def __init__(
        self, clock: Clock, operator: Operator, recovered: Recovered, cleanup: ExitStack, shared: dict[str, Any]
    ) -> None:
        self.clock, self.operator, self.recovered = clock, operator, recovered
        self._cleanup = cleanup
        self._shared = shared

    def shared[Shared](self, address: str, build: Callable[[], Shared]) -> Shared:
        if address not in self._shared:
            self._shared[address] = build()
        return self._shared[address]


class HaltableLink:
    """A link that a halt cuts off from everything but the safe stop. One that has failed is opened again when it is
    next written to, so that a stop still reaches a device whose connection dropped."""

    def __init__(self, time: RealTime, open_link: Callable[[], Link]) -> None:
        self._time, self._open_link = time, open_link
        self._link: Link | None = (link := open_link())
        self.name, self.baud = link.name, link.baud

    def write(self, data: bytes) -> None:
        self._time.check()
        self._link = self._link or self._open_link()
        self._time.check()
        self._attempt(self._link.write, data)

    def read(self, timeout_s: float) -> bytes:
        end_s = self._time.now_s() + timeout_s
        while self._link:
            self._time.check(LAST_REPLY_S)
            left_s = end_s - self._time.now_s()
            if (data := self._attempt(self._link.read, min(max(left_s, 0), GLANCE_S))) or left_s <= GLANCE_S:
                return data
        return b""

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            with suppress(OSError):
                link.close()

    def _attempt(self, call: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return call(argument)
        except InstrumentError:
            self.close()
            raise


class RealPorts(_Ports):
    clock: RealTime

    def link(self, address: str, baud: int, parity: str = "none", stop_bits: int = 1) -> Link:
        link = HaltableLink(self.clock, lambda: SerialLink(address, baud, parity, stop_bits))
        return self._cleanup.enter_context(closing(link))

    def usb_backend(self, address: str) -> None:
        """pyusb finds the computer's own."""

    def camera(self, address: str, timeout_s: float) -> Camera:
        from instruments.camera.driver import open_camera

        source = int(address) if address.isdecimal() else address
        return self._cleanup.enter_context(closing(open_camera(source, self.clock, timeout_s)))

    def folder(self, address: str) -> Path:
        return Path(address)


class WirePorts(_Ports):
    """In lockstep with the plant."""

    clock: Plant
    far_ends: Mapping[str, Any]

    def inject(self, address: str, fault: str) -> None:
        self._shared.get(f"link {address}", self.far_ends[address]).inject(fault)

    def link(self, address: str, baud: int, parity: str = "none", stop_bits: int = 1) -> Link:
        from twin.wire import WireLink  # needs a POSIX pty

        end = self.far_ends[address]
        link = self._shared[f"link {address}"] = WireLink(self.clock, end.transport, end.emulate, end.baud)
        return self._cleanup.enter_context(closing(link))

    def usb_backend(self, address: str) -> Any:
        return self.far_ends[address]

    def camera(self, address: str, timeout_s: float) -> Camera:
        """The plant stands still while each frame passes through the socket and OpenCV."""
        from instruments.camera.capture import Capture
        from instruments.camera.driver import LiveCamera
        from twin.emulators.mjpeg import MjpegServer
        from twin.wire import KERNEL_TIMEOUT_S

        virtual, server = self.far_ends[address], self._cleanup.enter_context(closing(MjpegServer()))
        capture, probes = server.connect(lambda url: Capture(url, KERNEL_TIMEOUT_S), virtual.expose())
        camera = self._cleanup.enter_context(closing(LiveCamera(capture, self.clock, timeout_s)))
        for _ in range(probes):
            capture.read()
        virtual.stream_to(lambda jpeg: server.send_while(jpeg, camera.receive))
        return camera

    def folder(self, address: str) -> Path:
        from twin.emulators.dma_export import export

        folder = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="polytwin-dma-")))
        self.clock.env.process(export(self.far_ends[address], folder))
        return folder
