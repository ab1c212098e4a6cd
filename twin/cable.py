"""What lies between a driver and an emulator: the time that bytes take, and what happens to them."""

from collections.abc import Callable

import numpy as np

from instruments.link import transfer_time_s
from twin.emulators.port import Emulator, Send
from twin.plant import Plant

GARBLED_SHARE = 0.3
KEPT_OF_A_CUT_LINE = 0.5


class Cable:
    def __init__(self, plant: Plant, baud: int | None, emulate: Callable[[Send], Emulator], deliver: Send) -> None:
        """Without a baud rate, bytes take no simulated time."""
        self._plant = plant
        self._baud = baud
        self._deliver = deliver
        self._fault = ""
        self._noise = np.random.default_rng(0)
        self._free_at_s = {"to device": 0.0, "to host": 0.0}
        self._emulator = emulate(self._reply)

    def inject(self, fault: str) -> None:
        """One fault at a time: each, or `mended`, ends the last."""
        self._fault = fault
        self._emulator.inject(fault)

    def write(self, data: bytes) -> None:
        if self._fault == "lost_bytes" and data.endswith(b"\n"):
            data, self._fault = data[: int(len(data) * KEPT_OF_A_CUT_LINE)], ""
        if self._fault not in ("silent", "unplugged"):
            self._carry("to device", data, self._emulator.receive)

    def _reply(self, data: bytes) -> None:
        if self._fault in ("garbled", "flipped_bit"):
            data = self._damaged(data)
        if self._fault not in ("silent", "unplugged", "no_replies"):
            self._carry("to host", data, self._deliver)

    def _damaged(self, data: bytes) -> bytes:
        flips = np.zeros(len(data), np.uint8)
        if self._fault == "flipped_bit":
            flips[len(data) // 2], self._fault = 1, ""
        else:
            is_hit = self._noise.random(len(data)) < GARBLED_SHARE
            is_hit[self._noise.integers(len(data))] = True
            flips[is_hit] = self._noise.integers(1, 256, is_hit.sum())
        return (np.frombuffer(data, np.uint8) ^ flips).tobytes()

    def _carry(self, direction: str, data: bytes, deliver: Send) -> None:
        if self._baud is None:
            deliver(data)
            return
        now_s = self._plant.now_s()
        self._free_at_s[direction] = max(now_s, self._free_at_s[direction]) + transfer_time_s(len(data), self._baud)
        self._plant.env.timeout(self._free_at_s[direction] - now_s).callbacks.append(lambda _: deliver(data))
