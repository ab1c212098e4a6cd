"""The stations and drivers that are installed."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points


def registered(group: str) -> EntryPoints:
    return _installed().select(group=group)


@cache
def _installed() -> EntryPoints:
    """A search reads a file of every installed package, so it is made once."""
    return entry_points()
