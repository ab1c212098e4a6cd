"""The paper's Tables 2 and 3, beside ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scenarios.dma.metrics import METHODS, NEIGHBOURS
from scenarios.dma.scorers import published
from scenarios.dma.settings import DmaSettings
from scenarios.metrics import Metric, rate, with_interval
from scenarios.scoring import Figure, Findings, Recorded, Table

Split = Mapping[str, Any]


def score(recorded: Recorded, settings: DmaSettings) -> Findings:
    splits = {data["suffix"]: data for _, _, data in recorded.messages("paper")}
    if len(splits) < 2:
        return Findings()
    metrics: dict[str, Metric | None] = {}
    for suffix, split in splits.items():
        worst = max(NEIGHBOURS, key=lambda key: (split["named"][key] != split["labels"]).sum())
        keys = {"paper": "simca.geometric", "knn": worst, "network": "network"}
        keys |= {key: key for key in split["has_grade"]}
        metrics |= {f"{name}.error{suffix}": _error(split, key) for name, key in keys.items()}
        metrics |= {
            f"{key}.grade_error{suffix}": rate(~right, split["lots"]) for key, right in split["has_grade"].items()
        }

    duplex, by_lot = splits[""], splits["_by_lot"]
    rows = []
    for key in (key for key in METHODS if key in duplex["named"]):
        as_published = "{:.2f} ({:.1f})".format(*published.TABLE_2[key]) if key in published.TABLE_2 else ""
        errors = (with_interval(_error(split, key)) for split in (duplex, by_lot))
        rows.append([METHODS[key], _as_in_table_2(duplex, key), as_published, *errors])
    caption = (
        f"Ours are simulated: {len(duplex['labels'])} in the duplex set, and all {len(by_lot['labels'])} in four "
        "folds that share no lot. Errors include outliers. For the duplex set the search "
        "chose {} hidden units and {} iterations.".format(*duplex["network"])
    )
    columns = ["Method", "% right (outliers)", "Published", "Error, duplex (95 %)", "Error, by lot (95 %)"]
    figures: list[Figure] = [Table("The paper's Table 2", caption, list(metrics), columns, rows, is_headline=True)]
    for key, theirs in published.TABLE_3.items():
        rows = [[group, _confusions(duplex, key, label), theirs[group]] for label, group in enumerate(duplex["groups"])]
        caption = "Per cent of each group in the duplex set that was named rightly, then what the rest were taken for."
        columns = ["Group", "Ours", "Published"]
        figures.append(Table(f"The paper's Table 3: {METHODS[key]}", caption, ["paper.error"], columns, rows))
    return Findings(metrics, figures)


def _error(split: Split, key: str) -> Metric | None:
    return rate(split["named"][key] != split["labels"], split["lots"])


def _as_in_table_2(split: Split, key: str) -> str:
    is_classified, is_right = split["named"][key] >= 0, split["named"][key] == split["labels"]
    return f"{100 * is_right.sum() / max(is_classified.sum(), 1):.2f} ({100 * (~is_classified).mean():.1f})"


def _confusions(split: Split, key: str, label: int) -> str:
    named = split["named"][key][split["labels"] == label]
    outliers_pct, *shares_pct = 100 * np.bincount(named + 1, minlength=len(split["groups"]) + 1) / len(named)
    others = sorted(((pct, other) for other, pct in enumerate(shares_pct) if pct and other != label), reverse=True)
    mistaken = ", ".join(f"{split['groups'][other]} {pct:.1f}" for pct, other in others)
    return "; ".join(
        filter(None, [f"{shares_pct[label]:.1f}", mistaken, f"outliers {outliers_pct:.1f}" * bool(outliers_pct)])
    )
