"""What every race shares: its result, and a peer in an environment of its own."""

import json
import os
import subprocess
import sys
import venv
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parents[1] / ".peers"


class Disagreement(Exception):
    """The two sides did not give the same answer, so their times mean nothing."""


@dataclass(frozen=True)
class Result:
    key: str
    peer: str
    """With its version."""
    ours_s: float
    peer_s: float
    """Both for the same work, and without compilation."""
    agreement: str
    """What was compared, with both figures."""
    ours_compiling_s: float = 0
    peer_compiling_s: float = 0
    note: str = ""
    """Says so if a time is extrapolated."""

    @property
    def ratio(self) -> float:
        return self.peer_s / self.ours_s


def environment(name: str) -> Path:
    """The `bin` folder of an environment with requirements/NAME.txt. It is made again when that changes."""
    folder, wanted = ENVIRONMENTS / name, HERE / "requirements" / f"{name}.txt"
    if not (installed := folder / "installed.txt").exists() or installed.read_text() != wanted.read_text():
        print(f"installing {name}", file=sys.stderr, flush=True)
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", "--requirement", wanted], check=True)
        installed.write_text(wanted.read_text())
    return folder / "bin"


def pinned(name: str) -> str:
    """The peer and its version, as requirements/NAME.txt has them."""
    lines = (HERE / "requirements" / f"{name}.txt").read_text().splitlines()
    return next(line for line in lines if line.startswith(f"{name}==")).replace("==", " ")


def ask_peer(name: str, script: str, *arguments: object) -> Any:
    """Runs peers/SCRIPT in that environment. Its last line of output is JSON."""
    command = [environment(name) / "python", "-P", HERE / "peers" / script, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def raced(name: str, folder: Path) -> list[Result]:
    """In a fresh process with an empty cache, so that every compilation is seen."""
    os.environ["POLYTWIN_CACHE"] = str(folder / f"{name}-cache")
    return import_module(f"benchmarks.races.{name}").race(folder)
