"""The ways in which a run goes wrong through no fault of the code."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

Place = tuple[str | int, ...]
"""The keys and list indices that lead to a value in a file."""

Recovered = Callable[[str], None]
"""Is told what went wrong and was put right."""


def unheard(what: str) -> None:
    """A Recovered for a driver that is used without a bench."""


class InputError(Exception):
    """The user's input is wrong. The message names the file, the place and the cause."""


class InstrumentError(Exception):
    """A device is silent, refuses a command or answers with nonsense."""


class LinkError(InstrumentError):
    """A port cannot be opened, or has gone. It does not know its device's role."""


class SampleError(InstrumentError):
    """One measurement cannot be used, but the instrument can take another."""


class RecorderError(Exception):
    """A run's recording or reports cannot be written, so it must not count."""


class InvalidValue(ValueError):
    """A wrong value whose file is not known here. The reader of the file adds the line."""

    def __init__(self, cause: str, *place: str | int) -> None:
        super().__init__(cause)
        self.place: Place = place


@contextmanager
def blaming(where: str = "") -> Iterator[None]:
    """Makes an InvalidValue bad input, at an option or a place in a file."""
    try:
        yield
    except InvalidValue as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from error


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    nearest = get_close_matches(name[:100].casefold(), by_folded, n=1, cutoff=0)
    return f"; the nearest valid name is '{by_folded[nearest[0]]}'" if nearest else ""


def known_name(name: object, valid: Collection[str], kind: str, *place: str | int) -> str:
    """Return the valid spelling of `name`, whatever its letter case, or raise with the nearest one."""
    typed = str(name).strip()
    if typed in valid:
        return typed
    for candidate in valid:
        if candidate.casefold() == typed.casefold():
            return candidate
    raise InvalidValue(f"unknown {kind} '{typed[:100]}'{nearest_hint(typed, valid)}", *place)


def with_own_names(valid: Collection[str], own: Iterable[str]) -> list[str]:
    """A user's names join the valid ones, unless they only spell one of them differently."""
    by_folded = {name.strip().casefold(): name.strip() for name in own} | {name.casefold(): name for name in valid}
    return list(by_folded.values())
