"""Finding scenario and study files by name or path."""

from collections.abc import Iterable
from pathlib import Path

import yaml

import scenarios
from instruments.errors import InputError, nearest_hint

SUITES_FOLDER = Path(scenarios.__file__).with_name("suites")
STUDIES_FOLDER = SUITES_FOLDER.with_name("studies")
DEFAULT_SUITE = "smoke"


def built_in_suites() -> dict[str, list[Path]]:
    return {folder.name: _yaml_files(folder) for folder in sorted(SUITES_FOLDER.iterdir()) if folder.is_dir()}


def built_in_studies() -> dict[str, Path]:
    return {path.stem: path for path in _yaml_files(STUDIES_FOLDER)}


def words_under(key: str, built_in: Path) -> str:
    """Nothing else in the file is built or checked, which makes this several times as fast as a Document."""
    root = yaml.compose(built_in.read_bytes(), yaml.CBaseLoader)
    assert root
    return next(" ".join(value.value.split()) for name, value in root.value if name.value == key)


def find_study(target: str | Path) -> Path:
    studies = built_in_studies()
    if found := Path(target) if Path(target).is_file() else studies.get(str(target).casefold()):
        return found
    nearby = map(str, _yaml_files(Path(target).parent))
    raise InputError(f"{target}: no such study or file{nearest_hint(str(target), [*studies, *nearby])}")


def find_files(targets: Iterable[str | Path]) -> list[Path]:
    """A path wins over a built-in name."""
    return [path for target in list(targets) or [DEFAULT_SUITE] for path in _files_of(Path(target))]


def _files_of(target: Path) -> list[Path]:
    if target.is_file():
        return [target]
    if target.is_dir() and (found := _yaml_files(target)):
        return found
    suites = built_in_suites()
    built_in = suites | {
        path.stem: [path] for paths in (*suites.values(), built_in_studies().values()) for path in paths
    }
    if (name := str(target).casefold()) in built_in:
        return built_in[name]
    if target.is_dir():
        raise InputError(f"{target}: this folder holds no .yaml file")
    nearby = [str(path) for path in _yaml_files(target.parent)]
    hint = nearest_hint(str(target), nearby if target.suffix and nearby else [*built_in, *nearby])
    raise InputError(f"{target}: no such scenario, suite, file or folder{hint}")


def _yaml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.casefold() in (".yaml", ".yml") and path.is_file())
