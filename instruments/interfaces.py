"""What a procedure may ask of each kind of device, virtual or real.

The driver of a hazard may also have `cut()`, which sends the stop, waits only a moment and confirms nothing, and
`feed_watchdog()` with `release_watchdog()`: the first is called every second while a run controls it, the second
once it is confirmed safe. Any driver may have `disconnect()`, which is called last.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from instruments.dma.ramp import Ramp
from instruments.readings import DriveStatus, Frame, LaserStatus, ProcessValue, RawSpectrum, SpectrometerInfo, Sweep


class Spectrometer(Protocol):
    def identify(self) -> SpectrometerInfo: ...

    def start(self, integration_s: float, averages: int) -> None:
        """Begin to integrate and return at once, so that another instrument can start too."""

    def read(self) -> RawSpectrum:
        """Wait for the exposure that `start` began."""


class Lamp(Protocol):
    def switch(self, on: bool) -> None:
        """A lamp that shares a controller with a stage switches once the queued moves have ended."""


class Stage(Protocol):
    """Positions run from zero to the travel on each axis."""

    def identify(self) -> str: ...

    def home(self) -> None: ...

    def move_to(self, x_mm: float, y_mm: float, speed_mm_s: float) -> None:
        """Queue a straight move. Blocks only while the controller's queue is full."""

    def wait_until_idle(self) -> None: ...

    def position_mm(self) -> tuple[float, float]: ...

    def stop(self) -> None:
        """Halt now and drop the queued moves."""


class Laser(Protocol):
    def switch_on(self, power_w: float) -> None:
        """Ask for light. Only `status` tells whether it came."""

    def switch_off(self) -> None:
        """Returns once the laser measures no light."""

    def status(self) -> LaserStatus: ...


class Heaters(Protocol):
    def set_temperatures(self, temperatures_c: Sequence[float]) -> None: ...

    def switch_off(self) -> None: ...

    def temperatures_c(self) -> Sequence[ProcessValue]: ...


class PressureGauge(Protocol):
    def pressure_bar(self) -> ProcessValue: ...


class Drive(Protocol):
    def run(self, speed_rpm: float) -> None: ...

    def stop(self) -> None:
        """Returns once the motor stands still."""

    def status(self) -> DriveStatus: ...


class Camera(Protocol):
    def identify(self) -> str: ...

    def newest(self) -> Frame | None:
        """At once: the latest frame, unless it has been returned before. Raises if frames have stopped coming."""


class PartSensor(Protocol):
    def is_blocked(self) -> bool: ...


class Ejector(Protocol):
    def open(self, longest_s: float) -> None:
        """The valve closes by itself soon after `longest_s`, even if the host has died."""

    def close(self) -> None: ...

    def is_energised(self) -> bool: ...

    def shut(self) -> None:
        """Close, and return once that is confirmed."""


class DmaTester(Protocol):
    def identify(self) -> str: ...

    def start(self, ramp: Ramp) -> None:
        """Mould the pellet that the operator has taken, and sweep it."""

    def read(self) -> Sweep | None:
        """Wait for the next piece of the sweep. None once it has ended. Raises SampleError."""

    def stop(self) -> None:
        """Returns once its heater is off."""


@dataclass(frozen=True)
class Note:
    """A message between a procedure and the operator. `text` is for a person, the rest for a program."""

    kind: str
    text: str
    details: Mapping[str, Any]


MENDED = Note("mended", "The fault is mended, and the line may run.", {})


class Operator(Protocol):
    def ask(self, request: Note) -> None:
        """Block until the operator has done it."""

    def announcements(self) -> list[Note]:
        """What the operator has said since the last call."""
