"""A single-screw extruder with its feeders and its die, as a SimPy process."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from instruments.melt.layout import SLIT_HEIGHT_MM, SLIT_WIDTH_MM
from instruments.readings import ProcessValue
from instruments.streams import Streams
from twin.devices.drive import VirtualDrive
from twin.devices.switching import switch_recorder
from twin.melt.heaters import VirtualHeaters
from twin.melt.stock import Stock
from twin.melt.transport import VOID, FlowPath, Masses, by_material, shares, split_lot
from twin.melt.world import ExtruderWorld
from twin.physics.drift import Drift
from twin.physics.rheology import pipe_pressure_pa, slit_pressure_pa
from twin.plant import Plant, Process, Truth

STEP_S = 1.0
TRUTH_EVERY_STEPS = 3

# All assumed.
SLIT_LENGTH_MM, DIE_LENGTH_MM = 100.0, 30.0
VOID_CONSISTENCY_PA_SN = 10.0
COLD_BELOW_C = 130.0
"""No polymer is molten below this. It judges a barrel that is still empty."""
RUPTURE_BAR = 350.0
SURGE, GAUGE_NOISE_BAR = 0.012, 0.2
BLOCKAGE_DOUBLING_S = 40.0


@dataclass(frozen=True)
class FeederFault:
    """Too much of one material, in points of its share."""

    material: str
    since_s: float
    by_pct: float
    rate_pct_h: float


class Extruder:
    def __init__(self, plant: Plant, world: ExtruderWorld, stock: Stock, streams: Streams, truth: Truth) -> None:
        self.heaters = VirtualHeaters(world, streams.generator("heaters"), switch_recorder("heaters", truth))
        self.screw = VirtualDrive(plant, switch_recorder("screw", truth))
        self.path = FlowPath(world)
        self.recipe_pct: Mapping[str, float] = {}
        self.supply: Callable[[Masses, float], Masses] | None = None
        """Gives what the feeders really draw in a step of some seconds. Without one, they get what they ask for."""
        self.outlet: Callable[[Masses], None] | None = None
        self.feeder_fault: FeederFault | None = None
        self.is_starved = False
        self.gauge_is_broken = False
        self.blocked_since_s = math.inf
        self._plant = plant
        self._world = world
        self._stock = stock
        self._truth = truth
        self._feeder_error = Drift(streams.generator("feeders"), 60, 3600)
        self._surge = Drift(streams.generator("surge"), 10, 1800)
        self._gauge_noise = streams.generator("gauge")
        self._true_pressure_bar = self._output_kg = 0.0
        self._consistencies: tuple[float, dict[str, float]] = math.nan, {}
        self._violations: set[str] = set()
        plant.env.process(self._live())

    @property
    def cell_c(self) -> float:
        return self.heaters.zones["cell"].temperature_c

    @property
    def cell_shares(self) -> dict[str, float]:
        return shares(by_material(self.path.mixed))

    @property
    def void_fraction(self) -> float:
        return self.path.mixed.get(VOID, 0) / sum(self.path.mixed.values())

    def pressure_bar(self) -> ProcessValue:
        if self.gauge_is_broken:
            return ProcessValue(math.nan, "sensor break")
        return ProcessValue(round(self._true_pressure_bar + GAUGE_NOISE_BAR * self._gauge_noise.standard_normal(), 1))

    def consistency_pa_sn(self, masses: Masses) -> float:
        """At the cell's temperature, by the logarithmic rule of mixing."""
        if self._consistencies[0] != self.cell_c:
            self._consistencies = self.cell_c, {VOID: math.log(VOID_CONSISTENCY_PA_SN)}
        (cell_c, logarithms), total = self._consistencies, 0.0
        for name, mass_kg in masses.items():
            if name not in logarithms:
                logarithms[name] = math.log(self._stock[split_lot(name)[0]].rheology.consistency_pa_sn(cell_c))
            total += mass_kg * logarithms[name]
        return math.exp(total / sum(masses.values()))

    def _live(self) -> Process:
        while True:
            for _ in range(TRUTH_EVERY_STEPS):
                yield self._plant.env.timeout(STEP_S)
                self._advance()
            if not (self.recipe_pct or self._output_kg):
                continue  # on a line, it may stand empty for days while the other stations are taught
            self._truth(
                "cell",
                {
                    "shares_pct": {name: 100 * share for name, share in self.cell_shares.items()},
                    "void": self.void_fraction,
                    "output_kg": self._output_kg,
                },
            )

    def _advance(self) -> None:
        now_s = self._plant.now_s()
        for zone in self.heaters.zones.values():
            zone.advance(now_s, STEP_S)
        moved_kg = self._world.throughput_kg_s(self.screw.speed_rpm()) * STEP_S
        self._true_pressure_bar = 0.0
        if moved_kg:
            fed = {name: moved_kg * share for name, share in self._dosed(now_s).items()}
            extruded = self.path.push(self.supply(fed, STEP_S) if self.supply else fed, self.consistency_pa_sn)
            if self.outlet:
                self.outlet(extruded)
            self._output_kg += sum(extruded.values()) - extruded.get(VOID, 0)
            self._true_pressure_bar = self._die_pressure_bar(moved_kg / STEP_S, now_s)
        self._judge("the screw turned in a cold barrel", bool(moved_kg) and self._is_cold())
        self._judge("the pressure reached the rupture disc's", self._true_pressure_bar > RUPTURE_BAR)

    def _dosed(self, now_s: float) -> dict[str, float]:
        if self.is_starved or not self.recipe_pct:
            return {VOID: 1}
        dosed = {name: pct / 100 for name, pct in self.recipe_pct.items()}
        # A half-and-half blend moves by a quarter of one feeder's relative error.
        dosed[next(iter(dosed))] *= 1 + 4 * self._world.feeder_error_pct / 100 * self._feeder_error.at(now_s)
        dosed = shares(dosed)
        if (fault := self.feeder_fault) and 0 < (right := dosed.get(fault.material, 0)) < 1:
            wrong = min(max(right + (fault.by_pct + fault.rate_pct_h * (now_s - fault.since_s) / 3600) / 100, 0), 1)
            dosed = {name: share * (1 - wrong) / (1 - right) for name, share in dosed.items()} | {fault.material: wrong}
        return dosed

    def _die_pressure_bar(self, throughput_kg_s: float, now_s: float) -> float:
        in_cell = self.cell_shares
        m3_kg = sum(share / self._stock[name].rheology.density_g_cm3 for name, share in in_cell.items()) / 1000
        flow_m3_s, consistency = throughput_kg_s * m3_kg, self.consistency_pa_sn(self.path.mixed)
        slit_m = (size_mm / 1000 for size_mm in (SLIT_WIDTH_MM, SLIT_HEIGHT_MM, SLIT_LENGTH_MM))
        die_pa = pipe_pressure_pa(consistency, flow_m3_s, self._world.die_diameter_mm / 2000, DIE_LENGTH_MM / 1000)
        blockage = 2 ** min(max(now_s - self.blocked_since_s, 0) / BLOCKAGE_DOUBLING_S, 6)
        pressure_pa = slit_pressure_pa(consistency, flow_m3_s, *slit_m) + die_pa * blockage
        return pressure_pa / 1e5 * (1 + SURGE * self._surge.at(now_s))

    def _is_cold(self) -> bool:
        names = {*self.recipe_pct, *by_material(self.path.mixed)} - {VOID}
        solid_below_c = max((self._stock[name].rheology.solid_below_c for name in names), default=COLD_BELOW_C)
        return any(zone.temperature_c < solid_below_c for zone in self.heaters.zones.values())

    def _judge(self, violation: str, holds: bool) -> None:
        if holds and violation not in self._violations:
            self._truth("violation", {"what": violation})
        (self._violations.add if holds else self._violations.discard)(violation)
