"""How material moves from the feeders to the cell: two plugs, then a mixed volume with a layer on its wall."""

from collections import deque
from collections.abc import Callable, Mapping

from twin.melt.world import ExtruderWorld

Masses = dict[str, float]
"""Kilograms by material."""

VOID = ""
"""Empty space. It moves as a material does, and counts as the mass that would fill it."""
_LOT_MARK = "\x1f"
TRACE = 1e-7
"""Of a volume's mass. Less than this leaves at once, so that old materials do not pile up in the accounts."""


class Plug:
    """First in, first out."""

    def __init__(self, capacity_kg: float) -> None:
        self.parcels: deque[Masses] = deque([{VOID: capacity_kg}])

    def push(self, entering: Masses) -> Masses:
        self.parcels.append(dict(entering))
        leaving: Masses = {}
        wanted_kg = sum(entering.values())
        while (oldest_kg := sum(self.parcels[0].values())) <= wanted_kg and len(self.parcels) > 1:
            add(leaving, self.parcels.popleft())
            wanted_kg -= oldest_kg
        add(leaving, take(self.parcels[0], wanted_kg))
        return leaving


class FlowPath:
    def __init__(self, world: ExtruderWorld) -> None:
        mixed_kg, wall_kg = (world.hold_up_kg * pct / 100 for pct in (world.mixed_pct, world.wall_pct))
        self.hopper = Plug(world.hopper_kg)
        self.barrel = Plug(world.hold_up_kg - mixed_kg - wall_kg)
        self.mixed: Masses = {VOID: mixed_kg}
        """What the cell sees, and what leaves the die."""
        self.wall: Masses = {VOID: wall_kg}
        self._wall_kg = wall_kg
        self._exchange = world.wall_exchange

    def push(self, fed: Masses, viscosity_of: Callable[[Masses], float]) -> Masses:
        """What leaves the die when this enters the hopper."""
        moved_kg = sum(fed.values())
        # A thick melt scours a thin one off the metal, and a thin one slides over a thick one.
        ratio = viscosity_of(self.mixed) / viscosity_of(self.wall)
        scoured_kg = moved_kg * self._exchange * min(max(ratio, 0.1), 10)
        add(self.mixed, self.barrel.push(self.hopper.push(fed)))
        swapped_kg = min(scoured_kg, self._wall_kg / 2, sum(self.mixed.values()) / 2)
        from_wall = take(self.wall, swapped_kg)
        add(self.wall, take(self.mixed, swapped_kg))
        add(self.mixed, from_wall)
        return take(self.mixed, moved_kg)

    def held(self) -> Masses:
        total: Masses = {}
        for part in (*self.hopper.parcels, *self.barrel.parcels, self.mixed, self.wall):
            add(total, part)
        return total


def add(masses: Masses, more: Mapping[str, float]) -> None:
    for name, mass_kg in more.items():
        masses[name] = masses.get(name, 0) + mass_kg


def take(masses: Masses, wanted_kg: float) -> Masses:
    """Remove a well-mixed portion."""
    total_kg = sum(masses.values())
    taken = {name: kg if kg < TRACE * total_kg else kg * min(wanted_kg / total_kg, 1) for name, kg in masses.items()}
    for name, mass_kg in taken.items():
        masses[name] -= mass_kg
        if masses[name] <= 0:
            del masses[name]
    return taken


def shares(masses: Mapping[str, float]) -> dict[str, float]:
    """Fractions of the material, without the empty space."""
    material_kg = sum(kg for name, kg in masses.items() if name != VOID)
    return {name: kg / material_kg for name, kg in masses.items() if name != VOID and kg > 0}


def of_lot(material: str, lot: str) -> str:
    """A key of Masses that stays apart from other lots of its material, all the way through."""
    return f"{material}{_LOT_MARK}{lot}"


def split_lot(name: str) -> tuple[str, str]:
    material, _, lot = name.partition(_LOT_MARK)
    return material, lot


def by_material(masses: Mapping[str, float]) -> Masses:
    merged: Masses = {}
    for name, mass_kg in masses.items():
        material = name.partition(_LOT_MARK)[0]
        merged[material] = merged.get(material, 0) + mass_kg
    return merged
