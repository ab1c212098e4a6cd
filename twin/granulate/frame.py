"""What the sample frame holds as time passes."""

from collections.abc import Callable, Mapping

import numpy as np

from instruments.granulate.layout import EMPTY_FRAME
from instruments.readings import Floats, Ints
from instruments.streams import Streams
from twin.granulate.bed import Filling, PelletBed
from twin.granulate.stock import Lot, Stock
from twin.granulate.world import GranulateWorld
from twin.plant import Plant, Truth

RENEWAL_S = 5.0
"""A running feed replaces the pellets in the frame this often."""
KEPT_BEDS = 16
"""More than the longest scan sees, since the second sensor looks at them again."""


class SampleFrame:
    """Holds a sample at rest, or a running feed. Each change goes to `truth`."""

    def __init__(self, plant: Plant, world: GranulateWorld, stock: Stock, streams: Streams, truth: Truth) -> None:
        self._plant = plant
        self._world = world
        self._stock = stock
        self._streams = streams
        self._truth = truth
        self._deliveries = 0
        self._beds: dict[int, PelletBed] = {}
        self._fill("empty", {}, lambda _: np.zeros(0), is_running=False)

    def load_sample(self, material: str, lot: int) -> None:
        lots = {} if material == EMPTY_FRAME else {material: self._stock.sample(material, lot)}
        self._fill(f"sample.{material}.{lot}", lots, lambda _: np.ones(1), is_running=False)
        self._truth("sample", {"material": material, "lot": lot})

    def feed(self, shares_pct: Mapping[str, float], lot_names: Mapping[str, str] | None = None) -> None:
        """Replace what is in the frame at once, with fresh lots or with the one named for each material."""
        names = sorted(shares_pct)
        shares = np.array([shares_pct[name] for name in names]) / 100
        self._deliveries += 1
        numbers = {name: self._streams.integer(lot_names[name]) if lot_names else self._deliveries for name in names}
        lots = {name: self._stock.delivery(name, numbers[name]) for name in names}
        self._fill(f"feed.{self._deliveries}", lots, lambda _: shares, is_running=True)
        self._truth("feed", {"shares_pct": dict(shares_pct)})

    def change_to(self, material: str) -> None:
        """Fill the hopper with a fresh lot. What was running fades out."""
        hopper, before = self._world.hopper, self._shares(self._plant.now_s() - self._filled_at_s)
        old = {name: share for name, share in zip(self._lots, before, strict=True) if share > 1e-6 and name != material}
        self._deliveries += 1
        rng = self._streams.generator(f"hang-up.{self._deliveries}")
        hang_up = rng.uniform(min(hopper.hang_up_pct), max(hopper.hang_up_pct)) / 100
        hang_up_s = rng.uniform(min(hopper.hang_up_s), max(hopper.hang_up_s))

        def shares(elapsed_s: float) -> Floats:
            left = (1 - hang_up) * np.exp(-elapsed_s / hopper.flush_s) + hang_up * np.exp(-elapsed_s / hang_up_s)
            residue = left * np.array(list(old.values()))
            return np.append(residue, max(0.0, 1 - residue.sum()))

        lots = {name: self._lots[name] for name in old} | {material: self._stock.delivery(material, self._deliveries)}
        self._fill(f"feed.{self._deliveries}", lots, shares, is_running=True)
        elapsed_s = np.append(0, np.geomspace(0.5, 15 * max(hopper.flush_s, hang_up_s), 200))
        residue_pct = np.array([100 * shares(time_s)[:-1].sum() for time_s in elapsed_s])
        self._truth("change", {"to": material, "elapsed_s": elapsed_s, "residue_pct": residue_pct})

    def renewal_at(self, times_s: Floats) -> Ints:
        """Which arrangement of pellets was in the frame at each time."""
        if not self._is_running:
            return np.zeros(len(times_s), np.int64)
        return (np.maximum(times_s - self._filled_at_s, 0.0) // RENEWAL_S).astype(np.int64)

    def bed(self, renewal: int) -> PelletBed | None:
        if self._filling is None:
            return None
        if renewal not in self._beds:
            shares = self._shares((renewal + 0.5) * RENEWAL_S)
            rng = self._streams.generator(f"{self._name}.{renewal}")
            self._beds = {n: bed for n, bed in self._beds.items() if n > renewal - KEPT_BEDS}
            self._beds[renewal] = PelletBed(self._filling, shares, self._world.difficulty, rng)
        return self._beds[renewal]

    def _fill(self, name: str, lots: dict[str, Lot], shares: Callable[[float], Floats], is_running: bool) -> None:
        self._name = name
        self._lots = lots
        self._shares = shares
        self._is_running = is_running
        self._filling = Filling(list(lots.values()), self._stock.is_measured) if lots else None
        self._filled_at_s = self._plant.now_s()
        self._beds = {}
