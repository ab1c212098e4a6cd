"""Where each lot's kilograms are: waiting, held, in a feeder, in the extruder, or out of the die."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from twin.melt.extruder import Extruder
from twin.melt.transport import VOID, Masses, add, by_material, of_lot, split_lot
from twin.plant import Plant, Truth

START_UP = "start-up"
"""The lot of what is in the extruder at time zero."""
PARCEL_S = 60.0


@dataclass
class Lot:
    name: str
    label: str
    shares: Mapping[str, float]
    """What it really holds, by mass."""
    kg: float
    place: str = "waiting"
    is_begun: bool = False


class Flow:
    """Takes over an extruder's feeders and its die. Each label has a bin, which empties first in, first out."""

    def __init__(
        self,
        plant: Plant,
        extruder: Extruder,
        tolerance_pct: float,
        show: Callable[[Mapping[str, float], Mapping[str, str]], None],
        truth: Truth,
    ) -> None:
        """`show` is given the shares that enter the hopper, and the lot of each material, whenever a lot changes."""
        self.lots: dict[str, Lot] = {}
        self.bins: dict[str, deque[Lot]] = {}
        self.is_diverted = False
        self.order = 0
        self._plant, self._extruder, self._show, self._truth = plant, extruder, show, truth
        self._tolerance = tolerance_pct / 100
        self._shown: set[str] = set()
        self._parcel: Masses = {}
        self._parcel_of: tuple[int, bool, bool] | None = None
        self._parcel_since_s = plant.now_s()
        self._starved_s = 0.0

    def open(self) -> None:
        held = by_material(self._extruder.path.held())
        held.pop(VOID, None)
        self._truth("lot", {"lot": START_UP, "label": "", "shares_pct": {}, "kg": sum(held.values())})
        self._extruder.supply, self._extruder.outlet = self._draw, self._collect

    def close(self) -> None:
        """Takes stock. Nothing is worked out by subtraction, so that a leak would show."""
        self._seal()
        stock = [{"lot": lot.name, "place": lot.place, "kg": lot.kg} for lot in self.lots.values()]
        stock += [
            {"lot": lot, "place": "extruder", "kg": kg} for lot, kg in _by_lot(self._extruder.path.held()).items()
        ]
        self._truth("stock", {"stock": stock, "starved_s": self._starved_s})
        self._extruder.supply = self._extruder.outlet = None

    def receive(self, lot: Lot) -> None:
        self.lots[lot.name] = lot
        shares_pct = {name: 100 * share for name, share in lot.shares.items()}
        self._truth("lot", {"lot": lot.name, "label": lot.label, "shares_pct": shares_pct, "kg": lot.kg})

    def sample(self, name: str, kg: float) -> None:
        lot = self.lots[name]
        lot.kg -= (kg := min(kg, lot.kg))
        self._truth("sampled", {"lot": name, "kg": kg})

    def load(self, name: str) -> None:
        if (lot := self.lots[name]).place != "held":
            lot.place = "feeder"
            self.bins.setdefault(lot.label, deque()).append(lot)

    def hold(self, name: str) -> None:
        if (lot := self.lots[name]) in self.bins.get(lot.label, ()):
            self.bins[lot.label].remove(lot)
        lot.place = "held"

    def _draw(self, wanted: Masses, step_s: float) -> Masses:
        drawn: Masses = {}
        for label, kg in wanted.items():
            queue = self.bins.get(label, deque())
            while kg > 0 and queue:
                lot, taken_kg = queue[0], min(kg, queue[0].kg)
                if not lot.is_begun:
                    lot.is_begun = True
                    self._truth("begun", {"lot": lot.name})
                lot.kg, kg = lot.kg - taken_kg, kg - taken_kg
                if taken_kg:
                    add(drawn, {of_lot(name, lot.name): taken_kg * share for name, share in lot.shares.items()})
                if not lot.kg:
                    queue.popleft()
            if kg > 0:
                add(drawn, {VOID: kg})
        self._starved_s += step_s * (VOID in drawn)
        if (entering := drawn.keys() - {VOID}) and entering != self._shown:
            self._shown, material_kg = entering, by_material({name: drawn[name] for name in drawn if name != VOID})
            total_kg, lots = sum(material_kg.values()), dict(split_lot(name) for name in drawn)
            self._show({name: 100 * kg / total_kg for name, kg in material_kg.items()}, lots)
        return drawn

    def _collect(self, extruded: Masses) -> None:
        material_kg = by_material(extruded)
        material_kg.pop(VOID, None)
        total_kg, recipe_pct = sum(material_kg.values()), self._extruder.recipe_pct
        misplaced_kg = sum(max(kg - total_kg * recipe_pct.get(name, 0) / 100, 0) for name, kg in material_kg.items())
        kind = (self.order, self.is_diverted, misplaced_kg <= self._tolerance * total_kg)
        if kind != self._parcel_of or self._plant.now_s() - self._parcel_since_s >= PARCEL_S:
            self._seal()
            self._parcel_of = kind
        add(self._parcel, extruded)

    def _seal(self) -> None:
        now_s = self._plant.now_s()
        if self._parcel_of and (kg := _by_lot(self._parcel)):
            order, is_diverted, is_in_spec = self._parcel_of
            fate = "diverted" if is_diverted else "good" if is_in_spec else "off_spec"
            self._truth("parcel", {"order": order, "fate": fate, "took_s": now_s - self._parcel_since_s, "kg": kg})
        self._parcel, self._parcel_since_s = {}, now_s


def _by_lot(masses: Masses) -> Masses:
    lots: Masses = {}
    for name, kg in masses.items():
        if name != VOID:
            add(lots, {split_lot(name)[1] or START_UP: kg})
    return lots
