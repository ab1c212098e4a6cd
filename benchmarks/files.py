"""Reading and converting a large wide table: python benchmarks/files.py [SPECTRA]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import spent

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


def measure(*arguments: str, folder: Path) -> str:
    """A process of its own, from its start to its end."""
    if (child := spent(*arguments, folder=folder, cache=folder / "cache")).status:
        sys.exit("it failed")
    return f"{child.wall_s:.1f} s wall, {child.cpu_s:.1f} s CPU, {child.peak_mib:.0f} MiB"


def main(spectra: int) -> None:
    for points in POINTS:
        with tempfile.TemporaryDirectory() as folder:
            write_table(table := Path(folder, "table.csv"), spectra, points)
            print(f"{spectra:,} spectra of {points} points, {table.stat().st_size / 1e6:.0f} MB")
            print("  read   ", measure("-c", READ, table.name, folder=table.parent), flush=True)
            print(
                "  convert",
                measure("-m", "hil", "convert", table.name, "--out", "out.csv", folder=table.parent),
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
