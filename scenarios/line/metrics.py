"""The names and meanings of a line's metrics."""

from scenarios.line.setup import STATIONS
from scenarios.metrics import MetricKind

PREFIX = "line."

SHIFT = {
    "good_kg": MetricKind("Output that was kept, and is within its tolerance", "shifts"),
    "diverted_kg": MetricKind("Output that was diverted, whatever its quality", "shifts"),
    "off_spec_kg": MetricKind("Output that was kept, but is outside its tolerance", "shifts"),
    "scrap_kg": MetricKind("Output that was diverted or is off its specification", "shifts"),
    "mass_error_kg": MetricKind("The most by which a lot's delivery differs from all that was found of it", "lots"),
    "caught": MetricKind("Share of the changes, bad lots and faults that a station caught", "problems"),
    "good_lots_held": MetricKind("Lots that were what their label said, and were held", "lots"),
    "starved_s": MetricKind("Time in which a feeder had nothing to give", "shifts"),
    "operator_wait_s": MetricKind("The longest that a job waited for the operator", "jobs"),
}

COMPARED = {
    f"scrap_without_{station}_kg": MetricKind(f"Scrap in the same shift without the {station} station", "shifts")
    for station in STATIONS
}


def kinds(is_compared: bool) -> dict[str, MetricKind]:
    return {PREFIX + name: kind for name, kind in (SHIFT | COMPARED if is_compared else SHIFT).items()}
