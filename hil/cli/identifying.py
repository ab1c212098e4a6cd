"""The command on spectra that need no training."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import AsJson

app = typer.Typer()


@app.command()
def identify(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="NIR or Raman spectra, in any supported file.")
    ],
    kind: Annotated[
        str | None,
        typer.Option(metavar="reflectance|absorbance|raman", help="By default, what the file says or its bands show."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Name the polymer family in measured spectra, with no training data."""
    answers = hil.identify(*files, kind=kind)
    if errors := [each.axis_error for each in answers if each.axis_error]:
        places = " and ".join(f"{error:+g} at {place}" for place, error in errors[0].items())
        print(f"The axis of {len(errors)} spectra is off, and was corrected; the first by {places}.", file=sys.stderr)
    if as_json:
        print(json.dumps([{key: getattr(each, key) for key in each.__slots__} for each in answers]))
    else:
        print(
            *(f"{each.id}\t{each.polymer or '-'}\t{each.confidence:.3f}\t{each.reason}".rstrip() for each in answers),
            sep="\n",
        )
