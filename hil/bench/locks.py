"""One process to a device. The kernel holds the lock, so it ends with its process."""

import hashlib
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from instruments.camera.newest import without_secrets
from instruments.errors import InstrumentError

# Not $TMPDIR, which two jobs on one computer may not share.
FOLDER = Path("/tmp" if os.name == "posix" else tempfile.gettempdir()) / "polytwin-locks"
IN_USE = "another run is using it; wait for that, or end it with Ctrl-C or kill, which makes its rig safe"


class InUse(InstrumentError):
    pass


def identity(address: str) -> str:
    """The same for two spellings of one device."""
    if address.startswith("socket://"):
        host, _, port = address.removeprefix("socket://").rpartition(":")
        with suppress(OSError, UnicodeError):
            return f"socket://{socket.gethostbyname(host)}:{port}"
    return os.path.realpath(address) if address.startswith("/") else without_secrets(address)


def file_name(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@contextmanager
def held(address: str) -> Iterator[None]:
    lock = FileLock(FOLDER / file_name(identity(address)), blocking=False, mode=0o666, thread_local=False)
    try:
        with suppress(FileExistsError):
            FOLDER.mkdir()
            FOLDER.chmod(0o777)  # for every user of this computer
        lock.acquire()
    except Timeout:
        raise InUse(f"{without_secrets(address)}: {IN_USE}") from None
    except OSError as error:
        raise InstrumentError(f"{FOLDER}: cannot lock {without_secrets(address)}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
