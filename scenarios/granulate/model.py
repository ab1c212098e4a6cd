"""A granulate model: the scans that it was taught on, and the analyser fitted to them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.cache import digest
from algorithms.granulate.analysis import Analyser
from algorithms.granulate.library import Library
from instruments.granulate.layout import EMPTY_FRAME
from instruments.readings import Spectra, SpectralAxis
from scenarios.choice import Choice, complaint_about
from scenarios.granulate.settings import GranulateSettings
from scenarios.model_file import StoredModel


def choose(
    method: str,
    factory: Callable[[], Any] | None,
    settings: GranulateSettings,
    seed: int,
    progress: Callable[[float], None],
) -> Choice[Analyser]:
    """Each is imported on demand, because Flax alone takes a second."""
    if factory:
        from algorithms.granulate.users import UsersAnalyser

        return Choice(method, UsersAnalyser(factory, complaint_about(method)))
    if method == "paper":
        from algorithms.granulate.cnn_training import Schedule
        from algorithms.granulate.paper import PaperFusion

        paper = settings.paper
        schedule = Schedule(paper.epochs, paper.learning_rate, paper.one_cycle, paper.batch_size)
        return Choice(method, PaperFusion(schedule, paper.mixtures, seed, progress))
    from algorithms.granulate.unmixer import PairUnmixer

    return Choice(method, PairUnmixer())


@dataclass(frozen=True)
class Teaching:
    """What was scanned, and with what."""

    library: Library
    """With the empty frame, if that was scanned."""
    devices: Mapping[str, str]
    ranges_nm: Mapping[str, Any]

    @property
    def materials(self) -> Library:
        return self.library.without(EMPTY_FRAME)

    def means(self) -> dict[str, Any]:
        library = self.materials
        reflectance = library.means(library.spectra.reflectance)
        return {"names": library.names, "axis": library.spectra.axis, "reflectance": reflectance}

    def stored(self) -> StoredModel:
        library, axis = self.library, self.library.spectra.axis
        arrays = {
            "wavelength_nm": axis.wavelength_nm,
            "sensor_index": axis.sensor_index,
            "reflectance": library.spectra.reflectance,
            "exposure_ratio": library.spectra.exposure_ratio,
            "material": library.material,
            "lot": library.lot,
            "layer_kg_m2": library.layer_kg_m2,
        }
        lot_count = len(np.unique(np.column_stack([library.material, library.lot]), axis=0))
        manifest = {
            "station": "granulate",
            "method": None,
            "classes": self.materials.names,
            "scanned": library.names,
            "devices": dict(self.devices),
            "ranges_nm": dict(self.ranges_nm),
            "preprocessing": "linearised counts, less the dark, over the white reference",
            "data": f"{len(library.material)} scans of {lot_count} lots, at {len(axis.wavelength_nm)} points",
            "data_sha256": digest(library.names, *arrays.values()),
        }
        return StoredModel(manifest, arrays)

    @classmethod
    def of(cls, model: StoredModel) -> Teaching:
        manifest, arrays = model.manifest, model.arrays
        axis = SpectralAxis(tuple(manifest["ranges_nm"]), arrays["wavelength_nm"], arrays["sensor_index"])
        spectra = Spectra(axis, arrays["reflectance"], arrays["exposure_ratio"])
        library = Library(tuple(manifest["scanned"]), spectra, arrays["material"], arrays["lot"], arrays["layer_kg_m2"])
        return cls(library, manifest["devices"], manifest["ranges_nm"])
