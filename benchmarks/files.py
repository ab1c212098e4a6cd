"""Reading and converting a large wide table: python benchmarks/files.py [SPECTRA]"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

POINTS = (223, 500, 1000)
DISTINCT = 1000
READ = (
    "import pathlib, sys; from instruments.files.spectra import read_spectra; read_spectra(pathlib.Path(sys.argv[1]))"
)


def write_table(path: Path, spectra: int, points: int) -> None:
    values = np.random.default_rng(0).uniform(0.05, 0.95, (DISTINCT, points))
    rows = [",".join(f"{value:.5f}" for value in row) for row in values]
    with path.open("w") as file:
        print("id,label", *(f"{point:.2f}" for point in np.linspace(900, 1900, points)), sep=",", file=file)
        file.writelines(f"s{number},PE,{rows[number % DISTINCT]}\n" for number in range(spectra))


def measure(*arguments: str | Path) -> str:
    """A process of its own, from its start to its end."""
    start_s, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(sys.executable, [sys.executable, *arguments], os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit("it failed")
    cpu_s, peak_mib = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return f"{time.perf_counter() - start_s:.1f} s wall, {cpu_s:.1f} s CPU, {peak_mib:.0f} MiB"


def main(spectra: int) -> None:
    for points in POINTS:
        with tempfile.TemporaryDirectory() as folder:
            write_table(table := Path(folder, "table.csv"), spectra, points)
            print(f"{spectra:,} spectra of {points} points, {table.stat().st_size / 1e6:.0f} MB")
            print("  read   ", measure("-c", READ, table), flush=True)
            print("  convert", measure("-m", "hil", "convert", table, "--out", Path(folder, "out.csv")), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
