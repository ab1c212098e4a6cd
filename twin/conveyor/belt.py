"""Items from the feeder to the bins."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from instruments.conveyor.layout import LONGEST_ITEM_MM, Layout
from twin.conveyor.items import Item, draw_item, draw_kinds
from twin.conveyor.world import ConveyorWorld, Mix
from twin.devices.drive import VirtualDrive
from twin.plant import Plant, Process, Truth

LEAST_GAP_MM = 70.0
"""Between items that do not touch. Assumed, as are the next four."""
JET_COUPLING = 0.35
"""The share of the jet's momentum that an item takes when it is hit squarely."""
THROW_M_S, THROW_PER_BELT_SPEED = 1.2, 0.3
"""The sideways speed that reaches the PET bin. The chute is no wider for a faster belt."""
DRAG_CHANCE = 0.2
"""That an item which is blown off takes along one that it touches."""
TICK_S = 0.01


@dataclass(frozen=True, eq=False)
class Offer:
    """An item in the feeder's queue."""

    item: Item
    feed: int
    serial: int
    """Its place in its feed."""
    gap_mm: float
    slip: float
    """At 1 m/s."""
    clings: bool
    """To the one before it."""


@dataclass(eq=False)
class Rider:
    offer: Offer
    number: int
    laid_mm: float
    laid_at_travel_mm: float
    grip: float
    """Its speed against the belt's."""
    half_mm: float
    passed_camera_s: float | None = None
    impulse_n_s: float = 0
    in_jet_s: float = 0
    clinging: list[Rider] = field(default_factory=list)

    def centre_mm(self, travel_mm: float) -> float:
        return self.laid_mm + self.grip * (travel_mm - self.laid_at_travel_mm)


def offers(rng: np.random.Generator, world: ConveyorWorld, mix: Mix, count: int, feed: int) -> Iterator[Offer]:
    belt, ahead = world.belt, None
    least_mm = min(LEAST_GAP_MM, belt.gap_mm)
    for serial, kind in enumerate(draw_kinds(rng, mix, count)):
        item = draw_item(rng, kind, world.difficulty)
        touches, clings = rng.random(2) < (belt.touching_pct / 100, DRAG_CHANCE)
        gap_mm, slip = least_mm + rng.exponential(belt.gap_mm - least_mm), rng.gamma(2, belt.slip_pct / 200)
        if ahead and touches:
            item, gap_mm, slip = replace(item, look=item.look.behind(ahead.item.look)), 0, ahead.slip
        yield (ahead := Offer(item, feed, serial, gap_mm, slip, bool(clings and not gap_mm)))


