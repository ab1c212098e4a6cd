"""The paper's Tables 2 to 5 and its ROC curves, beside ours."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

from instruments.readings import Bools, Floats
from scenarios.conveyor.metrics import METHODS
from scenarios.conveyor.scorers import published
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.metrics import RESAMPLES, Metric, rate, shown, with_interval
from scenarios.scoring import Findings, Plot, Recorded, Series, Table

MEASURES = ("precision", "recall", "accuracy", "auc")


def score(recorded: Recorded, settings: ConveyorSettings) -> Findings:
    if not (message := next(recorded.messages("paper"), None)):
        return Findings()
    is_pet, is_taught, answers = (message.data[key] for key in ("is_pet", "is_taught", "probabilities"))
    metrics, rows, curves = dict[str, Metric | None](), [], list[Series]()
    for key in (key for key in METHODS if key in answers):
        own, label = _measures(answers[key], is_pet, ~is_taught), METHODS[key].removeprefix("the ")
        metrics |= {f"{key}.{name}": metric for name, metric in own.items()}
        rows.append([label, *(with_interval(own[name]) for name in MEASURES)])
        rows += [["the same, published", *map(shown, published.BY_METHOD[key])]] if key in published.BY_METHOD else []
        for fold, (probabilities, taught) in enumerate(zip(answers[key], is_taught, strict=True)):
            false_share, true_share, _ = roc_curve(is_pet[~taught], probabilities[~taught])
            curves.append(Series("" if fold else label, false_share, true_share, colour=len(curves) // len(is_taught)))
    curves.append(Series("published point", [published.FALSE_SHARE], [published.TRUE_SHARE], "points", colour=6))

    by_fold = []
    for fold, theirs in enumerate(published.BY_FOLD):
        ours = _measures(answers["paper"][[fold]], is_pet, np.ones((1, len(is_pet)), bool))
        values = [shown(metric.value) if (metric := ours[name]) else "none" for name in MEASURES]
        by_fold.append([str(fold + 1), *(f"{own} ({shown(other)})" for own, other in zip(values, theirs, strict=True))])

    about, columns = ["paper.error", "default.error"], ["Precision", "Recall", "Accuracy", "AUC"]
    caption = (
        f"Ours are simulated: {len(is_pet)} items, {is_pet.sum()} of them PET. Each fold is trained on one quarter and "
        "scored on the other three. The white strips' equations are reconstructed from the paper's prose."
    )
    fold_caption = "Scored on all items, the taught quarter too, as the paper's seem to be. Published in brackets."
    figures = [
        Table("The paper's Tables 4 and 5", caption, about, ["Method", *columns], rows, is_headline=True),
        Plot(
            "ROC", "A curve for each fold.", about, "Non-PET taken for PET (fraction)", "PET found (fraction)", curves
        ),
        Table("White strips, fold by fold", fold_caption, about, ["Fold", *columns], by_fold),
    ]
    return Findings(metrics, figures)


def _measures(probabilities: Floats, is_pet: Bools, is_scored: Bools) -> dict[str, Metric | None]:
    """A row a fold. The intervals count items, though each is scored in several folds."""
    items = np.nonzero(is_scored)[1]
    says_pet, truth = probabilities[is_scored] > 0.5, is_pet[items]
    return {
        "error": rate(says_pet != truth, items),
        "accuracy": rate(says_pet == truth, items),
        "precision": rate(truth[says_pet], items[says_pet]),
        "recall": rate(says_pet[truth], items[truth]),
        "auc": _auc(probabilities, is_pet, is_scored),
    }


def _auc(probabilities: Floats, is_pet: Bools, is_scored: Bools) -> Metric:
    """The mean over the folds, with a bootstrap of the items."""
    count = len(is_pet)
    draws = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(RESAMPLES // 4, count))])
    areas = []
    for answers, scored in zip(probabilities, is_scored, strict=True):
        ranks = rankdata(np.where(scored, answers, np.inf)[draws], axis=1)
        pet, others = (is_pet & scored)[draws], (~is_pet & scored)[draws].sum(axis=1)
        areas.append(((ranks * pet).sum(axis=1) / pet.sum(axis=1) - (pet.sum(axis=1) + 1) / 2) / others)
    mean = np.mean(areas, axis=0)
    low, high = np.quantile(mean[1:], (0.025, 0.975)).tolist()
    return Metric(float(mean[0]), low, high, count, int(is_scored.sum()))
