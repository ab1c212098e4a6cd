"""The paper's Table 4 and its repeatability, ours beside the published."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from instruments.readings import Floats, Ints
from scenarios.melt.metrics import MODELS, PAPER
from scenarios.melt.scorers import published
from scenarios.melt.scorers.history import History, read_history
from scenarios.melt.settings import MeltSettings
from scenarios.metrics import RESAMPLES, Metric, mean_error, shown, with_interval
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table


@dataclass(frozen=True, eq=False)
class _Blends:
    """The blends that were tested. Those of the same materials make a set."""

    of_scan: Ints
    set_of_blend: Ints
    set_names: Sequence[str]
    is_taught_set: Sequence[bool]
    truth_pct: Floats

    def means(self, values: Floats) -> Floats:
        """Without the scans that a method refused."""
        is_given = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(self.of_scan, np.where(is_given, values, 0)) / np.bincount(self.of_scan, is_given)

    def rmsep_pct(self, share_pct: Floats) -> Floats:
        """One column a set. The first row is as measured, and the others resample each set's blends."""
        squared, rng, columns = self.means((share_pct - self.truth_pct) ** 2), np.random.default_rng(0), []
        for index in range(len(self.set_names)):
            blends = np.flatnonzero(self.set_of_blend == index)
            columns.append(
                np.sqrt(squared[np.vstack([blends, rng.choice(blends, (RESAMPLES, len(blends)))])].mean(axis=1))
            )
        return np.transpose(columns)

    def metric(self, resampled: Floats) -> Metric | None:
        if not np.isfinite(resampled[0]):
            return None
        low, high = np.quantile(resampled[1:], [0.025, 0.975])
        return Metric(float(resampled[0]), float(low), float(high), len(self.set_of_blend), len(self.of_scan))

    def scatter_pct(self, share_pct: Floats) -> Floats:
        return np.sqrt(self.means((share_pct - self.means(share_pct)[self.of_scan]) ** 2))


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    trials = {message.data["model"]: message.data for message in recorded.messages("trial")}
    if not trials:
        return Findings()
    trials["paper"] = trials[published.CHOICE]
    blends = _blends(read_history(recorded), trials["paper"]["scans"])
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
        _table_4(blends, trials, rmsep_pct, metrics),
        _fit_table(blends, trials, rmsep_pct, metrics),
        *(_error_plot(blends, key, trials[key]["share_pct"]) for key in ("paper", "default", "own") if key in trials),
    ]
    return Findings({name: metric for name, metric in metrics.items() if name in PAPER}, figures)


def _blends(history: History, scans: Ints) -> _Blends:
    periods, of_scan = np.unique(history.period[scans], return_inverse=True)
    feeds, running = [], ()
    for step in history.steps:
        feeds.append(running := tuple(step.data.get("shares_pct", running)))
    fed = [feeds[period - 1] for period in periods]
    sets = list(dict.fromkeys(fed))
    is_taught = [set(names) <= set(history.blend) for names in sets]
    set_of_blend = np.array([sets.index(names) for names in fed])
    return _Blends(of_scan, set_of_blend, list(map(" / ".join, sets)), is_taught, history.truth_pct[scans])


def _label(key: str) -> str:
    return MODELS[key].removeprefix("the ")


def _row_keys(trials: Mapping[str, Any]) -> list[str]:
    return [key for key in MODELS if key in trials and key != "paper"]


def _table_4(
    blends: _Blends, trials: Mapping[str, Any], rmsep_pct: Mapping[str, Floats], metrics: Mapping[str, Metric | None]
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


def _fit_table(
    blends: _Blends, trials: Mapping[str, Any], rmsep_pct: Mapping[str, Floats], metrics: Mapping[str, Metric | None]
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


def _error_plot(blends: _Blends, key: str, share_pct: Floats) -> Plot:
    set_of_scan, errors = blends.set_of_blend[blends.of_scan], share_pct - blends.truth_pct
    series = [
        Series(name, blends.truth_pct[set_of_scan == index], errors[set_of_scan == index], "points")
        for index, name in enumerate(blends.set_names[:8])
    ]
    title = f"Errors of {MODELS[key]}"
    return Plot(title, "Each point is a scan.", [f"{key}.error"], "True share (wt %)", "Error (wt %)", series)
