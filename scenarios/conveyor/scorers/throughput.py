"""Feed by feed, as the belt speeds up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from scenarios.conveyor.metrics import BREAKING_SHARE, CAUSES
from scenarios.conveyor.scorers.fates import Fate, by_feed
from scenarios.conveyor.scorers.sorting import bin_metrics
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.metrics import Metric, exactly, shown, with_interval
from scenarios.scoring import Findings, Plot, Recorded, Series, Table


def score(recorded: Recorded, settings: ConveyorSettings) -> Findings:
    feeds = sorted((fates for _, fates in by_feed(recorded)), key=_speed_m_s)
    if not feeds:
        return Findings()
    sound = list(takewhile(_holds, feeds))
    within = bin_metrics([fate for fates in sound for fate in fates])
    metrics = {
        "throughput.top_speed_m_s": exactly(_speed_m_s(sound[-1]) if sound else 0, len(feeds)),
        "throughput.top_items_per_s": exactly(_items_per_s(sound[-1]) if sound else 0, len(feeds)),
        "throughput.broken_feeds": exactly(sum(not _holds(fates) for fates in feeds), len(feeds)),
        "throughput.purity": within["purity"],
        "throughput.yield": within["yield"],
    }

    speeds, bins = list(map(_speed_m_s, feeds)), list(map(bin_metrics, feeds))
    causes, rows = [Counter(fate.cause for fate in fates) for fates in feeds], []
    for fates, own, missed in zip(feeds, bins, causes, strict=True):
        least_bar = min(fate.binned["pressure_bar"] for fate in fates)
        rates = (f"{value:.1f}" for value in (_speed_m_s(fates), _items_per_s(fates)))
        rows.append([*rates, *_bin_cells(own, missed), f"{least_bar:.1f}"])
    whole, all_causes = bin_metrics([fate for fates in feeds for fate in fates]), sum(causes, Counter[str]())
    rows.append(["all", "", *_bin_cells(whole, all_causes), ""])
    columns = ["m/s", "Items/s", "Purity", "Yield", "PVC ppm", "Clear through", *map(str.title, CAUSES), "Least bar"]
    caption = "Simulated. Vision, lateness and air count the items in the wrong bin. One feed says little about PVC."
    about, speed = list(metrics), "Belt speed (m/s)"
    shares = [
        Series(name.title(), speeds, [metric.value if (metric := own[name]) else np.nan for own in bins])
        for name in ("purity", "yield")
    ]
    misses = [
        Series(cause.title(), speeds, [100 * missed[cause] / missed.total() for missed in causes]) for cause in CAUSES
    ]
    return Findings(
        metrics,
        [
            Table("Sorting against belt speed", caption, about, columns, rows, is_headline=True),
            Plot("The PET bin", "A point for each feed.", about, speed, "Purity or yield (fraction)", shares),
            Plot("Misses by cause", "A point for each feed.", about, speed, "Of all items (%)", misses),
        ],
    )


def _bin_cells(metrics: Mapping[str, Metric | None], missed: Counter[str]) -> list[str]:
    pvc, clear = metrics["pvc_ppm"], metrics["clear_through"]
    return [
        *(with_interval(metrics[name]) for name in ("purity", "yield")),
        shown(pvc.value) if pvc else "",
        f"{round(clear.value * clear.count)} of {clear.count}" if clear else "",
        *(str(missed[cause]) for cause in CAUSES),
    ]


def _holds(fates: Sequence[Fate]) -> bool:
    pet = [fate for fate in fates if fate.is_pet]
    return sum(fate.cause in ("lateness", "air") for fate in pet) <= BREAKING_SHARE * len(pet)


def _speed_m_s(fates: Sequence[Fate]) -> float:
    return round(float(np.median([fate.binned["speed_m_s"] for fate in fates])), 3)


def _items_per_s(fates: Sequence[Fate]) -> float:
    return (len(fates) - 1) / max(fates[-1].at_camera_s - fates[0].at_camera_s, 1e-9)
