"""Commands on instruments' files."""

from pathlib import Path
from typing import Annotated

import typer

import hil

app = typer.Typer()


@app.command()
def convert(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Tables, Excel, JCAMP-DX, SPC, or Ocean, Avantes, Wasatch or NIRscan."),
    ],
    out: Annotated[Path, typer.Option(metavar="TABLE.csv", help="It is never overwritten.")],
    unit: Annotated[
        str | None, typer.Option(metavar="nm|um|1/cm", help="Of the axis, where a file does not say.")
    ] = None,
    quantity: Annotated[
        str | None,
        typer.Option(
            metavar="Q",
            help="reflectance, transmittance, absorbance, raman or counts, where a file does not say or has several.",
        ),
    ] = None,
) -> None:
    """Write the spectra in instruments' files as one wide table."""
    print(hil.convert(*files, out=out, unit=unit, quantity=quantity))
