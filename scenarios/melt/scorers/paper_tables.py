"""The paper's Table 4 and its repeatability, ours beside the published."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from instruments.readings import Floats
from scenarios.melt.metrics import MODELS
from scenarios.melt.scorers import published
from scenarios.melt.scorers.paper_blends import Blends
from scenarios.metrics import Metric, shown, with_interval
from scenarios.scoring import Table


def _label(key: str) -> str:
    return MODELS[key].removeprefix("the ")


def _row_keys(trials: Mapping[str, Any]) -> list[str]:
    return [key for key in MODELS if key in trials and key != "paper"]


def table_4(
    blends: Blends, trials: Mapping[str, Any], rmsep_pct: Mapping[str, Floats], metrics: Mapping[str, Metric | None]
) -> Table:
    rows = []
    for key in _row_keys(trials):
        theirs = published.TABLE_4[key][1] if key in published.TABLE_4 else ()
        ours = " / ".join(f"{value:.2f}" for value in rmsep_pct[key][0])
        beside = [" / ".join(f"{value:.2f}" for value in theirs), f"{np.mean(theirs):.2f}"] if theirs else ["", ""]
        rows.append([_label(key), ours, with_interval(metrics[f"{key}.error"]), *beside])
    caption = (
        f"RMSEP in wt %. The sets are {'; '.join(blends.set_names)}. "
        "Ours are simulated, and the intervals resample each set's blends."
    )
    columns = ["Model", "Ours, by set", "Mean (95 %)", "Published, by set", "Mean"]
    return Table("The paper's Table 4", caption, ["paper.error"], columns, rows, is_headline=True)


def fit_table(
    blends: Blends, trials: Mapping[str, Any], rmsep_pct: Mapping[str, Floats], metrics: Mapping[str, Metric | None]
) -> Table:
    set_of_scan = blends.set_of_blend[blends.of_scan]
    variances = np.array([blends.truth_pct[set_of_scan == index].var() for index in range(len(blends.set_names))])
    rows = []
    for key in _row_keys(trials):
        size, _, r_squared = published.TABLE_4.get(key, ("", (), ()))
        ours = " / ".join(f"{value:.3f}" for value in 1 - rmsep_pct[key][0] ** 2 / variances.clip(1e-9))
        sizes = f"{trials[key]['size']} ({size})" if size else ""
        repeatability = with_interval(metrics[f"{key}.repeatability_wt_pct"])
        rows.append([_label(key), repeatability, sizes, ours, " / ".join(f"{value:.3f}" for value in r_squared)])
    caption = (
        "Repeatability is the mean standard deviation within a blend, in wt %. The paper draws it without figures, and "
        "finds it least with mid-level fusion, for both the ANN and the ELM. The RMSEC of that ANN is "
        f"{shown(trials['paper']['rmsec_pct'])} wt % here, and {published.RMSEC_PCT} in the paper."
    )
    columns = ["Model", "Repeatability (95 %)", "Size (published)", "R², by set", "Published R²"]
    return Table("Repeatability, size and R²", caption, ["paper.error"], columns, rows)
