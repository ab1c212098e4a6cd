"""The `teach` procedure: the operator loads each declared sample, and the station scans it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.granulate.library import Library
from instruments.errors import InstrumentError
from instruments.granulate.layout import EMPTY_FRAME
from instruments.interfaces import Note
from instruments.readings import Spectra
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.procedure import Surroundings

MOST_FAULTS_IN_A_ROW = 5


@dataclass(frozen=True)
class Sample:
    """What the engineer knows of a material without measuring it."""

    name: str
    lots: int
    layer_kg_m2: float


class Syllabus(NamedTuple):
    samples: Sequence[Sample]
    scans: int
    """Of each sample, over all its lots."""


def teach(around: Surroundings, scanner: Scanner, samples: Sequence[Sample], scans: int) -> Library:
    """Lot by lot, so that the instruments' drift falls within each material and not between them."""
    loads = sorted((lot, material) for material, sample in enumerate(samples) for lot in range(sample.lots))
    spectra, labels = [], []
    for done, (lot, material) in enumerate(loads):
        name = samples[material].name
        around.progress("teaching", done / len(loads))
        text = "Empty the frame." if name == EMPTY_FRAME else f"Fill the frame with {name}, lot {lot + 1}."
        around.operator.ask(Note("load", text, {"material": name, "lot": lot}))
        # The optics differ a little from place to place. So a material's lots cover the whole pattern between
        # them, and so do all the materials' first lots, and their second.
        scanner.take_references(pattern_start=(lot + material) / samples[material].lots % 1)
        for _ in range(lot, scans, samples[material].lots):
            spectra.append(_sound_scan(scanner, name))
            labels.append((material, lot))
            around.record("taught", {"material": name, "lot": lot})
    materials, lots = np.transpose(labels)
    layers_kg_m2 = np.array([sample.layer_kg_m2 for sample in samples])
    return Library(tuple(sample.name for sample in samples), Spectra.stack(spectra), materials, lots, layers_kg_m2)


def _sound_scan(scanner: Scanner, name: str) -> Spectra:
    for _ in range(MOST_FAULTS_IN_A_ROW):
        if not (scan := scanner.scan()).fault:
            return scan.spectrum
    raise InstrumentError(f"cannot teach {name}: {MOST_FAULTS_IN_A_ROW} scans in a row were flagged {scan.fault}")
