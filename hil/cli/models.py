"""Commands on one's own measurements."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.cli.options import AsJson

app = typer.Typer()

Backbone = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder with the weights of timm's ResNet-18, in place of the hub.")
]


@app.command()
def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Its column 'file' names the photographs.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="Holds the classes.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write.")],
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rows that share a value are tested together.")
    ] = None,
    backbone: Backbone = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="For the folds.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Fit a classifier to your own photographs, and cross-validate it."""
    from hil.reports.live import LiveView
    from hil.reports.terminal import print_trained

    with LiveView() as view:
        trained = hil.train(
            table, target=target, out=out, group=group, backbone=backbone, seed=seed, progress=view.progress
        )
    if as_json:
        recalls = {name: asdict(recall) for name, recall in trained.recalls.items()}
        print(
            json.dumps({"model": str(out), "cv": {"balanced_accuracy": trained.balanced_accuracy, "recall": recalls}})
        )
    else:
        print_trained(trained)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From hil train.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Photographs, or tables that list them.")],
    backbone: Backbone = None,
    as_json: AsJson = False,
) -> None:
    """Name the class of each photograph."""
    from hil.reports.live import LiveView

    with LiveView() as view:
        predictions = hil.predict(model, *files, backbone=backbone, progress=view.progress)
    lines = (f"{each.id}\t{each.value}\t{each.confidence:.3f}" for each in predictions)
    print(json.dumps(list(map(asdict, predictions))) if as_json else "\n".join(lines))
