"""Building the 25-material analyser and analysing with it: `default` against the paper's stack."""

from pathlib import Path
from typing import Any

import numpy as np

from algorithms.granulate.pair_pls import PairRegressors
from algorithms.granulate.simulator import Mixtures
from algorithms.granulate.unmixer import PairUnmixer
from benchmarks.races.arena import Disagreement, Result
from benchmarks.races.granulates import TRAINING_MIXTURES, ask_stack, taught, timed
from benchmarks.timing import seconds
from instruments.readings import Ints

TEST_MIXTURES = 50
"""Of each pair, as in the paper."""
TRAINED_NETWORK_ERROR = 0.05
"""The least share of wrong pairs that the paper's network has reached on these scans: see docs/results.md."""


def race(folder: Path) -> list[Result]:
    library, rng = taught(folder).materials, np.random.default_rng(0)
    pairs = library.all_pairs()
    training, test = (Mixtures.draw(library, pairs, count, rng) for count in (TRAINING_MIXTURES, TEST_MIXTURES))
    peer = _peer_on(folder, pairs, training, test)

    spectra, built = test.spectra(), timed(lambda: PairUnmixer().fit(library))
    analyser, spectrum = built.value, spectra[:1]
    batch, one = timed(lambda: analyser.analyse(spectra)), timed(lambda: analyser.analyse(spectrum))
    batch_s, one_s = seconds(lambda: analyser.analyse(spectra), 9), seconds(lambda: analyser.analyse(spectrum), 500)

    truth, named = pairs[test.pair], np.sort(np.column_stack([batch.value.major, batch.value.minor]))
    error, peer_error = (named != truth).any(axis=1).mean(), (test.pair != peer["named"]).mean()
    share_error, peer_share_error = (
        np.abs(np.clip(shares, 0, 1) - test.first_share).mean()
        for shares in (analyser.share_given_pair(spectra, *truth.T), peer["shares"])
    )
    agreement = (
        f"on {len(spectra):,} simulated mixtures, wrong pairs: ours {error:.3f}, the peer's barely trained network "
        f"{peer_error:.3f}, a fully trained one assumed {TRAINED_NETWORK_ERROR} (the paper reports 0.069); mean share "
        f"error given the pair: ours {100 * share_error:.2f} points, the peer {100 * peer_share_error:.2f}"
    )
    if not (error <= min(peer_error, TRAINED_NETWORK_ERROR) and share_error <= peer_share_error):
        raise Disagreement(agreement)

    stack, build = ", ".join(map(" ".join, peer["versions"].items())), peer["build"]
    results = [
        Result(
            "build",
            stack,
            built.running_s,
            build["simulating_s"] + build["training_s"] + build["searching_s"],
            agreement,
            built.compiling_s + batch.compiling_s,
            build["compiling_s"],
            f"The peer's time is extrapolated: {build['training_s']:,.0f} s of training from {build['timed_steps']} of "
            f"{build['steps']:,} steps, and {build['searching_s']:.0f} s of PLS search from {build['searched_pairs']} "
            "pairs, assumed to divide evenly among the cores.",
        )
    ]
    for size, ours_s, first in (("batch", batch_s, batch), ("one", one_s, one)):
        theirs = peer[size]
        note = (
            f"The peer's network is called in the fastest way tried ({theirs['way']}), and alone takes "
            f"{theirs['network_s'] / ours_s:.3g} times our time. PLS and the paper's lsq_linear get the true pair."
        )
        compiling_s = first.compiling_s, theirs["compiling_s"]
        compared = "as accurate as under build"
        results.append(Result(f"analyse-{size}", stack, ours_s, theirs["running_s"], compared, *compiling_s, note))
    return results


def _peer_on(folder: Path, pairs: Ints, training: Mixtures, test: Mixtures) -> Any:
    """The peer searches a few pairs only, so it is told what the whole search chooses."""
    scans, spectra = training.library.spectra, test.spectra()
    shares = training.first_share.reshape(len(pairs), -1)
    by_pair = training.exposed().reshape(*shares.shape, -1)
    chosen = PairRegressors.search(by_pair.__getitem__, shares, scans.axis.sensor_index)
    return ask_stack(
        folder,
        "analyser",
        reflectance=scans.reflectance,
        exposure_ratio=scans.exposure_ratio,
        sensor_index=scans.axis.sensor_index,
        material=training.library.material,
        pairs=pairs,
        pair=training.pair,
        rows=training.rows,
        first_share=training.first_share,
        derivative=chosen.derivative,
        components=chosen.components,
        test_reflectance=spectra.reflectance,
        test_exposure_ratio=spectra.exposure_ratio,
        test_pair=test.pair,
    )
