"""Requests to an emulated laser over loopback TCP, one at a time, against Lewis. Run as a module, it is our server."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.races.arena import HERE, Disagreement, Result, environment, pinned

ROUNDS, START_UP_S = 21, 60
REQUESTS = [f"{line}\r".encode() for step in range(1000) for line in (f"p {step / 2000:.4f}", "p?", "ilk?")]
BARE_SERVER = """
import socket
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
client = server.accept()[0]
client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
while client.recv(4096):
    client.send(b"OK\\r\\n")
"""
"""It does no work, so its time is the client's and the kernel's."""


def serve() -> None:
    """As `hil serve` does for a device on the network: the twin in real time, behind a cable that can fail."""
    from hil.bench.timebases import RealTime
    from instruments.streams import Streams
    from twin.devices.laser import LaserWorld, VirtualLaser
    from twin.emulators.cobolt import CoboltEmulator
    from twin.served import ServedSocket
    from twin.wire import DEFAULT_BAUD

    plant = RealTime().plant
    laser = VirtualLaser(plant, LaserWorld(), Streams(0), lambda is_on: None)
    with ExitStack() as opened:
        server = ServedSocket(plant, partial(CoboltEmulator, laser), DEFAULT_BAUD, opened)
        print(server.address.rpartition(":")[2], flush=True)
        threading.Event().wait()


@contextmanager
def connected(command: Sequence[str | Path]) -> Iterator[socket.socket]:
    """To a server that prints its port."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=HERE.parents[1]) as server:
        try:
            with _connection(int(server.stdout.readline())) as client:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                yield client
        finally:
            server.kill()


def _connection(port: int) -> socket.socket:
    deadline_s = time.monotonic() + START_UP_S
    while time.monotonic() < deadline_s:
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port))
        time.sleep(0.05)
    raise TimeoutError(f"nothing listens on port {port}")


def asked(client: socket.socket) -> tuple[float, list[bytes]]:
    replies, start_s = [], time.perf_counter()
    for request in REQUESTS:
        client.sendall(request)
        reply = client.recv(256)
        while not reply.endswith(b"\r\n") and (more := client.recv(256)):
            reply += more
        replies.append(reply)
    return (time.perf_counter() - start_s) / len(REQUESTS), replies


def race(folder: Path) -> list[Result]:
    lewis = [environment("lewis") / "python", "-P", HERE / "peers" / "lewis_laser.py"]
    commands, times_s = ([sys.executable, "-m", __name__], lewis, [sys.executable, "-c", BARE_SERVER]), []
    with ExitStack() as opened:
        clients = [opened.enter_context(connected(command)) for command in commands]
        for _ in range(ROUNDS):
            each_s, (our_replies, peers_replies, _) = zip(*map(asked, clients), strict=True)
            if our_replies != peers_replies or not all(our_replies):
                raise Disagreement("the replies differ")
            times_s.append(each_s)
    ours_s, peer_s, bare_s = map(median, zip(*times_s, strict=True))
    agreement = f"all {ROUNDS * len(REQUESTS):,} replies are the same, byte for byte"
    note = f"for each round trip; a server that does nothing takes {bare_s:.3g} s, which is {peer_s / bare_s:.2f}x"
    return [Result("emulator", pinned("lewis"), ours_s, peer_s, agreement, note=note)]


if __name__ == "__main__":
    serve()
