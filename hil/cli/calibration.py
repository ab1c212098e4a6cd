"""The command that fits the twin to measurements."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import AsJson

app = typer.Typer()


@app.command()
def calibrate(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="RUN|TABLE...", help="One run, or tables of raw dark, white and sample counts."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The YAML file. Its page is written beside it.")],
    station: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which station of the run. For tables, granulate or melt.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(metavar="NAME", help="For tables: the spectrometer's role. By default nir.")
    ] = None,
    materials: Annotated[Path | None, typer.Option(metavar="FILE", help="Recipes of your own samples.")] = None,
    full_scale_counts: Annotated[
        int | None, typer.Option(metavar="N", min=255, max=65535, help="For tables. By default 65535.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fit the twin's instrument parameters to a recording, and plot twin against measurement."""
    found = hil.calibrate(
        *sources, out=out, station=station, role=role, materials=materials, full_scale_counts=full_scale_counts
    )
    if as_json:
        print(json.dumps(asdict(found), default=str))
        return
    print(f"{found.source} ({found.data_source}), with 95 % intervals")
    width = max(map(len, found.parameters))
    for key, each in found.parameters.items():
        if each.is_determined:
            print(f"  {key:{width}}  {each.shown_value}" + f" +/- {each.shown_uncertainty}" * bool(each.uncertainty))
    if left_out := [each for each in found.parameters.values() if not each.is_determined]:
        print("Not determined, so the twin keeps its own")
        print(*(f"  {each.key:{width}}  {each.why_not}" for each in left_out), sep="\n")
    print(f"Wrote {found.path} and {found.page}. Start from it with --set world.calibration={found.path}")
