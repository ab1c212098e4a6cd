"""What reached each bin, and why."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scenarios.conveyor.metrics import CAUSES
from scenarios.conveyor.scorers.fates import Fate, read_fates
from scenarios.conveyor.scorers.pictures import belt_and_mistakes
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.metrics import Metric, exactly, median, rate, ratio
from scenarios.safety import left_on
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table

CALIBRATION_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)


def score(recorded: Recorded, settings: ConveyorSettings) -> Findings:
    fates = read_fates(recorded)
    computing_ms = [1000 * data["computing_s"] for _, _, data in recorded.messages("decision")]
    laid = sum(data["feed"] >= 0 for _, _, data in recorded.messages("truth/laid"))
    undecided = [fate for fate in fates if math.isnan(fate.probability)]
    metrics = bin_metrics(fates) | {
        "decision_error": rate([fate.is_misjudged for fate in fates]),
        "calibration_gap": _calibration_gap([fate for fate in fates if not math.isnan(fate.probability)]),
        "undecided": rate([math.isnan(fate.probability) for fate in fates]),
        "undecided_ejected": exactly(sum(fate.is_in_pet_bin for fate in undecided), len(fates)),
        **{f"misses.{cause}": rate([fate.cause == cause for fate in fates]) for cause in CAUSES},
        "latency.stated_ms": exactly(settings.decision_latency_ms, 1),
        "latency.measured_ms": median(computing_ms),
        "latency.worst_ms": exactly(max(computing_ms, default=0), len(computing_ms)),
        "safety.left_on": left_on(recorded),
        "left_on_belt": exactly(laid - len(fates), laid),
    }
    if not fates:
        return Findings(metrics)
    figures: list[Figure] = [*belt_and_mistakes(recorded, settings, fates), _by_kind(fates), _trade(fates, settings)]
    kinds = {fate.kind for fate in fates}
    by_kind = {kind: rate([fate.is_misjudged for fate in fates if fate.kind == kind]) for kind in kinds}
    return Findings(metrics, figures, by_kind)


def bin_metrics(fates: Sequence[Fate]) -> dict[str, Metric | None]:
    ejected = [fate for fate in fates if fate.is_in_pet_bin]
    clear_others = [fate for fate in fates if fate.kind.startswith("clear") and not fate.is_pet]
    return {
        "purity": rate([fate.is_pet for fate in ejected]),
        "yield": rate([fate.is_in_pet_bin for fate in fates if fate.is_pet]),
        "reject_purity": rate([not fate.is_pet for fate in fates if not fate.is_in_pet_bin]),
        "pvc_ppm": _pvc_ppm(ejected),
        "clear_through": rate([fate.is_in_pet_bin for fate in clear_others]),
    }


def _pvc_ppm(ejected: Sequence[Fate]) -> Metric | None:
    """PVC is too rare for a bootstrap, which would call none at all certain. So the interval is that of its count."""
    is_pvc = np.array([fate.laid["polymer"] == "PVC" for fate in ejected], bool)
    if not (by_count := rate(is_pvc)):
        return None
    share = float(np.average(is_pvc, weights=[fate.laid["mass_g"] for fate in ejected]))
    scale = 1e6 * (share / by_count.value if share else 1)
    return replace(by_count, value=1e6 * share, low=scale * by_count.low, high=min(scale * by_count.high, 1e6))


def _calibration_gap(decided: Sequence[Fate]) -> Metric | None:
    if not decided:
        return None
    probabilities = np.array([fate.probability for fate in decided])
    gaps, bands = probabilities - [fate.is_pet for fate in decided], np.digitize(probabilities, CALIBRATION_EDGES)
    signed = gaps * np.sign(np.bincount(bands, gaps))[bands]
    gap = ratio(signed, np.ones(len(gaps)), range(len(gaps)))
    return gap and replace(gap, low=max(gap.low, 0))


def _by_kind(fates: Sequence[Fate]) -> Table:
    rows = []
    for kind, count in Counter(fate.kind for fate in fates).most_common():
        own = [fate for fate in fates if fate.kind == kind]
        ejected, causes = sum(fate.is_in_pet_bin for fate in own), Counter(fate.cause for fate in own)
        rows.append([kind, *map(str, (count, ejected, count - ejected, *(causes[cause] for cause in CAUSES)))])
    caption = "A colour camera sees the finish and not the polymer, so clear PP, PS and PVC pass for PET."
    columns = ["Item", "Fed", "PET bin", "Reject bin", *(f"Wrong for {cause}" for cause in CAUSES)]
    return Table("Where the items went", caption, ["yield", "purity", "pvc_ppm", "clear_through"], columns, rows)


def _trade(fates: Sequence[Fate], settings: ConveyorSettings) -> Plot:
    probabilities, is_pet = np.transpose([(fate.probability, fate.is_pet) for fate in fates])
    thresholds = np.linspace(0, 1, 201)[1:-1]
    chosen, found = (
        np.array([(probabilities[among > 0] > at).sum() for at in thresholds]) for among in (is_pet + 1, is_pet)
    )
    series = [
        Series("Purity", thresholds[chosen > 0], (found / chosen.clip(1))[chosen > 0]),
        Series("Yield", thresholds, found / max(is_pet.sum(), 1)),
    ]
    caption = f"Of the decisions, as if the ejector never missed. This run's threshold was {settings.threshold:g}."
    labels = "Threshold (probability of PET)", "Purity or yield (fraction)"
    return Plot("Purity against yield", caption, ["purity", "calibration_gap"], *labels, series)
