"""Commands on benches."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import AsJson, Assignments, Seed

app = typer.Typer()

BenchFile = Annotated[str, typer.Option(metavar="FILE", help="The bench file.")]


@app.command()
def doctor(bench: BenchFile, as_json: AsJson = False) -> None:
    """Identify every device without moving anything. Exit status 3 if one has a problem."""
    _end(hil.doctor(bench), as_json)


@app.command()
def safe(bench: BenchFile, as_json: AsJson = False) -> None:
    """Stop every device that the bench controls. Exit status 3 if one is not confirmed safe."""
    _end(hil.safe(bench), as_json)


@app.command()
def serve(
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="It gives the stations and their worlds.")],
    out: Annotated[Path, typer.Option(metavar="BENCH", help="Written once the devices are ready.")],
    seed: Seed = None,
    assignments: Assignments = None,
) -> None:
    """Serve the twin's devices on this computer, in real time, until stopped."""
    from hil.bench.serving import serve_until_stopped
    from hil.interruption import Interruption
    from hil.results import EXIT_SIGNAL_BASE

    interruption = Interruption()
    with interruption.caught(), hil.served(scenario, out=out, seed=seed, overrides=assignments or ()) as check:
        print(f"Serving until Ctrl-C. The addresses are in {out}; try: hil doctor --bench {out}", file=sys.stderr)
        signal_number = serve_until_stopped(check, interruption)
    raise typer.Exit(EXIT_SIGNAL_BASE + signal_number)


def _end(findings: Sequence[hil.Finding], as_json: bool) -> None:
    from hil.reports.terminal import print_findings
    from hil.results import EXIT_INSTRUMENT

    if as_json:
        print(json.dumps(list(map(asdict, findings))))
    else:
        print_findings(findings)
    raise typer.Exit(EXIT_INSTRUMENT * any(each.problem for each in findings))
