"""What an emulator is."""

from collections.abc import Callable
from typing import Protocol

Send = Callable[[bytes], None]


class Emulator(Protocol):
    """Built with a `Send` for its replies. It has no thread: what takes time is a SimPy process."""

    def receive(self, data: bytes) -> None: ...

    def inject(self, fault: str) -> None:
        """One of its protocol's own faults. Any other name ends the last."""
