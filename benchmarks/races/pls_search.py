"""The paper's PLS grid search for 300 pairs, against the fastest of ikpls's modes."""

from functools import partial
from pathlib import Path

import numpy as np

from algorithms.granulate.pair_pls import PairRegressors
from algorithms.granulate.simulator import Mixtures
from benchmarks.races.arena import Disagreement, Result, ask_peer
from benchmarks.races.granulates import TRAINING_MIXTURES, taught, timed

REPEATS = 3
SHARE_TOLERANCE = 1e-6


def race(folder: Path) -> list[Result]:
    library = taught(folder).materials
    pairs, sensor_index = library.all_pairs(), library.spectra.axis.sensor_index
    mixtures = Mixtures.draw(library, pairs, TRAINING_MIXTURES, np.random.default_rng(0))
    spectra = mixtures.exposed().reshape(len(pairs), TRAINING_MIXTURES, -1)
    shares = mixtures.first_share.reshape(len(pairs), -1)
    np.savez(work := folder / "pls-search.npz", spectra=spectra, shares=shares, sensor_index=sensor_index)
    peer = ask_peer("ikpls", "ikpls_search.py", work, REPEATS)

    search = partial(PairRegressors.search, spectra.__getitem__, shares, sensor_index)
    first, *runs = (timed(search) for _ in range(1 + REPEATS))
    ours = first.value
    alike = int(((ours.derivative == peer["derivative"]) & (ours.components == peer["components"])).sum())
    fitted = ours.predict(spectra.reshape(shares.size, -1), mixtures.pair).reshape(shares.shape)
    gap = max(np.abs(ours.cross_validated - peer["cross_validated"]).max(), np.abs(fitted - peer["fitted"]).max())
    agreement = (
        f"the same filter and components for {alike} of {len(pairs)} pairs; "
        f"cross-validated and fitted shares differ by {gap:.1g} at most"
    )
    if alike < len(pairs) or not gap < SHARE_TOLERANCE:
        raise Disagreement(agreement)
    trials = ", ".join(f"{mode} {time_s * 1e3:.1f}" for mode, time_s in peer["trials_s"].items())
    return [
        Result(
            "pls-search",
            f"ikpls {peer['version']}",
            min(run.running_s for run in runs),
            peer["running_s"],
            agreement,
            first.compiling_s,
            peer["compiling_s"],
            f"Both in double precision and on every core, the best of {REPEATS} whole searches. "
            f"The peer runs its fastest mode, of these, in ms a pair: {trials}.",
        )
    ]
