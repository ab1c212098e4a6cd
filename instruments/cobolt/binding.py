"""The driver `cobolt` in a bench file."""

from instruments.binding import Driver, Opener, Ports, SerialBinding
from instruments.cobolt.driver import CoboltLaser


def _open(binding: SerialBinding, ports: Ports, role: str) -> CoboltLaser:
    return CoboltLaser(ports.link(binding.address, binding.baud), ports.clock, role)


DRIVER = Driver({"laser": Opener(SerialBinding, _open)}, "check its power, its cable and 'baud'")
