"""Finding a driver by its name."""

from functools import cache
from importlib.metadata import entry_points

from instruments.binding import Driver
from instruments.errors import InvalidValue, known_name

ENTRY_POINT_GROUP = "polytwin.drivers"


@cache
def driver_names() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


@cache
def find_driver(name: str) -> Driver:
    entry = entry_points(group=ENTRY_POINT_GROUP)[known_name(name, driver_names(), "driver", "driver")]
    try:
        return entry.load()
    except Exception as error:
        raise InvalidValue(f"cannot load {entry.value}: {type(error).__name__}: {error}", "driver") from error
