"""Commands on one's own measurements."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import hil
from hil.cli.options import AsJson

app = typer.Typer()

Backbone = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder with the weights of timm's ResNet-18, in place of the hub.")
]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="From hil train.")]
Out = Annotated[Path, typer.Option(metavar="MODEL", help="The file to write.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="For the folds.")]


@app.command()
def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A wide table, or one with a column 'file'.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="Holds the classes or numbers.")],
    out: Out,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rows that share a value are tested together.")
    ] = None,
    task: Annotated[
        Literal["classes", "numbers"] | None, typer.Option(help="By default, as the target's cells suggest.")
    ] = None,
    axis_range: Annotated[
        tuple[float, float] | None, typer.Option("--range", metavar="LOW HIGH", help="The part of the axis to use.")
    ] = None,
    backbone: Backbone = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit and cross-validate a model on your own spectra, DMA traces or photographs."""
    from hil.reports.live import LiveView
    from hil.reports.terminal import print_trained

    with LiveView() as view:
        trained = hil.train(
            table,
            target=target,
            out=out,
            group=group,
            task=task,
            axis_range=axis_range,
            backbone=backbone,
            seed=seed,
            progress=view.progress,
        )
    if not as_json:
        print_trained(trained)
        return
    said = asdict(trained)
    figure, recalls = said.pop("figure"), said.pop("recalls")
    cv = {"balanced_accuracy": figure["value"], "recall": recalls} if recalls else {"rmse": figure["value"]}
    cv |= {"low": figure["low"], "high": figure["high"], "guessing": said.pop("guessing")}
    print(json.dumps({"model": said.pop("path"), "cv": cv, **said}, default=str))


@app.command()
def predict(
    model: Model,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Measurements, or tables of them.")],
    backbone: Backbone = None,
    as_json: AsJson = False,
) -> None:
    """Apply a model, and flag what lies outside its training data."""
    from hil.reports.live import LiveView

    with LiveView() as view:
        predictions = hil.predict(model, *files, backbone=backbone, progress=view.progress)
    if as_json:
        print(json.dumps(list(map(vars, predictions))))
        return
    for each in predictions:
        value = f"{each.value:.6g}" if isinstance(each.value, float) else each.value or "-"
        confidence = [] if each.confidence is None else [f"{each.confidence:.3f}"]
        print(each.id, value, *confidence, *[f"outside: {each.reason}"] * each.outside, sep="\t")


@app.command()
def transfer(
    model: Model,
    first: Annotated[Path, typer.Option("--from", metavar="TABLE", help="Standards on the model's instrument.")],
    second: Annotated[Path, typer.Option("--to", metavar="TABLE", help="The same standards on the new one.")],
    out: Out,
    pair: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Names a standard in both tables, in place of the id.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Carry a model to another spectrometer, from a few standards that both have measured."""
    from hil.reports.live import LiveView

    with LiveView() as view:
        done = hil.transfer(model, first=first, second=second, out=out, pair=pair, seed=seed, progress=view.progress)
    if as_json:
        said = asdict(done)
        print(json.dumps({"model": said.pop("path"), **said}, default=str))
        return
    print(f"The instruments differ by {done.form}, from {done.standards} standards")
    print(f"Their answers for those were {done.before:.3g} apart, and are now {done.after:.3g}; others will be further")
    print(f"Wrote {done.path}")
