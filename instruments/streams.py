"""Named random streams."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Streams:
    """Each stream depends on the seed and its own name alone, so using one never shifts another."""

    seed: int
    prefix: str = ""

    def under(self, name: str) -> Streams:
        return Streams(self.seed, f"{self.prefix}{name}.")

    def integer(self, name: str) -> int:
        """A seed for a library that keeps its own generator."""
        return int(self.generator(name).integers(2**31))

    def generator(self, name: str) -> np.random.Generator:
        digest = hashlib.sha256(f"{self.seed}:{self.prefix}{name}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest[:16]))


HARDWARE = Streams(0)
"""For a unit's fixed flaws. They stay the same from seed to seed, so that a stored model still fits the rig."""
