"""Scoring the paper's experiments."""

from collections.abc import Sequence

import numpy as np

from scenarios.granulate.scorers.paper_tables import tables
from scenarios.granulate.scorers.paper_trial import Trial
from scenarios.granulate.settings import GranulateSettings
from scenarios.metrics import Metric, ratio
from scenarios.scoring import Figure, Findings, Matrix, Plot, Recorded, Series

_SHARE_BINS_PCT = np.array([0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50])


def score(recorded: Recorded, settings: GranulateSettings) -> Findings:
    trials = [Trial(message.data) for message in recorded.messages("experiment")]
    by_key = {(trial.method, trial.setting): trial for trial in trials}
    if ("default", "") not in by_key:
        return Findings()
    metrics: dict[str, Metric | None] = {}
    for trial in trials:
        metrics[f"{trial.method}.{trial.setting}error"] = trial.error
        metrics[f"{trial.method}.{trial.setting}share_error_pct"] = trial.share_error
    figures: list[Figure] = list(tables(trials, list(settings.ranges_nm)))
    figures += [_learning_curves(trials), _confusion(by_key["paper", ""], "paper.error")]
    for setting, words in (
        ("", "the paper's split"),
        ("by_scan.", "split by scan"),
        ("physical.", "physical mixtures"),
    ):
        if (ours := by_key.get(("default", setting))) and (theirs := by_key.get(("paper", setting))):
            metrics[f"{setting}error_ratio"] = ratio(ours.is_wrong, theirs.is_wrong, ours.pair)
            figures.append(_error_by_share([trial for trial in trials if trial.setting == setting], words))
    figures += [_confusion(by_key["default", ""], "error_ratio"), _share_errors([t for t in trials if not t.setting])]
    metrics["paper.validator.recall"] = by_key["paper", ""].recall
    metrics["paper.validator.precision"] = by_key["paper", ""].precision
    return Findings(metrics, figures)


def _learning_curves(trials: Sequence[Trial]) -> Plot:
    series = [
        Series(
            trial.setting.replace(".", " ").replace("_", " ").strip() or "all sensors",
            np.arange(1, len(curve) + 1) / len(curve) * 100,
            np.maximum(1 - curve[:, 1], 1e-3),
        )
        for trial in trials
        if trial.setting != "physical." and (curve := trial.data.get("learning_curve")) is not None
    ]
    epochs = len(trials[0].data["learning_curve"])
    caption = (
        f"After each epoch, on fresh mixtures of the training scans. The headline network trains for {epochs} epochs."
    )
    return Plot(
        "The network's learning curves",
        caption,
        ["paper.error"],
        "Training done (%)",
        "Wrong pairs (fraction)",
        series,
        True,
    )


def _error_by_share(trials: Sequence[Trial], words: str) -> Plot:
    series = []
    for trial in trials:
        counts, wrong = (
            np.histogram(shares, _SHARE_BINS_PCT)[0] for shares in (trial.least_pct, trial.least_pct[trial.is_wrong])
        )
        centres_pct = (_SHARE_BINS_PCT[1:] + _SHARE_BINS_PCT[:-1]) / 2
        series.append(Series(trial.method, centres_pct[counts > 0], wrong[counts > 0] / counts[counts > 0]))
    setting = trials[0].setting
    illustrates = [f"{setting}error_ratio", *(f"{trial.method}.{setting}error" for trial in trials if setting)]
    caption = f"{len(trials[0].pair)} spectra, the same for each method, with each made to name its best pair."
    return Plot(
        f"Wrong pairs by share: {words}", caption, illustrates, "Lesser share (%)", "Wrong pairs (fraction)", series
    )


def _confusion(trial: Trial, metric: str) -> Matrix:
    """Only wrong pairs that have one material right: which was missed, and which was named in its place."""
    names, truth, named = trial.data["names"], trial.data["truth"], trial.data["named"]
    missed, invented = (
        ~(these[:, :, None] == those[:, None]).any(axis=2) for these, those in ((truth, named), (named, truth))
    )
    swapped = (missed.sum(axis=1) == 1)[:, None]
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (truth[missed & swapped], named[invented & swapped]), 1)
    caption = "On the paper's split, the wrong pairs in which one of the two materials was right."
    return Matrix(
        f"Confusion: {trial.method}",
        caption,
        [metric],
        "Missed",
        "Named instead",
        "Spectra (count)",
        names,
        names,
        counts,
    )


def _share_errors(trials: Sequence[Trial]) -> Plot:
    series = [
        Series(trial.method, trial.share_pct, trial.share_errors_pct, "points") for trial in trials if trial.share_error
    ]
    illustrates = ["default.share_error_pct", "paper.share_error_pct"]
    return Plot(
        "Share errors",
        "Given the true pair, on the paper's split.",
        illustrates,
        "True share (%)",
        "Error (points)",
        series,
    )
