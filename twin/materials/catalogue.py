"""The built-in recipes, joined by a user's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from instruments.files.document import Document
from instruments.files.schema import Schema
from twin.data_files import read_data
from twin.materials.recipe import Recipe

EVERY_SHELF = ("grades", "granulates")


class MaterialsFile(Schema):
    version: Literal[1] = 1
    materials: dict[str, Recipe]


def load_catalogue(users_file: Path | None = None, shelves: Sequence[str] = ("granulates",)) -> dict[str, Recipe]:
    """A user's recipe replaces a built-in one of the same name."""
    own = _read(users_file) if users_file else {}
    replaced = {name.casefold() for name in own}
    built_in = {name: recipe for shelf in shelves for name, recipe in _built_in(shelf).items()}
    return {name: recipe for name, recipe in built_in.items() if name.casefold() not in replaced} | own


@cache
def _built_in(shelf: str) -> dict[str, Recipe]:
    return MaterialsFile.model_validate(read_data(f"materials/{shelf}.yaml")).materials


def _read(path: Path) -> dict[str, Recipe]:
    document = Document(path)
    return document.validate(MaterialsFile, document.data).materials
