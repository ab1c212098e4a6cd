"""A command's output files, which never take the place of others."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from instruments.errors import InputError


def require_new(*paths: Path) -> None:
    """Before the work, so that none is wasted."""
    for path in paths:
        if path.exists() or not path.parent.is_dir():
            cause = "it exists, and is never overwritten" if path.exists() else "no such folder"
            raise InputError(f"--out {path}: {cause}")


def write_new(contents: Mapping[Path, bytes]) -> None:
    """All or none, also after Ctrl-C."""
    with ExitStack() as undo:
        for path, content in contents.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    undo.callback(path.unlink)
                    file.write(content)
            except OSError as error:
                raise InputError(f"--out {path}: cannot write: {error.strerror}") from error
        undo.pop_all()
