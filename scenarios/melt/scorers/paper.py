"""Scoring the paper's experiment."""

from collections.abc import Callable

import numpy as np

from instruments.readings import Floats
from scenarios.melt.metrics import MODELS, PAPER
from scenarios.melt.scorers import published
from scenarios.melt.scorers.history import read_history
from scenarios.melt.scorers.paper_blends import Blends, tested_blends
from scenarios.melt.scorers.paper_tables import fit_table, table_4
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import mean_error
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    trials = {message.data["model"]: message.data for message in recorded.messages("trial")}
    if not trials:
        return Findings()
    trials["paper"] = trials[published.CHOICE]
    blends = tested_blends(read_history(recorded), trials["paper"]["scans"])
    rmsep_pct = {key: blends.rmsep_pct(trial["share_pct"]) for key, trial in trials.items()}
    errors = {key: by_set.mean(axis=1) for key, by_set in rmsep_pct.items()}
    resampled = {f"{key}.error": error for key, error in errors.items()}
    resampled["error_ratio"] = errors["default"] / errors["paper"]

    def mean_of(is_wanted: Callable[[str], bool]) -> Floats:
        return np.mean([rmsep_pct[key] for key in published.TABLE_4 if key in trials and is_wanted(key)], axis=0)

    is_taught = np.array(blends.is_taught_set)
    if is_taught.any() and not is_taught.all():
        non_linear = mean_of(lambda key: not key.endswith("pls"))
        unseen, taught = (non_linear[:, sets].mean(axis=1) for sets in (~is_taught, is_taught))
        resampled["paper.unseen_grade_ratio"] = unseen / taught
    if published.TABLE_4.keys() <= trials.keys():
        fused, single = (
            errors[f"paper.{a}.ann"] + errors[f"paper.{b}.ann"] for a, b in (("low", "mid"), ("nir", "raman"))
        )
        rest = np.max([errors[key] for key in published.TABLE_4 if key != "paper.raman.pls"], axis=0)
        resampled |= {"paper.fusion_ratio": fused / single, "paper.raman_pls_ratio": errors["paper.raman.pls"] / rest}

    scatter = {key: blends.scatter_pct(trial["share_pct"]) for key, trial in trials.items()}
    metrics = {name: blends.metric(values) for name, values in resampled.items()}
    metrics |= {f"{key}.repeatability_wt_pct": mean_error(each[np.isfinite(each)]) for key, each in scatter.items()}
    figures: list[Figure] = [
        table_4(blends, trials, rmsep_pct, metrics),
        fit_table(blends, trials, rmsep_pct, metrics),
        *(_error_plot(blends, key, trials[key]["share_pct"]) for key in ("paper", "default", "own") if key in trials),
    ]
    return Findings({name: metric for name, metric in metrics.items() if name in PAPER}, figures)


def _error_plot(blends: Blends, key: str, share_pct: Floats) -> Plot:
    set_of_scan, errors = blends.set_of_blend[blends.of_scan], share_pct - blends.truth_pct
    series = [
        Series(name, blends.truth_pct[set_of_scan == index], errors[set_of_scan == index], "points")
        for index, name in enumerate(blends.set_names[:8])
    ]
    title = f"Errors of {MODELS[key]}"
    return Plot(title, "Each point is a scan.", [f"{key}.error"], "True share (wt %)", "Error (wt %)", series)
