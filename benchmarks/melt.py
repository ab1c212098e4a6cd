"""Speed of the melt station. Each ratio is against scikit-learn on the same work in this run."""

import os
import tempfile
from pathlib import Path

import jax
import numpy as np
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, scale
from timing import seconds

import hil
from algorithms.melt.estimation import Calibration
from algorithms.melt.fusion import CurveFusion
from algorithms.melt.paper import PaperModel
from instruments.readings import Floats
from scenarios.melt.model import Teaching
from scenarios.model_file import read_model

STEADY = {"timeline": [], "expect": [], "score": []}


def taught(folder: Path, scans: int) -> Calibration:
    hil.run("melt-paper", overrides=STEADY | {"duration_s": 0, "teach.scans": scans}, seed=7, out=folder)
    return Teaching.of(read_model(folder / "melt-paper" / "melt.model")).calibration


def pls_search(calibration: Calibration) -> GridSearchCV:
    """The usual way: smoothing and SNV of each sensor, fused into PLS, sized by cross-validation."""
    nir_points = len(calibration.axes["nir"])

    def prepared(rows: Floats) -> Floats:
        return np.hstack([scale(savgol_filter(block, 9, 2), axis=1) for block in np.hsplit(rows, [nir_points])])

    pipeline = make_pipeline(FunctionTransformer(prepared), PLSRegression(scale=False))
    return GridSearchCV(
        pipeline, {"plsregression__n_components": range(1, 13)}, cv=LeaveOneGroupOut(), scoring="neg_mean_squared_error"
    )


def methods(calibration: Calibration) -> None:
    rows, count = np.hstack([*calibration.spectra.values()], dtype=float), len(calibration.blend)
    one, peer = calibration[np.arange(1)].spectra, pls_search(calibration)
    peer_fit_s = seconds(lambda: peer.fit(rows, calibration.share_pct, groups=calibration.blend))
    peer_one_s, peer_all_s = seconds(lambda: peer.predict(rows[:1]), 500), seconds(lambda: peer.predict(rows), 5)
    for name, method in (("default", CurveFusion()), ("paper", PaperModel())):
        jax.clear_caches()
        fit_s, again_s = (seconds(lambda method=method: method.fit(calibration).estimate(one)) for _ in range(2))
        one_s = seconds(lambda method=method: method.estimate(one), 500)
        all_s = seconds(lambda method=method: method.estimate(calibration.spectra), 5)
        print(f"{name}, calibrated on {count} scans, compiling: {fit_s:.1f} s, {peer_fit_s / fit_s:.1f}x a PLS search")
        print(f"{name}, calibrated again: {again_s:.2f} s, {peer_fit_s / again_s:.1f}x that search")
        print(f"{name}, one estimate: {one_s * 1e3:.2f} ms, {peer_one_s / one_s:.1f}x that PLS")
        print(f"{name}, in batches: {count / all_s:,.0f} scans/s, {peer_all_s / all_s:.1f}x that PLS")


def twin(folder: Path) -> None:
    for bench, hours in (("twin", 8), ("wire", 1)):
        overrides = STEADY | {"duration_s": 3600 * hours}
        (result,) = hil.run("melt-paper", bench=bench, overrides=overrides, seed=8, out=folder / bench).scenarios
        speed = result.simulated_s / result.wall_s
        print(f"{bench}, taught and run for {hours} h, recorded and scored: {speed:,.0f} times real time")


def main() -> None:
    jax.config.update("jax_enable_compilation_cache", False)
    with tempfile.TemporaryDirectory() as name:
        os.environ["POLYTWIN_CACHE"] = tempfile.mkdtemp(dir=name)
        for scans in (50, 500):
            methods(taught(Path(name) / str(scans), scans))
        twin(Path(name))


if __name__ == "__main__":
    main()
