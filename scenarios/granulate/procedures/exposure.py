"""Choosing integration times."""

from collections.abc import Mapping

from scenarios.granulate.settings import GranulateSettings

SAFETY_FACTOR = 0.95  # from the paper


def optimal_integration_s(typical_s: float, peak_reflectance: float, limit_s: float) -> float:
    """The paper's optimiser: expose a sample until its brightest point is as bright as the white reference."""
    return min(SAFETY_FACTOR * typical_s / peak_reflectance, limit_s) if peak_reflectance > 0 else limit_s


def scan_duration_s(optimal_s: Mapping[str, float], settings: GranulateSettings) -> float:
    """One duration for both sensors, so that they see the same pellets."""
    return settings.averages * max(optimal_s.values()) if settings.averages else settings.scan_s
