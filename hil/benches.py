"""A bench binds each role to an instrument."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from hil.station import Twin

if TYPE_CHECKING:
    from twin.plant import Plant

Bench = Callable[[Twin, "Plant", ExitStack], Mapping[str, Any]]
"""Returns the instruments by role, and leaves their closing to the stack."""


def _twin(twin: Twin, plant: "Plant", cleanup: ExitStack) -> Mapping[str, Any]:
    return twin.virtual_instruments()


def _wire(twin: Twin, plant: "Plant", cleanup: ExitStack) -> Mapping[str, Any]:
    from twin.wire import WireLink  # needs a POSIX pty

    return twin.wired_instruments(
        lambda transport, emulate: cleanup.enter_context(closing(WireLink(plant, transport, emulate)))
    )


BENCHES: dict[str, tuple[str, Bench]] = {
    "twin": ("virtual instruments", _twin),
    "wire": ("real drivers, talking to the twin's emulators over ptys and TCP", _wire),
}
