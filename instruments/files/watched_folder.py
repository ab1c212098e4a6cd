"""A folder that an instrument's own software saves to. Its files are never changed."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.files.schema import anchored

FolderAddress = Annotated[str, AfterValidator(lambda typed, info: str(anchored(Path(typed), info).absolute()))]
State = tuple[int, int] | None
"""A file's time and size, if it is there."""


@dataclass(frozen=True)
class WatchedFolder:
    path: Path
    role: str
    clock: Clock
    poll_s: float
    quiet_s: float
    wait_s: float
    is_export: Callable[[str], bool]

    def names(self) -> set[str]:
        try:
            names = os.listdir(self.path)  # noqa: PTH208 (a Path for each of thousands of files is slow)
        except OSError as error:
            raise InstrumentError(f"{self.role} ({self.path}): {error.strerror}") from error
        return {name for name in names if self.is_export(name) and not name.startswith((".", "~"))}

    def wait_for(self, look: Callable[[], Path | None]) -> Path:
        deadline_s = self.clock.now_s() + self.wait_s
        while self.clock.now_s() < deadline_s:
            if path := look():
                return path
            self.clock.sleep(self.poll_s)
        raise InstrumentError(f"{self.role} ({self.path}): no export appeared within {self.wait_s:g} s")

    def follow(self, path: Path, is_complete: Callable[[Path], bool] = lambda path: False) -> None:
        """Until it has not changed for `quiet_s`, or for one look if it is complete."""
        start_s = changed_s = self.clock.now_s()
        state = state_of(path)
        while (now_s := self.clock.now_s()) < start_s + self.wait_s:
            if now_s - changed_s >= self.quiet_s or (now_s > changed_s and is_complete(path)):
                return
            self.clock.sleep(self.poll_s)
            if state != (state := state_of(path)):
                changed_s = self.clock.now_s()
        raise InstrumentError(f"{self.role} ({path}): the export was still growing after {self.wait_s:g} s")


def state_of(path: Path) -> State:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
