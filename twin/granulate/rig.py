"""The granulate station's virtual hardware, put together."""

from instruments.granulate.layout import TRAVEL_MM
from instruments.streams import HARDWARE, Streams
from twin.devices.lamp import VirtualLamp
from twin.devices.spectrometer import VirtualSpectrometer
from twin.devices.stage import VirtualStage
from twin.granulate.detectors import NIR22, VIS29
from twin.granulate.frame import SampleFrame
from twin.granulate.probe import Fibre
from twin.granulate.stock import ComputedStock, MeasuredStock, Stock
from twin.granulate.world import GranulateWorld
from twin.materials.catalogue import EVERY_SHELF, load_catalogue
from twin.materials.library import read_library
from twin.plant import Plant, Truth

LAMP_SURGE = 5.0


class GranulateRig:
    def __init__(self, plant: Plant, world: GranulateWorld, streams: Streams, truth: Truth) -> None:
        self._truth = truth
        stock: Stock
        if world.library:
            stock = MeasuredStock(read_library(world.library))
        else:
            stock = ComputedStock(load_catalogue(world.materials, EVERY_SHELF), world.difficulty, streams.under("lot"))
        self.frame = SampleFrame(plant, world, stock, streams.under("bed"), truth)
        self.lamp = VirtualLamp(plant, world.lamp, streams.generator("lamp"))
        self.stage = VirtualStage(plant, TRAVEL_MM)
        self.spectrometers: dict[str, VirtualSpectrometer] = {}
        # A measured scan already holds the flaws of its own optics.
        ripple_pct = 0 if stock.is_measured else world.difficulty.fibre_ripple_pct
        for role, serial_number, detector, sensor in (
            ("vis", "TWIN-VIS29", VIS29, world.vis),
            ("nir", "TWIN-NIR22", NIR22, world.nir),
        ):
            rng = HARDWARE.generator(f"granulate.{role}.fibre")
            fibre = Fibre(plant, role, sensor.applied_to(detector), ripple_pct, self.lamp, self.stage, self.frame, rng)
            self.spectrometers[role] = VirtualSpectrometer(
                plant, serial_number, detector, world.scaled(sensor), fibre.grid_nm, fibre.light, streams.under(role)
            )

    def inject(self, fault: str) -> None:
        """One fault at a time: each, or `mended`, ends the last."""
        self.lamp.output = {"lamp_out": 0.0, "lamp_surge": LAMP_SURGE}.get(fault, 1.0)
        for role, spectrometer in self.spectrometers.items():
            spectrometer.is_blocked = fault == f"{role}_blocked"
        self._truth("fault", {"fault": fault})
