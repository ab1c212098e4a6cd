"""Commands on runs that are recorded."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hil
from hil.afterwards import WINDOW_S
from hil.cli.options import AsJson, MethodChoice, RunFolder

app = typer.Typer()

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, a scenario's folder in it, or a recording.")]
Truth = Annotated[Path | None, typer.Option(metavar="TABLE", help="The laboratory's results.")]
Delay = Annotated[
    float | None, typer.Option(metavar="S", help="From the sensor to the sampling point. By default the bench's.")
]
Window = Annotated[float, typer.Option(metavar="S", help="The answers in this time are averaged for a sample.")]


@app.command()
def report(run: Run, truth: Truth = None, delay_s: Delay = None, window_s: Window = WINDOW_S) -> None:
    """Write a run's reports again from its recordings, which are only read. The exit status is the run's."""
    _end(hil.report(run, truth=truth, delay_s=delay_s, window_s=window_s))


@app.command()
def replay(run: Run, method: MethodChoice = None, out: RunFolder = None) -> None:
    """Run another method or model on recorded readings. The result is a run of its own."""
    from hil.reports.live import LiveView

    with LiveView() as view:
        replayed = hil.replay(run, method=method, out=out, progress=view.progress)
    notes = (
        f"{name}: {replayed.changed[name]} of {count} decisions differ from the recorded ones"
        for name, count in replayed.decisions.items()
    )
    _end(replayed.run, *notes)


@app.command()
def compare(
    baseline: Annotated[Path, typer.Argument(metavar="BASELINE", help="A run, its summary.json, or a folder of them.")],
    candidate: Annotated[Path, typer.Argument(metavar="CANDIDATE")],
    margin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[METRIC=]SIZE",
            help="How much worse a metric may be, in its own unit. 'material' names each material's error. "
            "By default a tenth of the baseline's error, and at least 0.02.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put two runs side by side, paired by scenario and seed. Exit status 1 on a regression."""
    from hil.reports.terminal import print_comparison

    try:
        margins = {name.strip(): float(size) for name, _, size in (each.rpartition("=") for each in margin or ())}
    except ValueError as error:
        raise hil.InputError(f"--margin: expected a number or METRIC=NUMBER; {error}") from error
    comparison = hil.compare(baseline, candidate, margins=margins)
    if as_json:
        print(json.dumps({"passed": comparison.passed, **asdict(comparison)}))
    else:
        print_comparison(comparison)
    raise typer.Exit(not comparison.passed)


@app.command()
def export(
    run: Run,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default 'tables', beside each recording.")] = None,
    truth: Truth = None,
    delay_s: Delay = None,
    window_s: Window = WINDOW_S,
) -> None:
    """Write a run's metrics, decisions, events, process values and spectra as CSV tables."""
    print(*hil.export(run, out=out, truth=truth, delay_s=delay_s, window_s=window_s), sep="\n")


def _end(result: hil.RunResult, *notes: str) -> None:
    from hil.reports.terminal import print_ending, print_scenario

    for scenario in result.scenarios:
        print_scenario(scenario)
    for note in notes:
        print(note)
    print_ending(result)
    raise typer.Exit(result.exit_status)
