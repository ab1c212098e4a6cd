"""The `hil` command. It only parses and prints."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NoReturn

import typer

from hil.cli import benches, calibration, files, identifying, models, runs, scenarios, studies
from hil.shadowing import refuse_if_shadowed

app = typer.Typer(
    help="Test a plastics-identification station on its digital twin, and through its real drivers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for group in (scenarios, studies, benches, runs, identifying, models, files, calibration):
    app.add_typer(group.app)


def main() -> None:
    gc.set_threshold(20_000)  # at the usual 700, importing JAX and scikit-learn costs half a second more
    try:
        refuse_if_shadowed()
    except ImportError as error:
        _exit(error, 2)

    from instruments.errors import InputError, InstrumentError, RecorderError

    try:
        with _short_lived() if sys.argv[1:2] in (["check"], ["list"]) else nullcontext():
            app(prog_name="hil")
    except InputError as error:
        _exit(error, 2)
    except (InstrumentError, RecorderError) as error:
        _exit(error, 3)


@contextmanager
def _short_lived() -> Iterator[None]:
    """Such a command mostly imports. Searching all that for garbage, now and at exit, takes a fifth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _exit(error: Exception, status: int) -> NoReturn:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(status)
