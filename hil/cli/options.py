"""What several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a value, such as world.noise_scale=2."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
BenchChoice = Annotated[
    str | None,
    typer.Option(metavar="twin|wire|FILE", help="Virtual instruments, real drivers on emulators, or a bench file."),
]
MethodChoice = Annotated[
    str | None, typer.Option(metavar="M", help="default, paper, a model's path, or package.module:factory.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", min=0, help="In place of the scenario's seed.")]
RunFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="By default, a new folder in runs/.")]
