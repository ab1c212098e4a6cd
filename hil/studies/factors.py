"""What a study varies."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hil.studies.file import Changes, FactorEntry
from instruments.errors import InvalidValue
from instruments.readings import Floats

CHOOSING = ("scenario", "method", "retrain")
"""Keys that a study reads itself. All others go to the scenario."""
AS_ASSUMED = "as assumed"


@dataclass(frozen=True)
class Level:
    value: float | str
    """As the results show it."""
    changes: Changes

    def __str__(self) -> str:
        return self.value if isinstance(self.value, str) else f"{self.value:g}"


@dataclass(frozen=True)
class Factor:
    name: str
    label: str
    levels: Sequence[Level]
    """Of a sampled range, only its ends."""
    entry: FactorEntry | None = None
    """None for the variations of the assumed constants."""

    @property
    def is_numeric(self) -> bool:
        return not any(isinstance(level.value, str) for level in self.levels)

    @property
    def is_log(self) -> bool:
        return bool(self.entry and self.entry.log and self.is_numeric)

    @property
    def keys(self) -> set[str]:
        return {key for level in self.levels for key in level.changes}

    @property
    def picks_the_model(self) -> bool:
        """Each of its levels needs a calibration of its own."""
        return self.entry is None or bool(self.keys & {*CHOOSING})

    def spoken(self, level: Level) -> str:
        """A number gets the factor's name, and the unit that its label has in brackets."""
        unit = re.search(r"\((\S+)\)$", self.label)
        return f"{self.name} {level}{f' {unit[1]}' if unit else ''}" if self.is_numeric else str(level)

    def level_at(self, fraction: float) -> Level:
        """For a sampled design."""
        if self.entry and self.entry.range:
            return _level(self.name, self.entry, _within(self.entry, fraction))
        return self.levels[min(int(fraction * len(self.levels)), len(self.levels) - 1)]


def factor_of(name: str, entry: FactorEntry, steps: int) -> Factor:
    """Raises InvalidValue."""
    if entry.choices:
        levels = [Level(label, folded(changes or {})) for label, changes in entry.choices.items()]
    else:
        values = entry.values or dict.fromkeys(_within(entry, fraction) for fraction in np.linspace(0, 1, steps))
        levels = [_level(name, entry, value) for value in values]
    if len({level.value for level in levels}) < len(levels):
        raise InvalidValue("a value is listed twice; if it has a decimal comma, write a point", "values")
    factor = Factor(name, entry.label or name, levels, entry)
    if factor.is_log and min(float(level.value) for level in levels) <= 0:
        raise InvalidValue("with 'log', every value is above zero", "values")
    return factor


def variations(assumed: Mapping[str, tuple[Any, Any]]) -> Factor:
    """An orthogonal two-level design: in it, any two constants meet in all four pairings of low and high."""
    signs: Floats = np.ones((1, 1))
    while len(signs) <= len(assumed):
        signs = np.kron([[1, 1], [1, -1]], signs)
    levels = [
        Level(
            f"variation {number}",
            {key: ends[int(sign > 0)] for (key, ends), sign in zip(assumed.items(), row[1:], strict=False)},
        )
        for number, row in enumerate(signs, start=1)
    ]
    return Factor("constants", "Assumed constants", [Level(AS_ASSUMED, {}), *levels])


def folded(changes: Changes) -> Changes:
    return {
        key.strip().casefold() if key.strip().casefold() in CHOOSING else key.strip(): value
        for key, value in changes.items()
    }


def _within(entry: FactorEntry, fraction: float) -> float:
    """Rounded, so that a command that repeats the point stays short."""
    low, high = entry.range or (0, 1)
    value = low * (high / low) ** fraction if entry.log else low + (high - low) * fraction
    if entry.whole:
        return round(value)
    decimals = 3 - math.floor(math.log10(min(value, high - low) if entry.log else high - low))
    return float(min(max(round(value, decimals), low), high))


def _level(name: str, entry: FactorEntry, value: Any) -> Level:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    shown = value if is_number else "null" if value is None else str(value)
    return Level(shown, folded(dict.fromkeys(entry.key or [name], value)))
