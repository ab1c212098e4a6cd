"""polytwin against its peers, on the same work in one run: python -m benchmarks.races [RACE]... [--out FILE]"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.races.arena import Result, raced

RACES = ("start", "record", "emulator", "synthesis", "pls_search", "analyser", "cnn_training")
"""Modules here, each with `race(folder) -> list[Result]`."""
TARGETS = {
    "pls-search": 10,
    "build": 100,
    "analyse-batch": 100,
    "analyse-one": 5,
    "cnn-training": 2,
    "synthesis-batch": 5,
    "synthesis-one": 2,
    "emulator": 2,
    "record": 7,
    "start": 1,
}


def spoken(result: Result) -> str:
    target = TARGETS[result.key]
    lines = [
        f"{result.key}: {result.ratio:.3g}x {result.peer} (target {target}x{', MISSED' * (result.ratio < target)})",
        f"ours {result.ours_s:.3g} s, the peer {result.peer_s:.3g} s",
    ]
    if result.ours_compiling_s or result.peer_compiling_s:
        cold = (result.peer_s + result.peer_compiling_s) / (result.ours_s + result.ours_compiling_s)
        both = f"ours {result.ours_compiling_s:.3g} s, the peer {result.peer_compiling_s:.3g} s"
        lines.append(f"compiling: {both}; with it, {cold:.3g}x")
    return "\n    ".join(filter(None, [*lines, result.agreement, result.note]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=", ".join(RACES))
    parser.add_argument("--out", type=Path, help="a JSON file of the ratios, by key")
    asked, ratios, status = parser.parse_args(), {}, 0
    with tempfile.TemporaryDirectory() as folder:
        for name in asked.races or RACES:
            try:
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    results = process.submit(raced, name, Path(folder)).result()
            except Exception as error:  # the other races still count
                print(f"{name}: no ratio: {error!r}", flush=True)
                status = 1
                continue
            print(*map(spoken, results), sep="\n", flush=True)
            ratios |= {result.key: round(result.ratio, 2) for result in results}
            if asked.out:
                asked.out.write_text(json.dumps(ratios, indent=2) + "\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
