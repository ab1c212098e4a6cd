"""One fitted value, or the reason why there is none."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from instruments.readings import Floats

if TYPE_CHECKING:
    from scenarios.scoring import Figure

COVERAGE = 2.0
"""Standard uncertainties in half of a 95 % interval."""
WIDEST = 0.2
"""A value counts as determined if its interval is within this fraction of it."""
DIGITS = 4


@dataclass(frozen=True)
class Parameter:
    key: str
    """Under a scenario's `world`, such as `nir.fwhm_nm`."""
    value: Any = None
    """A number or a tuple; None if it is not determined."""
    uncertainty: float | None = None
    """Half of the 95 % interval, in the value's unit. For a response it is a fraction."""
    basis: str = ""
    why_not: str = ""

    @property
    def part(self) -> str:
        return self.key.partition(".")[0]

    @property
    def name(self) -> str:
        return self.key.partition(".")[2]

    @property
    def is_determined(self) -> bool:
        return self.value is not None

    @property
    def shown_value(self) -> str:
        if self.name == "response":
            return f"{len(self.value)} points, peak {max(level for _, level in self.value):.3g}"
        return ", ".join(f"{each:.6g}" for each in np.atleast_1d(self.value))

    @property
    def shown_uncertainty(self) -> str:
        if not self.uncertainty:
            return ""
        return f"{100 * self.uncertainty:.2g} %" if self.name == "response" else f"{rounded(self.uncertainty, 2):g}"


@dataclass
class Fits:
    parameters: list[Parameter] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


def rounded(value: float, digits: int = DIGITS) -> float:
    return float(f"{value:.{digits}g}")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def lasting_factor(residuals: Floats) -> float:
    """On a variance: errors that last over several points count as fewer points."""
    lasting = float(np.clip(residuals[1:] @ residuals[:-1] / (residuals @ residuals), 0, 0.95))
    return (1 + lasting) / (1 - lasting)


def estimated(key: str, value: float, sigma: float, basis: str, why_wide: str, widest: float = WIDEST) -> Parameter:
    """A positive quantity with its standard uncertainty, which decides whether it is determined."""
    if value > 0 and COVERAGE * sigma <= widest * value:
        return Parameter(key, rounded(value), rounded(COVERAGE * sigma, 2), basis)
    is_finite = math.isfinite(value) and math.isfinite(sigma)
    found = f" (the fit gives {value:.3g} +/- {rounded(COVERAGE * sigma, 2):g})" if is_finite else ""
    return Parameter(key, why_not=why_wide + found)
