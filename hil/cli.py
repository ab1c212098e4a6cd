"""The `hil` command. It only parses and prints."""

import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

import hil
from hil.shadowing import refuse_if_shadowed

app = typer.Typer(
    help="Test a plastics-identification station on its digital twin, and through its real drivers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a value, such as world.noise_scale=2."),
]


@app.command()
def run(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME|FILE|DIR]...", help="By default, the suite smoke.")
    ] = None,
    bench: Annotated[
        str,
        typer.Option(metavar="twin|wire|FILE", help="Virtual instruments, real drivers on emulators, or a bench file."),
    ] = "twin",
    method: Annotated[
        str | None,
        typer.Option(metavar="M", help="default, paper, a model's path, or package.module:factory."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="In place of the scenario's seed.")] = None,
    assignments: Assignments = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, a new folder in runs/.")] = None,
) -> None:
    """Run scenarios or suites.

    Exit status: 0 passed, 1 a check failed or nothing was checked, 2 bad input, 3 an instrument or the
    recorder failed, 128 + N on signal N.
    """
    from hil.report.terminal import print_ending, print_scenario, shown_progress

    with shown_progress() as progress:
        result = hil.run(
            *targets or (),
            bench=bench,
            method=method,
            seed=seed,
            overrides=assignments or (),
            out=out,
            progress=progress,
            on_result=print_scenario,
        )
    print_ending(result)
    raise typer.Exit(result.exit_status)


@app.command()
def check(
    targets: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders or built-in names.")],
    assignments: Assignments = None,
) -> None:
    """Validate scenario and materials files without touching a device."""
    for path in hil.check(*targets, overrides=assignments or ()):
        print(f"{path}: ok")


@app.command("list")
def list_contents() -> None:
    """Show the suites, stations, metrics, benches and materials that exist."""
    from hil.report.listing import listing

    print(listing(hil.contents()))


def main() -> None:
    try:
        refuse_if_shadowed()
    except ImportError as error:
        _exit(error, 2)

    from instruments.errors import InputError, RecorderError

    try:
        app(prog_name="hil")
    except InputError as error:
        _exit(error, 2)
    except RecorderError as error:
        _exit(error, 3)


def _exit(error: Exception, status: int) -> NoReturn:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(status)
