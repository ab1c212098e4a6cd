"""The paper's experiments, repeated on the taught scans. Every method's answers go to the recording."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from algorithms.granulate.analysis import Analyser
from algorithms.granulate.library import Library
from algorithms.granulate.paper import PaperFusion
from algorithms.granulate.simulator import Mixtures
from algorithms.memory import release_memory
from instruments.granulate.layout import EMPTY_FRAME
from instruments.readings import Floats, Ints, Spectra
from instruments.streams import Streams
from scenarios.granulate.scorers.feeds import read_feeds, spectra_at
from scenarios.procedure import Progress, Record
from scenarios.scoring import Recorded

FOLDS = 5
"""One is held out, as the paper holds out 50 mixtures of 250."""
_CHUNK = 4096

Builder = Callable[[Callable[[float], None]], Analyser]
"""Makes an unfitted analyser that reports its progress to the argument."""


@dataclass(frozen=True, eq=False)
class _Test:
    setting: str
    """The infix of its metrics."""
    truth: Ints
    """Two materials a row."""
    first_share: Floats
    spectra: Callable[[slice], Spectra]


def run_experiment(
    scanned: Library,
    builders: Mapping[str, Builder],
    per_pair: int,
    streams: Streams,
    recorded: Recorded,
    record: Record,
    progress: Progress,
) -> None:
    planned = list(trials(scanned))
    for number, (setting, taught, tested, pairs) in enumerate(planned, start=1):
        mixtures = Mixtures.draw(tested, pairs, per_pair, streams.generator(setting))
        tests = [_Test(setting, pairs[mixtures.pair], mixtures.first_share, mixtures.spectra)]
        if not setting:
            tests += _physical(recorded, taught.names)
        for method, build in builders.items():
            shown = partial(progress, f"experiment {number} of {len(planned)}, {method}")
            shown(0)
            release_memory()
            analyser = build(shown).fit(taught, pairs)
            for test in tests:
                labels = {"method": method, "setting": test.setting, "names": taught.names}
                record("experiment", labels | _answers(analyser, test) | _training(analyser))


def trials(scanned: Library) -> Iterator[tuple[str, Library, Library, Ints]]:
    """Each one's setting, the scans to teach, the scans to test on, and the pairs."""
    materials = scanned.without(EMPTY_FRAME)
    pairs, fold = materials.all_pairs(), materials.folds(FOLDS)
    is_held_out = (
        fold == np.array([fold[materials.rows_of(m)].max() for m in range(len(materials.names))])[materials.material]
    )
    yield "", materials, materials, pairs
    yield "by_scan.", materials[~is_held_out], materials[is_held_out], pairs
    for sensor, library in _single_sensors(materials):
        yield f"{sensor}.", library, library, pairs
    if EMPTY_FRAME in scanned.names:
        metal = scanned.names.index(EMPTY_FRAME)
        on_metal = np.array([(material, metal) for material in range(len(scanned.names)) if material != metal])
        yield "metal.", scanned, scanned, on_metal
        for sensor, library in _single_sensors(scanned):
            yield f"metal.{sensor}.", library, library, on_metal


def _single_sensors(library: Library) -> Iterable[tuple[str, Library]]:
    sensors = library.spectra.axis.sensors
    return [(sensor, library.of_sensor(sensor)) for sensor in sensors if len(sensors) > 1]


def _physical(recorded: Recorded, names: tuple[str, ...]) -> list[_Test]:
    """The run's own scans of real pellets, two materials at a time."""
    feeds = [feed for feed in read_feeds(recorded) if feed.is_known(names) and len(feed.shares_pct) == 2]
    scans = {decision.time_s: feed.shares_pct for feed in feeds for decision in feed.sound}
    if not scans:
        return []
    truth = np.sort([[names.index(name) for name in shares_pct] for shares_pct in scans.values()])
    first_share = np.array(
        [shares[names[first]] / 100 for shares, first in zip(scans.values(), truth[:, 0], strict=True)]
    )
    return [_Test("physical.", truth, first_share, Spectra.stack(list(spectra_at(recorded, scans))).__getitem__)]


def _answers(analyser: Analyser, test: _Test) -> dict[str, Any]:
    parts = []
    for start in range(0, len(test.truth), _CHUNK):
        rows = slice(start, start + _CHUNK)
        spectra = test.spectra(rows)
        analysis, share = analyser.analyse(spectra), analyser.share_given_pair(spectra, *test.truth[rows].T)
        parts.append((np.column_stack([analysis.major, analysis.minor]), analysis.misfit, share))
    named, misfit, share = map(np.concatenate, zip(*parts, strict=True))
    return {
        "truth": test.truth,
        "first_share": test.first_share,
        "named": named,
        "misfit": misfit,
        "estimated_share": share,
    }


def _training(analyser: Analyser) -> dict[str, Any]:
    if not isinstance(analyser, PaperFusion):
        return {}
    return {
        "learning_curve": analyser.classifier_.learning_curve,
        "training_shares": analyser.training_shares_.astype(np.float32),
        "cross_validated": analyser.regressors_.cross_validated.astype(np.float32),
    }
