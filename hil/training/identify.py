"""Rebuilds the weights of hil identify from the twin: python -m hil.training.identify [nir] [raman]"""

import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from algorithms.identify.domains import CLASSES, FAMILIES, NIR, RAMAN, Domain, signal
from algorithms.identify.identifier import weights_of
from algorithms.identify.training import Examples, calibrated, train
from algorithms.weights import to_arrays
from instruments.streams import Streams
from twin.specimens import nir, raman
from twin.specimens.spectrometers import Scans, nir_scans, raman_scans
from twin.specimens.substances import NO_BANDS, NON_PLASTIC, draw_labels

TRAYS_AND_STEPS = {NIR: (9000, 14_000), RAMAN: (6000, 7000)}
CALIBRATION_TRAYS = 100
SPECIMENS_A_TRAY = 32
TRUSTED = (True, True, False)
"""Each tray of specimens goes under three instruments. The last may have a wrong axis."""
LEAST_SIGNAL_TO_NOISE = 2.5
UPSIDE_DOWN = 0.03
"""The share that stands for a file of another kind than it is taken for."""


def examples(domain: Domain, use: str, trays: int) -> Examples:
    streams = Streams(0, f"identify.{domain.name}.{use}.")
    parts = [each for tray in range(trays) for each in _tray(domain, streams.generator(str(tray)))]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _tray(domain: Domain, rng: np.random.Generator) -> list[Examples]:
    names = draw_labels(rng, SPECIMENS_A_TRAY, domain.name)
    if domain is NIR:
        reflectance = nir.reflectance(rng, names)
        seen = [nir_scans(rng, reflectance, not is_trusted and rng.random() < 0.8) for is_trusted in TRUSTED]
    else:
        light = raman.light(rng, names)
        seen = [raman_scans(rng, light, not is_trusted and rng.random() < 0.8) for is_trusted in TRUSTED]
    labels = np.array([CLASSES.index(name) for name in names], np.int32)
    return [_examples(domain, scans, labels, is_trusted, rng) for scans, is_trusted in zip(seen, TRUSTED, strict=True)]


def _examples(domain: Domain, scans: Scans, labels: np.ndarray, is_trusted: bool, rng: np.random.Generator) -> Examples:
    signals = signal(domain.resampled(scans.axis, scans.values), "reflectance" if domain is NIR else "raman")
    is_flipped = (rng.random(len(labels)) < UPSIDE_DOWN) & (labels < len(FAMILIES))
    labels = np.where(is_flipped, CLASSES.index(NON_PLASTIC), labels)
    labels = np.where(scans.signal_to_noise < LEAST_SIGNAL_TO_NOISE, CLASSES.index(NO_BANDS), labels)
    errors = np.polyval(np.polyfit(scans.axis, scans.axis - scans.true_axis, 1), domain.anchors)
    return Examples(
        np.where(is_flipped[:, None], -signals, signals),
        np.full(len(labels), is_trusted),
        labels.astype(np.int32),
        np.tile(errors.astype(np.float32), (len(labels), 1)),
    )


def rebuild(domain: Domain, path: Path, trays: int, steps: int) -> None:
    losses = []

    def progress(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 500 == 499:
            print(f"{domain.name}, step {step + 1} of {steps}: loss {np.mean(losses[-500:]):.4f}", flush=True)

    network = train(domain, examples(domain, "training", trays), steps, progress)
    network = calibrated(network, examples(domain, "calibration", min(trays, CALIBRATION_TRAYS)))
    save_file({name: array.astype(np.float16) for name, array in to_arrays(network).items()}, path)


if __name__ == "__main__":
    for each in (NIR, RAMAN):
        if each.name in sys.argv[1:] or not sys.argv[1:]:
            rebuild(each, weights_of(each), *TRAYS_AND_STEPS[each])