class Belt:
    """It is also the part sensor: a light barrier of the kind that sees clear walls."""

    def __init__(self, plant: Plant, layout: Layout, drum: VirtualDrive, truth: Truth) -> None:
        self._plant = plant
        self._layout = layout
        self._drum = drum
        self._truth = truth
        self._feeder_mm = -layout.field_mm / 2 - LONGEST_ITEM_MM / 4
        self._queue: deque[Iterator[Offer]] = deque()
        self._waiting: Offer | None = None
        self._last: Rider | None = None
        self._laid = 0
        self.riders: list[Rider] = []
        self.on_empty: Callable[[], None] = lambda: None
        self.pressure_bar: Callable[[], float] = lambda: math.nan
        plant.env.process(self._run())

    def feed(self, offered: Iterable[Offer]) -> None:
        self._queue.append(iter(offered))

    def stop_feeding(self) -> None:
        self._queue.clear()
        self._waiting = None

    def travel_mm(self) -> float:
        return self._drum.turns() * self._layout.belt_mm_rev

    def speed_mm_s(self) -> float:
        return self._layout.belt_mm_s(self._drum.speed_rpm())

    def is_blocked(self) -> bool:
        return any(self._at(self._layout.sensor_mm))

    def push(self, force_n: float, duration_s: float) -> None:
        for rider, off_centre in self._at(self._layout.nozzle_mm):
            # A hit near one end spins an item more than it moves it.
            rider.impulse_n_s += JET_COUPLING * force_n * duration_s * (1 - off_centre**2)
            rider.in_jet_s += duration_s * (1 - off_centre**2)

    def _at(self, place_mm: float) -> Iterator[tuple[Rider, float]]:
        travel_mm = self.travel_mm()
        for rider in self.riders:
            if abs(off_centre := (rider.centre_mm(travel_mm) - place_mm) / rider.half_mm) < 1:
                yield rider, off_centre

    def _run(self) -> Process:
        while True:
            yield self._plant.env.timeout(TICK_S)
            if speed_mm_s := self.speed_mm_s():
                self._lay(self.travel_mm(), speed_mm_s)
                self._carry(self.travel_mm(), speed_mm_s)

    def _lay(self, travel_mm: float, speed_mm_s: float) -> None:
        while not self._waiting and self._queue:
            if not (offer := next(self._queue[0], None)):
                self._queue.popleft()
            self._waiting = offer
        if not (offer := self._waiting):
            return
        last, front_mm = self._last, self._feeder_mm
        if last:
            if (front_mm := last.centre_mm(travel_mm) - last.half_mm - offer.gap_mm) < self._feeder_mm:
                return
            front_mm = min(front_mm, self._feeder_mm + speed_mm_s * TICK_S)
        grip = 1 - min(offer.slip * math.sqrt(speed_mm_s / 1000), 0.5)
        if last and last in self.riders:
            # It may not run into the one ahead before the bins.
            grip = min(grip, last.grip * (1 + offer.gap_mm / (self._end_mm - self._feeder_mm + LONGEST_ITEM_MM)))
        half_mm = offer.item.look.extent_mm / 2
        rider = Rider(offer, self._laid, front_mm - half_mm, travel_mm, grip, half_mm)
        if last and offer.clings:
            last.clinging.append(rider)
            rider.clinging.append(last)
        self.riders.append(rider)
        self._last, self._waiting, self._laid = rider, None, self._laid + 1
        described = {"kind": offer.item.kind, "polymer": offer.item.polymer, "mass_g": offer.item.mass_g}
        placed = {"feed": offer.feed, "serial": offer.serial, "touches": not offer.gap_mm}
        self._truth("laid", {"item": rider.number, **described, **placed})

    @property
    def _end_mm(self) -> float:
        return self._layout.nozzle_mm + 2 * LONGEST_ITEM_MM

    def _carry(self, travel_mm: float, speed_mm_s: float) -> None:
        for rider in list(self.riders):
            centre_mm = rider.centre_mm(travel_mm)
            if rider.passed_camera_s is None and centre_mm >= 0:
                rider.passed_camera_s = self._plant.now_s() - centre_mm / speed_mm_s
            if rider not in self.riders:
                continue
            throw_m_s = THROW_M_S + THROW_PER_BELT_SPEED * speed_mm_s / 1000
            has_passed = centre_mm - rider.half_mm > self._layout.nozzle_mm
            if has_passed and rider.impulse_n_s >= rider.offer.item.mass_g / 1000 * throw_m_s:
                for thrown in (rider, *rider.clinging):
                    self._bin(thrown, "pet", speed_mm_s, was_dragged=thrown is not rider)
            elif centre_mm > self._end_mm:
                self._bin(rider, "reject", speed_mm_s)

    def _bin(self, rider: Rider, name: str, speed_mm_s: float, was_dragged: bool = False) -> None:
        if rider not in self.riders:
            return
        self.riders.remove(rider)
        now_s = self._plant.now_s()
        fate = {
            "bin": name,
            "in_jet_s": rider.in_jet_s,
            "was_dragged": was_dragged,
            "pressure_bar": self.pressure_bar(),
        }
        seen = {"since_camera_s": now_s - (rider.passed_camera_s or now_s), "speed_m_s": speed_mm_s / 1000}
        self._truth("binned", {"item": rider.number, **fate, **seen})
        if not (self.riders or self._waiting or self._queue):
            self.on_empty()
