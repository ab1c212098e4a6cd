"""The melt station's methods on measured NIR and Raman spectra of tablets, leaving one batch out at a time.

python benchmarks/tablets.py FOLDER, where FOLDER holds nir.csv and raman.csv: wide tables with the columns id, group
and active_pct. The data are those of Dyrby, Engelsen, Norgaard, Bruhn and Lundsberg-Nielsen, Appl. Spectrosc. 56, 579.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from algorithms.melt.estimation import Calibration
from algorithms.melt.fusion import CurveFusion
from algorithms.melt.paper import PaperModel
from instruments.files.wide_table import read_wide_table
from instruments.readings import Floats
from scenarios.metrics import rate, root_mean_square, with_interval


def read_tablets(folder: Path) -> Calibration:
    """Those that both sensors measured."""
    nir, raman = (read_wide_table(folder / f"{sensor}.csv") for sensor in ("nir", "raman"))
    rows = [list(nir.labels["id"]).index(name) for name in raman.labels["id"]]
    batch = np.unique(raman.labels["group"], return_inverse=True)[1]
    spectra = {"nir": nir.values[rows], "raman": raman.values}
    return Calibration(
        {"nir": nir.axis, "raman": raman.axis}, spectra, np.array(raman.labels["active_pct"], float), batch
    )


def left_out(tablets: Calibration) -> dict[str, Floats]:
    found: dict[str, Floats] = defaultdict(lambda: np.zeros(len(tablets.blend)))
    for batch in np.unique(tablets.blend):
        rows = tablets.blend == batch
        taught, spectra = tablets[~rows], tablets[rows].spectra
        estimates = CurveFusion().fit(taught).estimate(spectra)
        found["default"][rows], found["half-width"][rows] = estimates.share_pct, estimates.half_width_pct
        for sensor, opinion in estimates.opinions.items():
            found[f"default, {sensor} alone"][rows] = opinion.share_pct
        found["paper"][rows] = PaperModel().fit(taught).predict(spectra)
    return found


if __name__ == "__main__":
    tablets = read_tablets(Path(sys.argv[1]))
    found = left_out(tablets)
    half_width_pct = found.pop("half-width")
    for name, share_pct in found.items():
        print(f"{name}: RMSECV {with_interval(root_mean_square(share_pct - tablets.share_pct, tablets.blend))} wt %")
    is_covered = np.abs(found["default"] - tablets.share_pct) <= half_width_pct
    coverage = with_interval(rate(is_covered, tablets.blend))
    print(f"default's intervals: cover {coverage}, with a median half-width of {np.median(half_width_pct):.2f}")
