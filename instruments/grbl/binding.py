"""The driver `grbl` in a bench file."""

from instruments.binding import Driver, Opener, PartOf, Ports, SerialBinding
from instruments.grbl.driver import GrblController


def _open(binding: SerialBinding, ports: Ports, role: str) -> GrblController:
    return GrblController(ports.link(binding.address, binding.baud), ports.clock, role)


DRIVER = Driver(
    {"stage": Opener(SerialBinding, _open), "lamp": PartOf("stage", SerialBinding)},
    "check its cable and 'baud', close any G-code sender, and correct the setting that is named",
)
