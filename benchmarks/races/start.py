"""How long a command takes to answer, against labgrid's client."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.races.arena import Disagreement, Result, environment, pinned

ROUNDS = 15
OURS = {"--help": "Usage: hil", "list": "granulate-smoke", "check smoke": "granulate-smoke.yaml: ok"}
"""With words that each must print."""
PEER = "labgrid-client --help"


def race(folder: Path) -> list[Result]:
    hil = Path(sys.executable).with_name("hil")
    commands = {f"hil {line}": ([hil, *line.split()], words) for line, words in OURS.items()}
    commands[PEER] = [environment("labgrid") / "labgrid-client", "--help"], "usage: labgrid-client"
    # Both sides start with no bytecode and keep what they compile, however they were installed.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

    def seconds(name: str) -> float:
        (command, words), start_s = commands[name], time.perf_counter()
        bytecode = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode" / name)}
        printed = subprocess.check_output(command, env=variables | bytecode, cwd=folder, text=True)
        if words not in printed:
            raise Disagreement(f"{name} did not print '{words}'")
        return time.perf_counter() - start_s

    first_s = {name: seconds(name) for name in commands}
    rounds = [{name: seconds(name) for name in commands} for _ in range(ROUNDS)]
    usual_s = {name: median(each[name] for each in rounds) for name in commands}
    peer_s, slowest = usual_s.pop(PEER), max(usual_s, key=usual_s.__getitem__)
    each = ", ".join(f"{name} {time_s:.3f} s ({peer_s / time_s:.2f}x)" for name, time_s in usual_s.items())
    return [
        Result(
            "start",
            f"{pinned('labgrid')}, '{PEER}'",
            usual_s[slowest],
            peer_s,
            "the commands answer different questions; each exits with 0 and prints what it should",
            max(first_s[slowest] - usual_s[slowest], 0),
            max(first_s[PEER] - peer_s, 0),
            f"the slowest of {each}; medians of {ROUNDS}, taken in turn",
        )
    ]
