"""Finding a driver by its name."""

from functools import cache

from hil.plugins import registered
from instruments.binding import Driver
from instruments.errors import InvalidValue, known_name

ENTRY_POINT_GROUP = "polytwin.drivers"


@cache
def driver_names() -> list[str]:
    return sorted(registered(ENTRY_POINT_GROUP).names)


@cache
def find_driver(name: str) -> Driver:
    entry = registered(ENTRY_POINT_GROUP)[known_name(name, driver_names(), "driver", "driver")]
    try:
        return entry.load()
    except Exception as error:
        raise InvalidValue(f"cannot load {entry.value}: {type(error).__name__}: {error}", "driver") from error
