"""What-if studies."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import Assignments, MethodChoice

app = typer.Typer()


@app.command()
def study(
    target: Annotated[str, typer.Argument(metavar="NAME|FILE", help="'hil list' names the built-in studies.")],
    method: MethodChoice = None,
    assignments: Assignments = None,
    replicates: Annotated[int | None, typer.Option(metavar="N", min=1, help="In place of the study's.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="Of the first replicate.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="By default, one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster to run on.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, a new folder in runs/. A study there is resumed.")
    ] = None,
) -> None:
    """Answer a what-if: run a scenario over many settings, and write results.csv and report.html.

    Exit status: 0 every run gave an answer, 1 some gave none, 2 bad input, 3 the disk or the scheduler failed,
    128 + N on signal N.
    """
    from hil.reports.live import LiveView
    from hil.reports.terminal import print_study

    with LiveView() as view:
        result = hil.study(
            target,
            method=method,
            overrides=assignments or (),
            replicates=replicates,
            seed=seed,
            out=out,
            workers=workers,
            scheduler=scheduler,
            progress=view.progress,
            notify=lambda text: print(text, file=sys.stderr, flush=True),
        )
    print_study(result)
    raise typer.Exit(result.exit_status)
