"""What a scenario may say about the granulate station's world."""

from types import MappingProxyType

from instruments.files.schema import Percent, Positive, Schema, Spread
from twin.devices.lamp import LampWorld
from twin.devices.spectrometer import SpectrometerWorld
from twin.granulate.detectors import NIR22, VIS29
from twin.world import SpectralWorld


class Difficulty(Schema):
    """Calibrated so that the paper's method scores about what the paper reports."""

    shadow: Spread = 0.45
    """Standard deviation of the logarithm of each pellet's illumination."""
    glint: Spread = 1.6
    """The same for the mirror reflection of a glossy pellet."""
    height_mm: Spread = 1.0
    """Standard deviation of the bed's surface."""
    pellet_variation: Spread = 1.2
    """On the spread of size, pigment and haze within a lot."""
    fibre_ripple_pct: Spread = 0.8
    """Standard deviation of a fibre's transmission, across the spectrum, as the moving stage bends it."""
    lot_variation: Spread = 1
    """On the spread between lots."""


class HopperWorld(Schema):
    """How the old granulate leaves after a change: most of it soon, and what hung up slowly. All assumed."""

    flush_s: Positive = 15
    hang_up_pct: tuple[Percent, Percent] = (5, 12)
    """Each change draws its own from this range, and likewise the time constant."""
    hang_up_s: tuple[Positive, Positive] = (60, 130)


class GranulateWorld(SpectralWorld):
    STATION = "granulate"
    DETECTORS = MappingProxyType({"vis": VIS29, "nir": NIR22})

    difficulty: Difficulty = Difficulty()
    hopper: HopperWorld = HopperWorld()
    lamp: LampWorld = LampWorld()
    vis: SpectrometerWorld = SpectrometerWorld()
    nir: SpectrometerWorld = SpectrometerWorld()
