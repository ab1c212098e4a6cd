"""The twin's spectra over measured ones: python benchmarks/overlay.py OUT.png [FOLDER]

A specimen's thickness, scattering, backing and gloss are not known, so those are fitted. No band is.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from identify import families
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.optimize import least_squares

from algorithms.identify.domains import FAMILIES
from hil.reports.plots import COLOURS
from instruments.files.spectra import read_spectra
from instruments.readings import Floats
from twin.materials.coefficients import WAVELENGTH_NM, polymer_absorption_per_cm
from twin.physics.bands import band_sum
from twin.physics.layers import over, pellet
from twin.specimens.substances import substances

USGS = {"PE": "GDS404", "PS": "GDS345", "PET": "GDS380", "PA": "GDS431", "PVC": "GDS338"}
SPAN_NM = (1080, 1850)
RESOLUTION_PER_CM = 6


def fitted(polymer: str, axis_nm: Floats, reflectance: Floats) -> tuple[Floats, float]:
    """With the share of the spectrum's departure from a straight line that the twin explains."""
    absorption_per_cm, place = (
        np.interp(axis_nm, WAVELENGTH_NM, polymer_absorption_per_cm(polymer)),
        axis_nm / 1000 - 1.45,
    )

    def twin(p: Floats) -> Floats:
        body = over(*pellet(absorption_per_cm, np.exp(p[0]) * np.ones(len(axis_nm)), np.exp(p[1]), 1.53), 0.6)
        return p[2] * body + p[3] + p[4] * place

    starts = ([scattering, thickness, 1, 0, 0] for scattering, thickness in ((1, -3), (4, -1.5)))
    fits = (
        least_squares(lambda p: twin(p) - reflectance, start, bounds=([-3, -7, 0, -9, -9], [8, 0, 9, 9, 9]))
        for start in starts
    )
    best = min(fits, key=lambda fit: fit.cost)
    relief = reflectance - np.polyval(np.polyfit(place, reflectance, 1), place)
    return twin(best.x), 1 - 2 * best.cost / (relief**2).sum()


def within(axis_nm: Floats, values: Floats) -> tuple[Floats, Floats]:
    kept = (axis_nm >= SPAN_NM[0]) & (axis_nm <= SPAN_NM[1]) & np.isfinite(values)
    return axis_nm[kept], values[kept]


def draw(axes: Axes, title: str, labels: tuple[str, str], axis: Floats, measured: Floats | None, twin: Floats) -> None:
    if measured is not None:
        axes.plot(axis, measured, color="black", lw=1.6, label="measured")
    axes.plot(axis, twin, color=COLOURS[4], lw=1.1, label="twin")
    axes.set_title(title, fontsize=9, loc="left")
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.spines[["top", "right"]].set_visible(False)


def main(out: Path, data: Path) -> None:
    usgs, nist = (
        read_spectra(data / name) for name in ("usgs-splib07/plastics.csv", "nist-polyolefin-pellets/pellets.csv")
    )
    open_data = {
        name: (f"USGS {group}", usgs.axis, usgs.values[usgs.labels["group"].index(group)])
        for name, group in USGS.items()
    }
    open_data["PP"] = (
        "NIST pellets",
        nist.axis,
        max(nist.values[np.array(nist.labels["family"]) == "PP"], key=np.nanmean),
    )
    with (data / "optical-constants/nk.csv").open() as file:
        constants = list(csv.DictReader(file))
    figure = Figure((12, 10.5), layout="constrained")
    panels = iter(figure.subplots(4, 4).ravel())
    for polymer in FAMILIES:
        rows = [row for row in constants if row["material"] == polymer and row["source"] in ("Zhang", "Zhang-Tomson")]
        if polymer in open_data:
            source, *spectrum = open_data[polymer]
            axis_nm, measured = within(*spectrum)
            twin, labels = fitted(polymer, axis_nm, measured)[0], ("Wavelength (nm)", "Reflectance")
        else:
            axis_nm, measured, source = within(WAVELENGTH_NM, WAVELENGTH_NM)[0], None, "no open measurement"
            if rows:
                axis_nm, k = within(*np.array([(row["wavelength_nm"], row["k"]) for row in rows], float).T)
                measured, source = 4e7 * np.pi * k / axis_nm, "Zhang et al."
            twin, labels = (
                np.interp(axis_nm, WAVELENGTH_NM, polymer_absorption_per_cm(polymer)),
                ("Wavelength (nm)", "Absorption (1/cm)"),
            )
        draw(next(panels), f"{polymer}: {source}", labels, axis_nm, measured, twin)
    next(panels).axis("off")
    (legend := next(panels)).legend(
        *figure.axes[0].get_legend_handles_labels(), loc="center", frameon=False, fontsize=12
    )
    legend.axis("off")
    wasatch = read_spectra(data / "wasatch-785-raman/spectra.csv")
    for polymer, axes in zip(("PE", "PP", "PS", "PET"), panels, strict=True):
        axis, measured = wasatch.axis[:1500], wasatch.values[wasatch.labels["label"].index(polymer), :1500]
        bands = np.array(substances().solids[polymer])
        bands[:, 1] = np.hypot(bands[:, 1], RESOLUTION_PER_CM)
        twin = band_sum(axis, bands, 0.4)
        draw(
            axes,
            f"{polymer}: Wasatch, 785 nm",
            ("Raman shift (1/cm)", "Intensity (of the peak)"),
            axis,
            measured / measured.max(),
            twin / twin.max(),
        )
    figure.savefig(out, dpi=85)

    avantes = read_spectra(data / "plastic-scanner-avantes/reflectance.csv")
    for polymer in FAMILIES:
        rows = avantes.values[families(avantes) == polymer][::3]
        if explained := [
            fitted(polymer, *within(avantes.axis[avantes.axis < 1750], row[avantes.axis < 1750]))[1] for row in rows
        ]:
            print(f"{polymer}: the twin explains {np.median(explained):.2f} of {len(explained)} Avantes spectra")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2] if sys.argv[2:] else Path(__file__).parents[2] / "shared" / "data"))
