"""The scans that a granulate analyser is taught on."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from instruments.readings import Bools, Floats, Ints, Spectra


@dataclass(frozen=True, eq=False)
class Library:
    names: tuple[str, ...]
    spectra: Spectra
    material: Ints
    """Each scan's index into `names`."""
    lot: Ints
    """Each scan's lot, numbered within its material."""
    layer_kg_m2: Floats
    """For each material, a pellet's mass over the area that it covers."""

    def __getitem__(self, rows: Bools) -> Library:
        """The materials that keep a scan, in the same order."""
        kept, material = np.unique(self.material[rows], return_inverse=True)
        names = tuple(self.names[index] for index in kept)
        return Library(names, self.spectra[rows], material, self.lot[rows], self.layer_kg_m2[kept])

    def without(self, name: str) -> Library:
        return self[np.array(self.names)[self.material] != name]

    def of_sensor(self, sensor: str) -> Library:
        return Library(self.names, self.spectra.of_sensor(sensor), self.material, self.lot, self.layer_kg_m2)

    def rows_of(self, material: int) -> Ints:
        return np.flatnonzero(self.material == material)

    def means(self, values: Floats) -> Floats:
        """Each material's mean of `values`, which has a row for each scan."""
        return np.stack([values[self.material == material].mean(axis=0) for material in range(len(self.names))])

    def all_pairs(self) -> Ints:
        return np.array(list(combinations(range(len(self.names)), 2)))

    def folds(self, count: int) -> Ints:
        """Each scan's fold. A lot stays whole; with one lot, neighbouring scans stay together."""
        fold = np.zeros(len(self.material), int)
        for material in range(len(self.names)):
            rows = self.rows_of(material)
            lots, lot = np.unique(self.lot[rows], return_inverse=True)
            fold[rows] = lot % count if len(lots) > 1 else np.arange(len(rows)) * count // len(rows)
        return fold
