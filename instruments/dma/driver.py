"""Any DMA, through an operator and the folder that it exports to."""

import os
from pathlib import Path

import numpy as np

from instruments.clock import Clock
from instruments.dma.ramp import Ramp
from instruments.errors import InputError, InstrumentError, SampleError
from instruments.files.dma_export import read_sweep, without_footer
from instruments.files.watched_folder import WatchedFolder, state_of
from instruments.interfaces import Note, Operator
from instruments.readings import Floats, Sweep

POLL_S = 5.0
SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".asc", ".xls", ".xlsx")
TAIL_BYTES = 4096


class WatchedFolderTester:
    """It takes a file with a new name, or the last one if that is written again. It never changes a file."""

    def __init__(
        self, folder: Path, operator: Operator, clock: Clock, shape_mm: float, quiet_s: float, wait_s: float
    ) -> None:
        self._folder = WatchedFolder(folder, "tester", clock, POLL_S, quiet_s, wait_s, _is_export)
        self._operator = operator
        self._shape_mm = shape_mm
        self._last: Path | None = None
        self._last_storage_n_mm: Floats = np.zeros(0)
        self._is_running = False

    def identify(self) -> str:
        self._folder.names()
        return "a DMA that exports to a watched folder"

    def start(self, ramp: Ramp) -> None:
        self._known, self._last_state = self._folder.names(), self._last and state_of(self._last)
        self._is_running = True
        text = (
            f"Mould the pellet, and sweep it from {ramp.start_c} to {ramp.end_c} °C at {ramp.rate_k_min:g} K/min and "
            f"{ramp.frequency_hz:g} Hz. Export it as text to {self._folder.path}, under a new name."
        )
        self._operator.ask(Note("sweep", text, ramp.model_dump()))

    def read(self) -> Sweep | None:
        """The whole sweep is one piece, since only a complete file can be trusted."""
        if not self._is_running:
            return None
        while True:
            before, self._last = self._last, self._folder.wait_for(self._new_file)
            self._folder.follow(self._last, _has_footer)
            try:
                sweep = read_sweep(self._last, self._shape_mm)
            except InputError as error:
                self._is_running = False
                raise SampleError(str(error)) from error
            # The last file may only have been touched, and must not pass for this pellet's.
            if before != self._last or not np.array_equal(sweep.storage_n_mm, self._last_storage_n_mm, equal_nan=True):
                self._is_running, self._last_storage_n_mm = False, sweep.storage_n_mm
                return sweep
            self._last_state = state_of(self._last)

    def stop(self) -> None:
        if self._is_running:
            self._operator.ask(Note("stop", "Stop the tester, and switch its heater off.", {}))
            self._is_running = False

    def _new_file(self) -> Path | None:
        if len(new := sorted(self._folder.names() - self._known)) > 1:
            raise InstrumentError(f"tester ({self._folder.path}): {new[0]} and {new[1]} both appeared for one pellet")
        if new:
            return self._folder.path / new[0]
        return self._last if self._last and state_of(self._last) not in (None, self._last_state) else None


def _is_export(name: str) -> bool:
    return name.casefold().endswith(SUFFIXES)


def _has_footer(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            return without_footer(file.read().decode("latin-1"))[1]
    except OSError:
        return False  # the instrument may hold it locked
