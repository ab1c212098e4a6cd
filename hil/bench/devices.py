"""A role's instrument, and the guard that every call to it passes."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from instruments.binding import Binding
from instruments.errors import InputError, InstrumentError, LinkError
from instruments.kinds import Kind


@dataclass(eq=False)
class Device:
    role: str
    kind: Kind
    open: Callable[[], Any]
    """Returns the same instrument each time. It may fail, and be tried again."""
    turn: Callable[[], AbstractContextManager[Any]]
    """Held for each call, and shared by the devices on one line."""
    is_controlled: bool
    binding: Binding | None = None
    is_manual: bool = False
    mirror: Device | None = None
    """Its counterpart in the twin, which follows it so that virtual sensors see what it does."""
    lock: Any = field(default=None, repr=False)
    """What `turn` holds, in real time."""

    def require_allowed(self, method: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        if not self.is_controlled:
            raise InputError(f"{self.role}: '{method}' was not sent, because this device is only observed")
        for name, most in self.binding.limits.items() if self.binding else ():
            if (limit := self.kind.limits[name]) and limit.method == method:
                for value in limit.demanded(*arguments, **keywords):
                    if not 0 <= value <= most:
                        cause = f"{value:g} is outside the bench's {name} of {most:g}"
                        raise InputError(f"{self.role}: '{method}' was not sent, because {cause}")


class Guarded:
    """Offers its kind's methods and no others."""

    def __init__(self, device: Device, check: Callable[[], None]) -> None:
        self._device = device
        self._check = check

    def __getattr__(self, name: str) -> Callable[..., Any]:
        device, check = self._device, self._check
        if not ((is_write := name in device.kind.writes) or name in device.kind.reads):
            raise AttributeError(f"a {device.kind.name} has no '{name}'")
        method, turn = getattr(device.open(), name), device.turn
        follow = getattr(Guarded(device.mirror, check), name) if is_write and device.mirror else None

        def call(*arguments: Any, **keywords: Any) -> Any:
            if is_write:
                device.require_allowed(name, arguments, keywords)
            try:
                with turn():
                    check()
                    result = method(*arguments, **keywords)
            except LinkError as error:
                raise InstrumentError(f"{device.role}: {error}") from error
            if follow:
                follow(*arguments, **keywords)
            return result

        setattr(self, name, call)
        return call
