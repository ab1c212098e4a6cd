"""The paper's Tables 2 to 4 and Figure 7, with our figures beside the published ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from instruments.readings import Floats
from scenarios.granulate.scorers import published
from scenarios.granulate.scorers.paper_trial import Trial
from scenarios.metrics import rate, shown, with_interval
from scenarios.scoring import Table

_SPLITS = {
    "": "summed absorbance, the paper's split",
    "by_scan.": "summed absorbance, split by scan",
    "physical.": "physical, fresh lots",
}
_INTERVALS = "Brackets hold 95 % intervals over pairs."


def tables(trials: Sequence[Trial], sensors: Sequence[str]) -> list[Table]:
    everything = "-".join(sensors).upper()
    ranges = {"vis.": "VIS", "nir.": "NIR", "": everything}

    def rows_for(prefix: str) -> dict[str, tuple[str, list[Trial]]]:
        """By the key of the published figures: the name of the range, and our trials."""
        return {
            prefix + (setting or ("" if len(sensors) > 1 else f"{sensors[0]}.")): (label, ours)
            for setting, label in ranges.items()
            if (ours := [trial for trial in trials if trial.setting == prefix + setting])
        }

    on_metal, in_pairs = rows_for("metal."), rows_for("")
    result = [_headline(trials, everything, published.CLASSIFICATION[list(in_pairs)[-1]][0])]
    if on_metal:
        result.append(_classification("Table 2: granulate on metal", on_metal, "paper.metal.error", "granulate's"))
    result.append(_classification("Table 3: pairs of granulates", in_pairs, "paper.error", "lesser"))
    return [*result, _regression(on_metal | in_pairs), _validator(in_pairs)]


def _headline(trials: Sequence[Trial], sensors: str, published_accuracy: float) -> Table:
    methods = list(dict.fromkeys(trial.method for trial in trials))
    rows = []
    for setting, label in _SPLITS.items():
        if ours := [trial for trial in trials if trial.setting == setting]:
            count = f"{len(ours[0].pair)} of {len(np.unique(ours[0].pair))} pairs"
            theirs = "" if setting else f"{1 - published_accuracy:.3f}"
            rows.append([label, count, theirs, *(with_interval(trial.error) for trial in ours)])
    caption = (
        "The paper mixes spectra linearly and tests on the scans that it trained on, so the other rows are the fairer "
        f"ones. In a physical mixture a minor material may have no pellet under the spot at all. {_INTERVALS}"
    )
    columns = ["Mixtures", "Spectra", "published", *methods]
    return Table(f"Wrong pairs, {sensors}", caption, ["paper.error", "default.error"], columns, rows, is_headline=True)


def _classification(title: str, groups: Mapping[str, tuple[str, list[Trial]]], metric: str, whose: str) -> Table:
    rows = []
    for key, (label, ours) in groups.items():
        rows.append([label, "published", *map(str, published.CLASSIFICATION[key])])
        for trial in ours:
            above = (rate(~trial.is_wrong[trial.least_pct > pct]) for pct in published.THRESHOLDS_PCT)
            when_wrong = f"{trial.least_pct[trial.is_wrong].mean():.2f}" if trial.is_wrong.any() else ""
            accuracy = with_interval(rate(~trial.is_wrong, trial.pair))
            rows.append(
                ["", trial.method, accuracy, when_wrong, *(f"{each.value:.4f}" if each else "" for each in above)]
            )
    columns = [
        "Range",
        "Method",
        "Accuracy",
        "Share when wrong (%)",
        *(f"Above {pct} %" for pct in published.THRESHOLDS_PCT),
    ]
    caption = f"The paper's split, {len(trial.pair)} spectra a row. A share here is the {whose} share. {_INTERVALS}"
    return Table(title, caption, [metric], columns, rows, is_headline=True)


def _regression(groups: Mapping[str, tuple[str, list[Trial]]]) -> Table:
    rows = []
    for key, (label, ours) in groups.items():
        rows.append(
            [f"{label}{' on metal' * ours[0].is_on_metal}", "published", *map(shown, published.REGRESSION[key])]
        )
        for trial in (trial for trial in ours if trial.share_error):
            tested = _fit(trial.share_errors_pct, trial.share_pct)[1:]
            validated = [""] * 3
            if "cross_validated" in trial.data:
                shares_pct = 100 * trial.data["training_shares"]
                validated = _fit(100 * trial.data["cross_validated"] - shares_pct, shares_pct)
            rows.append(["", trial.method, with_interval(trial.share_error), *tested, *validated])
    columns = ["Range", "Method", "MAE", "MSE", "R2", "MAE, 10-fold", "MSE, 10-fold", "R2, 10-fold"]
    illustrates = ["default.share_error_pct", "paper.share_error_pct"]
    return Table(
        "Table 4: shares, given the true pair", f"In points. {_INTERVALS}", illustrates, columns, rows, is_headline=True
    )


def _fit(errors_pct: Floats, shares_pct: Floats) -> list[str]:
    squared = float((errors_pct**2).mean())
    return [shown(float(np.abs(errors_pct).mean())), shown(squared), f"{1 - squared / shares_pct.var():.4f}"]


def _validator(groups: Mapping[str, tuple[str, list[Trial]]]) -> Table:
    rows = []
    for key, (label, (ours, *_)) in groups.items():
        if key in published.VALIDATOR:
            caught, missed, doubted, _ = counts = published.VALIDATOR[key]
            recall, precision = (rate([1] * caught + [0] * others) for others in (missed, doubted))
            rows.append([label, "published", *map(str, counts), with_interval(recall), with_interval(precision)])
        cells = [
            ((ours.is_wrong == wrong) & (ours.is_rejected == rejected)).sum() for wrong in (1, 0) for rejected in (1, 0)
        ]
        rows.append([label, ours.method, *map(str, cells), with_interval(ours.recall), with_interval(ours.precision)])
    columns = [
        "Range",
        "Method",
        "Wrong, rejected",
        "Wrong, accepted",
        "Right, rejected",
        "Right, accepted",
        "Recall",
        "Precision",
    ]
    caption = (
        "Does the least-squares validator find the network's wrong pairs? The published counts are worked out from "
        "the rates that the paper gives for 100 spectra."
    )
    illustrates = ["paper.validator.recall", "paper.validator.precision"]
    return Table("Figure 7: the validator", caption, illustrates, columns, rows, is_headline=True)
