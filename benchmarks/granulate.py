"""Speed of the granulate station's algorithms. Each ratio is against a peer on the same work in this run."""

import os
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from timing import seconds

import hil
from algorithms.granulate.library import Library
from algorithms.granulate.pair_pls import PairRegressors
from algorithms.granulate.simulator import Mixtures
from algorithms.granulate.unmixer import PairUnmixer
from algorithms.preprocessing import absorbance
from scenarios.granulate.model import Teaching
from scenarios.model_file import read_model

PEER_PAIRS = 3


def taught_library(folder: Path) -> Library:
    overrides = {"duration_s": 0, "timeline": [], "expect": []}
    hil.run("granulate-foreign", overrides=overrides, seed=7, out=folder)
    return Teaching.of(read_model(folder / "granulate-foreign" / "granulate.model")).materials


def default_method(library: Library) -> None:
    spectra = Mixtures.draw(library, library.all_pairs(), 100, np.random.default_rng(0)).spectra()
    analyser, one = PairUnmixer(), spectra[:1]
    build_s = seconds(lambda: analyser.fit(library).analyse(spectra[:2]))
    batch_s = seconds(lambda: analyser.analyse(spectra), 5) / len(spectra)
    one_s = seconds(lambda: analyser.analyse(one), 2000)
    means, some = library.means(absorbance(library.spectra.reflectance)).T, absorbance(spectra.reflectance[::30])
    peer_s = seconds(lambda: [nnls(means, row) for row in some], 3) / len(some)
    print(f"default, 25 materials, built and compiled: {build_s:.1f} s (target 10)")
    print(f"default, in batches: {1 / batch_s:,.0f} spectra/s (target 50,000), {peer_s / batch_s:.1f}x SciPy's NNLS")
    print(f"default, one spectrum: {one_s * 1e3:.2f} ms (target 1), {peer_s / one_s:.1f}x SciPy's NNLS")


def pls_search(library: Library) -> None:
    pairs = library.all_pairs()
    mixtures = Mixtures.draw(library, pairs, 200, np.random.default_rng(0))
    spectra, shares = mixtures.exposed().reshape(len(pairs), 200, -1), mixtures.first_share.reshape(len(pairs), -1)
    ours_s = seconds(lambda: PairRegressors.search(spectra, shares, library.spectra.axis.sensor_index))

    def peer() -> None:
        search = GridSearchCV(PLSRegression(), {"n_components": range(2, 9)}, cv=10)
        for x, y in zip(spectra[:PEER_PAIRS], shares, strict=False):
            for derivative in range(3):
                search.fit(savgol_filter(x, 3, 2, derivative), y)

    ratio = seconds(peer) * len(pairs) / PEER_PAIRS / ours_s
    print(f"PLS search, 300 pairs: {ours_s:.1f} s, {ratio:.0f}x scikit-learn (extrapolated from {PEER_PAIRS} pairs)")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["POLYTWIN_CACHE"] = tempfile.mkdtemp(dir=name)
        library = taught_library(Path(name) / "library")
        default_method(library)
        pls_search(library)


if __name__ == "__main__":
    main()
