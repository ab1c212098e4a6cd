"""The driver `spectra-folder` in a bench file."""

from fnmatch import fnmatchcase
from typing import Annotated, ClassVar

from pydantic import Field

from instruments.binding import Binding, Driver, Opener, Ports
from instruments.files.watched_folder import FolderAddress, WatchedFolder
from instruments.spectra_folder.driver import POLL_S, FolderSpectrometer, Software

NOT_EXPORTS = (".tmp", ".part", ".bak", ".log", ".ini", ".db")


class SpectraFolderBinding(Binding):
    asks_the_operator: ClassVar[bool] = True

    address: FolderAddress
    integration_s: Annotated[float, Field(ge=1e-6, lt=1)]
    """As set in the software. The references' second dark takes 1 s, and the two must differ."""
    full_scale_counts: Annotated[int, Field(ge=255, lt=2**31)]
    """What a saturated pixel shows in a file."""
    raw_counts: bool = False
    """The user's word for it, where the files do not say what they hold."""
    saved_by_hand: bool = False
    stale_files: Annotated[int, Field(ge=1, le=100)] = 1
    """Of those that are saved unasked after a start, so many may hold light from before it."""
    pattern: str = "*"
    quiet_s: Annotated[float, Field(ge=0.05, le=60)] = 0.5
    """A file is complete once it has not grown for this long."""
    wait_s: Annotated[float, Field(ge=1, le=86_400)] = 120

    def is_export(self, name: str) -> bool:
        return fnmatchcase(name.casefold(), self.pattern.casefold()) and not name.casefold().endswith(NOT_EXPORTS)


def _open(binding: SpectraFolderBinding, ports: Ports, role: str) -> FolderSpectrometer:
    path = ports.folder(binding.address)
    folder = WatchedFolder(path, role, ports.clock, POLL_S, binding.quiet_s, binding.wait_s, binding.is_export)
    software = Software(*(getattr(binding, key) for key in Software._fields))
    return FolderSpectrometer(folder, ports.operator, software)


DRIVER = Driver(
    {"spectrometer": Opener(SpectraFolderBinding, _open)},
    "give the folder that its software saves to, and save one spectrum of raw counts there",
)
