"""How a bench file names a device, and what a driver is given to open it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import AfterValidator, Field, ValidationInfo

from instruments.clock import Clock
from instruments.errors import InvalidValue
from instruments.files.schema import Positive, Schema, anchored
from instruments.interfaces import Camera, Operator
from instruments.link import Link


def _link_address(typed: str, info: ValidationInfo) -> str:
    """pyserial's other URLs can write files or import modules, so they are refused."""
    if match := re.fullmatch(r"(?i:socket://|tcp://)?([\w.-]+):(\d{1,5})/?", typed := typed.strip()):
        if 0 < int(match[2]) < 2**16:
            return f"socket://{match[1].casefold()}:{match[2]}"
    elif re.fullmatch(r"(?i)COM\d+", typed):
        return typed.upper()
    elif "/" in typed and "://" not in typed:
        return str(anchored(Path(typed), info).absolute())
    raise InvalidValue(f"expected a serial port such as /dev/ttyUSB0, or HOST:PORT, but it is '{typed[:100]}'")


LinkAddress = Annotated[str, AfterValidator(_link_address)]
Baud = Annotated[int, Field(ge=300, le=4_000_000)]


class Binding(Schema):
    """One role's entry in a bench file. Each driver adds its own keys."""

    driver: str
    address: str
    control: bool = False
    limits: dict[str, Positive] = Field(default_factory=dict)
    served: bool = False
    """`hil serve` plays this device, so its readings are simulated."""

    asks_the_operator: ClassVar[bool] = False

    @property
    def units(self) -> tuple[int, ...]:
        """Which of the devices at the address it is, on a line that has several."""
        return ()

    def conflict_with(self, other: Binding) -> str:
        """Why both cannot be at one address, if they cannot."""
        return "they cannot be one device"


class SerialBinding(Binding):
    address: LinkAddress
    baud: Baud = 115200


class Ports(Protocol):
    """A driver reaches its device through this, so that the bench can close it, stop it and emulate it."""

    @property
    def clock(self) -> Clock: ...

    @property
    def operator(self) -> Operator: ...

    def link(self, address: str, baud: int, parity: str = "none", stop_bits: int = 1) -> Link: ...

    def usb_backend(self, address: str) -> Any:
        """For pyusb."""

    def camera(self, address: str, timeout_s: float) -> Camera: ...

    def folder(self, address: str) -> Path: ...

    def shared[Shared](self, address: str, build: Callable[[], Shared]) -> Shared:
        """Built once for all the roles at that address."""

    def recovered(self, what: str) -> None:
        """Record that something went wrong and was put right."""


@dataclass(frozen=True)
class Opener:
    """How a driver fills one kind of role."""

    binding: type[Binding]
    open: Callable[[Any, Ports, str], Any]
    """Takes the binding, the ports and the role's name. It must send nothing."""


@dataclass(frozen=True)
class PartOf:
    """The role is filled by the instrument of this kind at the same address, as a lamp by its stage's controller."""

    kind: str
    binding: type[Binding] = Binding


@dataclass(frozen=True)
class Driver:
    kinds: Mapping[str, Opener | PartOf]
    remedy: str
    """What `hil doctor` advises when the device does not answer."""
