"""The melt station's virtual hardware, put together."""

import math
from collections.abc import Iterable, Mapping

from instruments.melt.layout import SENSORS
from instruments.streams import Streams
from twin.devices.lamp import VirtualLamp
from twin.devices.laser import VirtualLaser
from twin.devices.spectrometer import VirtualSpectrometer
from twin.devices.switching import switch_recorder
from twin.materials.coefficients import WAVELENGTH_NM
from twin.melt.cell import RAMAN_GRID_NM, Cell
from twin.melt.detectors import NIRQUEST512, QE65_PRO
from twin.melt.extruder import Extruder, FeederFault
from twin.melt.stock import Stock
from twin.melt.transport import FlowPath
from twin.melt.world import MeltWorld
from twin.plant import Plant, Truth


class MeltRig:
    def __init__(self, plant: Plant, world: MeltWorld, streams: Streams, truth: Truth) -> None:
        self._plant = plant
        self._truth = truth
        self._world = world
        self._stock = Stock(world, streams.under("grade"))
        self.extruder = Extruder(plant, world.extruder, self._stock, streams.under("extruder"), truth)
        self.lamp = VirtualLamp(plant, world.lamp, streams.generator("lamp"))
        self.laser = VirtualLaser(plant, world.laser, streams.under("laser"), switch_recorder("laser", truth))
        self.cell = Cell(
            plant, self.extruder, self._stock, self.lamp, self.laser, world.difficulty, streams.under("cell")
        )
        self.spectrometers: dict[str, VirtualSpectrometer] = {}
        for role, serial_number, detector, sensor, grid_nm, source in (
            ("nir", "TWIN-NQ512", NIRQUEST512, world.nir, WAVELENGTH_NM, self.cell.nir_light),
            ("raman", "TWIN-QE65", QE65_PRO, world.raman, RAMAN_GRID_NM, self.cell.raman_light),
        ):
            self.spectrometers[role] = VirtualSpectrometer(
                plant, serial_number, detector, world.scaled(sensor), grid_nm, source, streams.under(role)
            )

    def declare(self, blend: Iterable[str]) -> None:
        """Record what the two components are."""
        self._truth("blend", {"materials": self._stock.described(blend)})

    def empty(self) -> None:
        self.extruder.path = FlowPath(self._world.extruder)

    def feed(self, shares_pct: Mapping[str, float]) -> None:
        self.extruder.recipe_pct = shares_pct
        self._truth("feed", {"shares_pct": shares_pct, "materials": self._stock.described(shares_pct)})

    def inject(self, fault: str, device: str = "", by_pct: float = 0, rate_pct_h: float = 0) -> None:
        """Faults add up until `mended`. A feeder's is on the first material of the present feed."""
        extruder, now_s = self.extruder, self._plant.now_s()
        match fault:
            case "window_fouling":
                self.cell.fouling_since_s[device] = min(now_s, self.cell.fouling_since_s[device])
            case "bubbles":
                self.cell.has_bubbles = True
            case "heater_failure":
                extruder.heaters.zones[device].heater_has_failed = True
            case "starved_feed":
                extruder.is_starved = True
            case "interlock_open":
                self.laser.set_interlock(True)
            case "blocked_die":
                extruder.blocked_since_s = min(now_s, extruder.blocked_since_s)
            case "sensor_break" if device == "pressure":
                extruder.gauge_is_broken = True
            case "sensor_break":
                extruder.heaters.zones[device].sensor_is_broken = True
            case "blocked_fibre":
                self.spectrometers[device].is_blocked = True
            case "unplugged":
                self.spectrometers[device].is_unplugged = True
            case "feeder":
                extruder.feeder_fault = FeederFault(next(iter(extruder.recipe_pct)), now_s, by_pct, rate_pct_h)
            case _:
                self._mend()
        self._truth("fault", {"fault": fault, "device": device, "by_pct": by_pct, "rate_pct_h": rate_pct_h})

    def _mend(self) -> None:
        extruder = self.extruder
        self.cell.fouling_since_s, self.cell.has_bubbles = dict.fromkeys(SENSORS, math.inf), False
        extruder.is_starved = extruder.gauge_is_broken = False
        extruder.blocked_since_s, extruder.feeder_fault = math.inf, None
        self.laser.set_interlock(False)
        for zone in extruder.heaters.zones.values():
            zone.heater_has_failed = zone.sensor_is_broken = False
        for spectrometer in self.spectrometers.values():
            spectrometer.is_blocked = spectrometer.is_unplugged = False
