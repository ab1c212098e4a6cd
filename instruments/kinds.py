"""For each interface: which calls only read, which act, within what limits, and how it is identified and stopped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from instruments.errors import InstrumentError
from instruments.interfaces import Drive, Heaters, Laser, PressureGauge, Spectrometer
from instruments.readings import ProcessValue


class Limit(NamedTuple):
    method: str
    demanded: Callable[..., Sequence[float]]
    """From that method's arguments, the values that must lie between zero and the limit."""


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    identify: Callable[[Any], str] = lambda instrument: "cannot be read back"
    """Moves nothing. Raises InstrumentError if the device is not fit for a run."""
    stop: Callable[[Any], None] | None = None
    """Returns once the device is confirmed safe."""
    limits: Mapping[str, Limit | None] = field(default_factory=dict)
    """One that is None bounds a scenario's setting only."""
    is_hazard: bool = False
    """It is only observed unless the bench says `control`, and then it needs every limit."""
    is_sensor: bool = False


def _spectrometer(spectrometer: Spectrometer) -> str:
    axis_nm = (info := spectrometer.identify()).wavelength_nm
    return f"{info.serial_number}, {len(axis_nm)} pixels from {axis_nm[0]:.0f} to {axis_nm[-1]:.0f} nm"


def _laser(laser: Laser) -> str:
    status = laser.status()
    # A tripped interlock stays latched after it has closed, and switching on clears it.
    if status.fault and "interlock" not in status.fault:
        raise InstrumentError(f"it reports a {status.fault}; let it settle, and switch its power off and on")
    return ", ".join(filter(None, [f"ON at {status.power_w:g} W" if status.is_on else "off", status.fault]))


def _shown(readings: Sequence[ProcessValue], unit: str) -> str:
    for number, reading in enumerate(readings, start=1):
        if reading.fault:
            zone = f" in zone {number}" * (len(readings) > 1)
            raise InstrumentError(f"{reading.fault}{zone}; check the sensor and its wiring")
    return f"{', '.join(f'{reading.value:g}' for reading in readings)} {unit}"


def _heaters(heaters: Heaters) -> str:
    return _shown(heaters.temperatures_c(), "°C")


def _gauge(gauge: PressureGauge) -> str:
    return _shown([gauge.pressure_bar()], "bar")


def _drive(drive: Drive) -> str:
    if (status := drive.status()).fault_code:
        raise InstrumentError(f"it reports fault {status.fault_code}; find the cause, and reset it on its keypad")
    return f"TURNING at {status.speed_rpm:g} rpm" if status.speed_rpm else "at rest"


SPECTROMETER = Kind("spectrometer", ("identify", "start", "read"), identify=_spectrometer, is_sensor=True)
GAUGE = Kind("gauge", ("pressure_bar",), identify=_gauge, limits={"max_pressure_bar": None}, is_sensor=True)
CAMERA = Kind("camera", ("identify", "newest"), identify=lambda camera: camera.identify(), is_sensor=True)
PART_SENSOR = Kind(
    "part sensor",
    ("is_blocked",),
    identify=lambda sensor: "blocked" if sensor.is_blocked() else "free",
    is_sensor=True,
)
TESTER = Kind(
    "tester",
    ("identify", "read"),
    ("start", "stop"),
    lambda tester: tester.identify(),
    lambda tester: tester.stop(),
    {"max_temperature_c": Limit("start", lambda ramp: [ramp.end_c])},
    is_sensor=True,
)
LAMP = Kind("lamp", writes=("switch",), stop=lambda lamp: lamp.switch(False))
STAGE = Kind(
    "stage",
    ("identify", "position_mm"),
    ("home", "move_to", "wait_until_idle", "stop"),
    lambda stage: stage.identify(),
    lambda stage: stage.stop(),
    {
        "max_travel_mm": Limit("move_to", lambda x_mm, y_mm, speed_mm_s: [x_mm, y_mm]),
        "max_speed_mm_s": Limit("move_to", lambda x_mm, y_mm, speed_mm_s: [speed_mm_s]),
    },
    is_hazard=True,
)
LASER = Kind(
    "laser",
    ("status",),
    ("switch_on", "switch_off"),
    _laser,
    lambda laser: laser.switch_off(),
    {"max_power_w": Limit("switch_on", lambda power_w: [power_w])},
    is_hazard=True,
)
HEATERS = Kind(
    "heaters",
    ("temperatures_c",),
    ("set_temperatures", "switch_off"),
    _heaters,
    lambda heaters: heaters.switch_off(),
    {"max_temperature_c": Limit("set_temperatures", lambda temperatures_c: temperatures_c)},
    is_hazard=True,
)
DRIVE = Kind(
    "drive",
    ("status",),
    ("run", "stop"),
    _drive,
    lambda drive: drive.stop(),
    {"max_speed_rpm": Limit("run", lambda speed_rpm: [speed_rpm])},
    is_hazard=True,
)
EJECTOR = Kind(
    "ejector",
    ("is_energised",),
    ("open", "close", "shut"),
    lambda ejector: "OPEN" if ejector.is_energised() else "shut",
    lambda ejector: ejector.shut(),
    {"max_pulse_s": Limit("open", lambda longest_s: [longest_s])},
    is_hazard=True,
)

KINDS = {
    kind.name: kind
    for kind in (SPECTROMETER, GAUGE, CAMERA, PART_SENSOR, TESTER, LAMP, STAGE, LASER, HEATERS, DRIVE, EJECTOR)
}
