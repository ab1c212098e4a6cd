"""MJPEG over HTTP on the loopback interface."""

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

TIMEOUT_S = 10.0
PROBE_EVERY_S = 0.02
HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"


def part(jpeg: bytes) -> bytes:
    return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)


class MjpegServer:
    """For one client, in lockstep."""

    def __init__(self) -> None:
        self._opened = ExitStack()
        self._listener = self._opened.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._listener.settimeout(TIMEOUT_S)
        self._aside = self._opened.enter_context(ThreadPoolExecutor(1))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/belt.mjpg"

    def connect[Client](self, open_client: Callable[[str], Client], jpeg: bytes) -> tuple[Client, int]:
        """A client probes the stream before it counts as open. Returns it, and how many times it was sent `jpeg`."""
        opening, sent = self._aside.submit(open_client, self.url), 0
        self._connection = self._opened.enter_context(self._listener.accept()[0])
        self._connection.settimeout(TIMEOUT_S)
        self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection.recv(4096)
        self._connection.sendall(HEAD)
        while not opening.done():
            self.send(jpeg)
            sent += 1
            wait([opening], PROBE_EVERY_S)
        return opening.result(), sent

    def send(self, jpeg: bytes) -> None:
        self._connection.sendall(part(jpeg))

    def send_while(self, jpeg: bytes, receive: Callable[[], object]) -> None:
        """Side by side, because a large frame may not fit the socket's buffers."""
        sending = self._aside.submit(self.send, jpeg)
        receive()
        sending.result()

    def close(self) -> None:
        self._opened.close()
