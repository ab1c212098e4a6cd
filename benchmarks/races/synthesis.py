"""Noisy NIR spectra of PE, PP and PS, against nirs4all. Each side works out its materials' optics once, untimed."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.races.arena import Disagreement, Result, ask_peer, pinned
from instruments.granulate.layout import FRAME_CORNER_MM, WHITE_TILE_CENTRE_MM
from instruments.readings import Floats
from instruments.streams import Streams
from twin.granulate.rig import GranulateRig
from twin.granulate.world import GranulateWorld
from twin.plant import SteppedPlant
from twin.specimens import nir
from twin.specimens.spectrometers import nir_scans

POLYMERS = {"PE": "PE-white", "PP": "PP-white", "PS": "PS-white"}
"""With a granulate of each."""
BATCHES, A_BATCH, SINGLES, ROUNDS = 5, 999, 600, 9
INTEGRATION_S, SPEED_MM_S = 0.1, 3.0
OVERTONE_NM, SAME_BAND_NM = (1110, 1260), 30
"""Where the second overtone of C-H lies, and how far apart the two sides may put its peak."""


class Made(NamedTuple):
    each_s: float
    axis_nm: Floats
    absorbance: Floats
    """A spectrum a row, with the polymers in turn."""


def timed(work: Callable[[], list[Floats]]) -> tuple[float, list[Floats]]:
    start_s = time.perf_counter()
    made = work()
    return time.perf_counter() - start_s, made


def in_batches() -> tuple[Made, float]:
    """As `hil identify` is trained. Also the time to draw one specimen."""
    drawing_s, [specimens] = timed(lambda: [nir.reflectance(np.random.default_rng(0), [*POLYMERS] * (A_BATCH // 3))])

    def scanned() -> list[Floats]:
        return [nir_scans(np.random.default_rng(1), specimens, False).values for _ in range(BATCHES)]

    rounds_s = [timed(scanned)[0] for _ in range(ROUNDS)]
    scans = nir_scans(np.random.default_rng(1), specimens, False)  # the seed chooses the spectrometer
    absorbance = -np.log10(scans.values.clip(1e-3))
    return Made(median(rounds_s) / BATCHES / A_BATCH, scans.axis, absorbance), drawing_s / A_BATCH


def one_at_a_time() -> Made:
    """As a scenario reads the granulate twin: the lamp, the pellets under a moving probe, the fibre and the sensor."""
    rig = GranulateRig(SteppedPlant(), GranulateWorld(), Streams(0), lambda topic, data: None)
    spectrometer, (x_mm, y_mm) = rig.spectrometers["nir"], FRAME_CORNER_MM

    def read(count: int = SINGLES // 3) -> list[Floats]:
        counts = []
        for _ in range(count):
            spectrometer.start(INTEGRATION_S, 1)
            counts.append(spectrometer.read().counts)
        return counts

    def go_to(*place_mm: float) -> None:
        rig.stage.move_to(*place_mm, rig.stage.max_speed_mm_s)
        rig.stage.wait_until_idle()

    def scan(granulate: str, lot: int) -> tuple[float, list[Floats]]:
        rig.frame.load_sample(granulate, lot)
        go_to(x_mm + 10, y_mm + 50)
        rig.stage.move_to(x_mm + 90, y_mm + 50, SPEED_MM_S)
        return timed(read)

    go_to(*WHITE_TILE_CENTRE_MM)
    dark = np.mean(read(20), axis=0)
    rig.lamp.switch(True)
    white = np.mean(read(20), axis=0)
    rounds = [[scan(granulate, lot) for granulate in POLYMERS.values()] for lot in range(ROUNDS)]
    counts = np.stack([counts for _, counts in rounds[-1]], axis=1).reshape(SINGLES, -1)
    absorbance = -np.log10(((counts - dark) / (white - dark)).clip(1e-3))
    each_s = median(sum(time_s for time_s, _ in scans) for scans in rounds) / SINGLES
    return Made(each_s, spectrometer.identify().wavelength_nm, absorbance)


def peers(axis_nm: Floats, calls: int, count: int, folder: Path) -> Made:
    np.save(given := folder / "axis.npy", axis_nm)
    times_s = ask_peer("nirs4all", "nirs4all_spectra.py", given, made := folder / "spectra.npy", calls, count, ROUNDS)
    return Made(median(times_s) / calls / count, axis_nm, np.load(made))


def peaks_nm(made: Made) -> Floats:
    if len(np.unique(made.absorbance, axis=0)) < len(made.absorbance):
        raise Disagreement("two spectra are the same, so they have no noise")
    near = slice(*np.searchsorted(made.axis_nm, OVERTONE_NM))
    return made.axis_nm[near][[made.absorbance[first::3, near].mean(axis=0).argmax() for first in range(3)]]


def result(key: str, ours: Made, peer: Made, note: str) -> Result:
    ours_nm, peers_nm = peaks_nm(ours), peaks_nm(peer)
    places = ", ".join(f"{name} {a:.0f} and {b:.0f}" for name, a, b in zip(POLYMERS, ours_nm, peers_nm, strict=True))
    if np.abs(ours_nm - peers_nm).max() > SAME_BAND_NM:
        raise Disagreement(f"the second overtone of C-H peaks at {places} nm")
    agreement = f"the physics differ, so only the peak of C-H's second overtone is compared: {places} nm"
    note = f"for each spectrum of {len(ours.axis_nm)} points; {note}"
    return Result(key, pinned("nirs4all"), ours.each_s, peer.each_s, agreement, note=note)


def race(folder: Path) -> list[Result]:
    batch, drawing_s = in_batches()
    peers_batch = peers(batch.axis_nm, BATCHES, A_BATCH, folder)
    with_drawing = (
        f"drawing a new specimen for each as well gives {peers_batch.each_s / (batch.each_s + drawing_s):.2g}x"
    )
    single = one_at_a_time()
    peers_single = peers(single.axis_nm, SINGLES, 1, folder)
    return [
        result("synthesis-batch", batch, peers_batch, with_drawing),
        result("synthesis-one", single, peers_single, "ours also traces the pellets under a moving probe"),
    ]
