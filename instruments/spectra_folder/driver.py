"""A spectrometer that cannot be commanded: a person sets its exposure, and its software saves each spectrum."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from instruments.errors import InputError, InstrumentError
from instruments.files.watched_folder import WatchedFolder, state_of
from instruments.interfaces import Note, Operator
from instruments.readings import Floats, RawSpectrum, SpectrometerInfo

if TYPE_CHECKING:
    from instruments.files.measured import Measured

POLL_S = 0.05
SAME_EXPOSURE = 0.01
SAME_AXIS_NM = 0.01
PLAUSIBLE_NM = (100, 3500)


class Software(NamedTuple):
    """How the instrument's own program is set up. The binding explains each."""

    integration_s: float
    full_scale_counts: int
    raw_counts: bool
    saved_by_hand: bool
    stale_files: int


class FolderSpectrometer:
    """It offers one exposure, so procedures ask for no other except for a dark. A reading is one file."""

    def __init__(self, folder: WatchedFolder, operator: Operator, software: Software) -> None:
        self._folder = folder
        self._operator = operator
        self._software = software
        self._info: SpectrometerInfo | None = None
        self._set_s: float | None = software.integration_s
        self._known: set[str] | None = None

    def identify(self) -> SpectrometerInfo:
        """From the newest file, since only a file tells the axis."""
        if self._info is None:
            if not (saved := self._oldest_first(self._folder.names())):
                raise self._error(self._folder.path, "there is no file yet to tell the axis; save one spectrum")
            file, _ = self._counts(saved[-1])
            serial_number = file.acquisition.serial_number or f"the folder {self._folder.path.name}"
            time_s, full_scale = self._software.integration_s, self._software.full_scale_counts
            self._info = SpectrometerInfo(serial_number, file.axis, full_scale, time_s, time_s, (1.0,))
        return self._info

    def start(self, integration_s: float, averages: int) -> None:
        """The software averages as it was set to, and the reading says how many."""
        self.identify()
        self._known, role = None, self._folder.role
        if not (self._set_s and math.isclose(integration_s, self._set_s, rel_tol=SAME_EXPOSURE)):
            text = f"In the software of {role}, set the integration time to {integration_s * 1000:g} ms."
            self._operator.ask(Note("exposure", text, {"role": role, "integration_s": integration_s}))
            self._set_s = integration_s
        self._known = self._folder.names()
        if self._software.saved_by_hand:
            text = f"Measure one new spectrum with {role}, and save it to {self._folder.path} under a new name."
            self._operator.ask(Note("save", text, {"role": role}))

    def read(self) -> RawSpectrum:
        known, self._known, info, set_s = self._known, None, self.identify(), self._set_s
        if known is None or set_s is None:
            raise self._error(self._folder.path, "no exposure was started")
        path = self._folder.wait_for(lambda: self._fresh(known))
        file, counts = self._counts(path)
        said = file.acquisition
        if len(file.axis) != len(info.wavelength_nm) or np.abs(file.axis - info.wavelength_nm).max() > SAME_AXIS_NM:
            raise self._error(path, "its axis differs from the first file's; it is cut short, or another device's")
        if said.serial_number not in ("", info.serial_number):
            raise self._error(path, f"it is from {said.serial_number}, not {info.serial_number}; narrow 'pattern'")
        if said.integration_s and not math.isclose(said.integration_s, set_s, rel_tol=SAME_EXPOSURE):
            self._set_s = None  # so that the next start asks for it
            raise self._error(path, f"it was exposed for {said.integration_s * 1000:g} ms, not {set_s * 1000:g} ms")
        return RawSpectrum(np.rint(counts).astype(np.int32), set_s, said.averages or 1)

    def _fresh(self, known: set[str]) -> Path | None:
        new = self._oldest_first(self._folder.names() - known)
        if self._software.saved_by_hand:
            return new[-1] if new else None  # a person who saves twice means the second
        return new[self._software.stale_files] if len(new) > self._software.stale_files else None

    def _oldest_first(self, names: Iterable[str]) -> list[Path]:
        paths = [path for name in names if (path := self._folder.path / name).is_file()]
        return sorted(paths, key=lambda path: ((state_of(path) or (0, 0))[0], len(path.name), path.name))

    def _counts(self, path: Path) -> tuple[Measured, Floats]:
        from instruments.files.listed import sample_only  # `hil check` loads this module, and needs no reader
        from instruments.files.spectra import read_spectra

        self._folder.follow(path)
        try:
            file = sample_only(read_spectra(path, may_list=False))
        except InputError as error:
            raise InstrumentError(f"{self._folder.role}: {error}") from error
        if len(file.ids) > 1:
            raise self._error(path, f"it holds {len(file.ids)} spectra; save one to a file")
        if file.unit == "1/cm" or not PLAUSIBLE_NM[0] < file.axis[0] < file.axis[-1] < PLAUSIBLE_NM[1]:
            raise self._error(path, "its axis is not a wavelength in nm; save wavelengths")
        if (counts := file.acquisition.counts) is None:
            self._require_raw(file)
            counts = file.values[0]
        if np.isnan(counts).any():
            raise self._error(path, f"it has no value at {file.axis[np.isnan(counts).argmax()]:g} nm")
        if (peak := np.abs(counts).max()) > (full_scale := self._software.full_scale_counts):
            raise self._error(path, f"it reaches {peak:g} counts, but full_scale_counts is {full_scale}")
        return file, counts

    def _require_raw(self, file: Measured) -> None:
        """The station takes its own dark and white, and must see saturation."""
        remedy = "save raw counts (scope mode), with no reference stored"
        if file.quantity not in ("counts", "") or file.acquisition.is_referenced:
            raise self._error(file.path, f"it is already corrected, to {file.quantity or 'a reference'}; {remedy}")
        if not file.quantity and not self._software.raw_counts:
            raise self._error(file.path, f"it does not say what it holds; {remedy}, and set 'raw_counts: true'")

    def _error(self, path: Path, cause: str) -> InstrumentError:
        return InstrumentError(f"{self._folder.role} ({path}): {cause}")
