"""A polynomial's value, for the paths that every reading takes."""

from collections.abc import Sequence

from instruments.readings import Floats


def horner(x: Floats, coefficients: Sequence[float] | Floats) -> Floats:
    """As NumPy's `polyval`, which takes twice as long for a spectrum. The constant comes first."""
    total = x * 0.0 + coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total *= x
        total += coefficient
    return total
