"""Commands on scenarios."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import Assignments, BenchChoice, MethodChoice, RunFolder, Seed

app = typer.Typer()


@app.command()
def run(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME|FILE|DIR]...", help="By default, the suite smoke.")
    ] = None,
    bench: BenchChoice = None,
    method: MethodChoice = None,
    seed: Seed = None,
    assignments: Assignments = None,
    out: RunFolder = None,
) -> None:
    """Run scenarios or suites.

    Exit status: 0 passed, 1 a check failed or nothing was checked, 2 bad input, 3 an instrument or the
    recorder failed, 128 + N on signal N.
    """
    from hil.reports.terminal import print_ending, print_scenario

    options = {"bench": bench, "method": method, "seed": seed, "overrides": assignments or (), "out": out}
    result = hil.run(*targets or (), live=True, on_result=print_scenario, **options)  # type: ignore[arg-type]
    print_ending(result)

    from hil.bench.timebases import ABANDONED

    if any(thread.name == ABANDONED for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(result.exit_status)  # a normal exit would crash a thread that is still inside JAX
    raise typer.Exit(result.exit_status)


@app.command()
def check(
    targets: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders or built-in names.")],
    bench: BenchChoice = None,
    assignments: Assignments = None,
) -> None:
    """Validate scenario, study, bench, materials and calibration files without touching a device."""
    for path in hil.check(*targets, bench=bench, overrides=assignments or ()):
        print(f"{path}: ok")


@app.command("list")
def list_contents() -> None:
    """Show the suites, studies, stations, metrics, drivers and materials that exist."""
    from hil.reports.listing import listing

    print(listing(hil.contents()))


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a project with a scenario, a bench, a test and a CI workflow."""
    print(*hil.init(folder), sep="\n")
    print("\nIn that folder, try 'pytest' and 'hil run tests'. Then edit bench.yaml for your rig.")
