"""The stations and drivers that are installed."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points


@cache
def registered(group: str) -> EntryPoints:
    """Each search reads a file of every installed package, so it is made once."""
    return entry_points(group=group)
