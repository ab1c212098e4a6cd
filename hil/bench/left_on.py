"""A note on disk for each device that a run controls, until it is confirmed safe. It outlives kill -9 and a restart."""

import json
import logging
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from hil.bench.locks import InUse, file_name, held, identity
from instruments.binding import Binding
from instruments.errors import InstrumentError, RecorderError

log = logging.getLogger("polytwin")


def _folder() -> Path:
    return Path(os.environ.get("POLYTWIN_STATE") or platformdirs.user_state_dir("polytwin")) / "left-on"


@dataclass(frozen=True)
class Mark:
    role: str
    kind: str
    addresses: list[str]
    """As it was written and as it resolved, since either may change with a restart."""
    units: list[int]
    bench: str
    served: bool

    @classmethod
    def of(cls, role: str, kind: str, binding: Binding, bench: Path | None) -> Mark:
        addresses = [binding.address, identity(binding.address)]
        return cls(role, kind, addresses, list(binding.units), str(bench and bench.resolve()), binding.served)

    @property
    def path(self) -> Path:
        return _folder() / f"{file_name(self.kind, self.addresses[0], self.units)}.json"

    def is_of(self, other: Mark) -> bool:
        return (self.kind, self.units) == (other.kind, other.units) and bool({*self.addresses} & {*other.addresses})

    def write(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.with_suffix(".new").open("w") as file:
                json.dump(asdict(self), file)
                file.flush()
                os.fsync(file.fileno())
            self.path.with_suffix(".new").replace(self.path)
        except OSError as error:
            cause = f"cannot note that {self.role} is in use: {error.strerror}; set POLYTWIN_STATE"
            raise RecorderError(f"{self.path.parent}: {cause}") from error

    def clear(self) -> None:
        for mark in marks():
            if mark.is_of(self):
                mark.path.unlink(missing_ok=True)

    def is_abandoned(self) -> bool:
        """No run holds its device."""
        with suppress(InstrumentError):
            try:
                with held(self.addresses[0]):
                    pass
            except InUse:
                return False
        return True


def marks() -> list[Mark]:
    found = []
    for path in sorted(_folder().glob("*.json")):
        try:
            found.append(Mark(**json.loads(path.read_text())))
        except FileNotFoundError:  # another run has just ended
            continue
        except OSError, ValueError, TypeError:
            log.warning("%s cannot be read, so a device may be on; check the rig by hand, and delete it.", path)
    return found


def warn_of_marks(locked: Collection[str]) -> None:
    """Of those that no other run holds. `locked` has the identities that this one does."""
    for mark in marks():
        if identity(mark.addresses[0]) in locked or mark.is_abandoned():
            if mark.served and not Path(mark.bench).exists():  # its twin has gone
                mark.clear()
            else:
                advice = f"run 'hil safe --bench {mark.bench}', or check it by hand and delete {mark.path}"
                log.warning("An earlier run may have left %s on, at %s; %s.", mark.role, mark.addresses[0], advice)
