"""The driver `dma-folder` in a bench file."""

from typing import Annotated

from pydantic import Field

from instruments.binding import Binding, Driver, Opener, Ports
from instruments.dma.driver import WatchedFolderTester
from instruments.files.schema import Positive
from instruments.files.watched_folder import FolderAddress


class FolderBinding(Binding):
    address: FolderAddress
    shape_mm: Positive = 10
    """The stiffness in N/mm for each MPa of an exported modulus."""
    quiet_s: Annotated[float, Field(ge=10, le=3600)] = 90
    """An export with no footer is complete once it has not grown for this long."""
    wait_s: Annotated[float, Field(ge=60, le=86_400)] = 3600
    """For an export to appear, and again for it to be complete."""


def _open(binding: FolderBinding, ports: Ports, role: str) -> WatchedFolderTester:
    folder = ports.folder(binding.address)
    return WatchedFolderTester(folder, ports.operator, ports.clock, binding.shape_mm, binding.quiet_s, binding.wait_s)


DRIVER = Driver({"tester": Opener(FolderBinding, _open)}, "give the folder that the tester exports to")
