"""Carrying a model to a second instrument, from a few standards that both have measured."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from algorithms.cache import digest
from algorithms.own.search import folds
from algorithms.own.transfer import FOLDS, LEAST_STANDARDS, for_both
from hil.caching import require_cache
from hil.new_files import require_new, write_new
from hil.own_data.axes import spans
from hil.own_data.model import OwnModel, searched
from hil.own_data.predicting import read_like
from hil.own_data.replicates import strata_of
from instruments.errors import InputError
from instruments.readings import Floats
from scenarios.model_file import read_model
from scenarios.procedure import Progress

MAX_STANDARDS = 200


@dataclass(frozen=True)
class Transferred:
    path: Path
    standards: int
    form: str
    before: float
    """How far the answers on the second instrument were from those on the first: an RMS, or the share of classes."""
    after: float
    """The same with the new model. It has seen these standards, so other samples will differ by more."""


def transfer(
    model: str | Path,
    *,
    first: str | Path,
    second: str | Path,
    out: str | Path,
    pair: str | None = None,
    seed: int = 0,
    progress: Progress = lambda activity, fraction: None,
) -> Transferred:
    """`first` holds the standards on the model's instrument, and `second` on the new one. They need no labels.

    Rows are paired by the column `pair`, or else by their ids.
    """
    old = OwnModel.of(read_model(Path(model)), model)
    if old.about.sort != "spectra":
        raise InputError(f"{model}: it was trained on {old.about.sort}; only a model of spectra can be transferred")
    require_new(out := Path(out))
    require_cache()
    by_name = [_standards(old, Path(path), pair) for path in (first, second)]
    names = [name for name in by_name[0] if name in by_name[1]]
    if not LEAST_STANDARDS <= len(names) <= MAX_STANDARDS:
        raise InputError(
            f"{first} and {second} have {len(names)} standards in common under '{pair or 'id'}', and a transfer takes "
            f"{LEAST_STANDARDS} to {MAX_STANDARDS}; --pair names the column that is the same for one standard in both"
        )
    on_first, on_second = (np.array([each[name] for name in names]) for each in by_name)
    fold = folds(strata_of(old.targets), old.group, min(FOLDS, len(names)), seed)
    copies, form = for_both(old.committee.landmarks, fold, on_first, on_second)
    targets, fold, group = (np.tile(each, len(copies)) for each in (old.targets, fold, old.group))
    search = searched(np.vstack(list(copies)), targets, fold, old.committee.stretches, seed, progress)
    said = {
        "data": f"{old.about.data}; transferred with {len(names)} standards from {Path(second).name}",
        "data_sha256": digest(old.about.data_sha256, on_first, on_second),
    }
    marked = search.landmark_rows_
    new = OwnModel(old.about.model_copy(update=said), old.axis, search.committee_, targets[marked], group[marked])
    write_new({out: new.to_bytes()})
    wanted = old.committee.consult(on_first)[0]
    return Transferred(
        out, len(names), form, *(_apart(wanted, each.committee.consult(on_second)[0]) for each in (old, new))
    )


def _standards(model: OwnModel, path: Path, pair: str | None) -> dict[str, Floats]:
    """The mean of each one's scans."""
    source = read_like(model, path)
    curves, is_missing = model.curves_of(source)
    if is_missing.any():
        place, needed = source.place(int(is_missing.any(axis=1).argmax())), spans(model.axis, model.about.unit)
        raise InputError(f"{place}: a standard must cover all the model's axis, {needed}; or train again with --range")
    rows: dict[str, list[Floats]] = {}
    for name, curve in zip(source.column(pair, "--pair") if pair else source.ids, curves[:, 0], strict=True):
        rows.setdefault(name.casefold(), []).append(curve)
    return {name: np.mean(own, axis=0) for name, own in rows.items() if name}


def _apart(wanted: Floats, answers: Floats) -> float:
    if wanted.shape[1] > 1:
        return float((wanted.argmax(axis=1) != answers.argmax(axis=1)).mean())
    return float(np.sqrt(np.mean((wanted - answers) ** 2)))
