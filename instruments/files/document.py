"""A YAML file that remembers the line of each value, so that every complaint can name it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from instruments.errors import InputError, InvalidValue, Place
from instruments.files.text import read_text

MAX_MEGABYTES = 5
MAX_DEPTH = 20
MAX_VALUES = 500_000

_KEPT_AS_TEXT = re.compile(r"[-+]?0\d+|[\d.]+(:[\d.]+)+|(?i:yes|no|on|off)|\d{4}-\d\d-\d\d")
"""YAML 1.1 would read 010 as eight, 1:30 as ninety, and a material named NO as false."""


def _folded(place: Place) -> Place:
    return tuple(str(step).strip().casefold() for step in place)


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._origins: dict[Place, str] = {}
        self._typed_on_command_line: set[Path] = set()
        self._value_count = 0
        self.data = self._parse(read_text(path, MAX_MEGABYTES), (), None)
        if not isinstance(self.data, dict):
            raise InputError(f"{path}:1: expected keys and values, such as 'name: ...'")

    def override(self, key: str, text: str) -> None:
        """Apply `--set KEY=VALUE`, where the key is dotted and the value is YAML."""
        origin, steps, section = f"{self.path}: --set {key}", key.split("."), self.data
        for depth, step in enumerate(steps, start=1):
            slot: str | int
            if isinstance(section, list) and step.isdecimal() and int(step) < len(section):
                slot = int(step)
            elif isinstance(section, dict):
                slot = next((old for old in section if _folded((old,)) == _folded((step,))), step)
                if section.get(slot) is None:
                    section[slot] = {}
                    self._origins[_folded(tuple(steps[:depth]))] = origin
            else:
                raise InputError(f"{origin}: '{'.'.join(steps[: depth - 1])}' has no entry '{step}'")
            if depth == len(steps):
                section[slot] = self._parse(text, tuple(steps), origin)
                self._origins[_folded(tuple(steps))] = origin
            section = section[slot]

    def remove(self, *keys: str) -> None:
        """The entry at the end of these keys, if there is one."""
        section = self.data
        for depth, key in enumerate(keys, start=1):
            if not isinstance(section, dict):
                return
            slot = next((old for old in section if _folded((old,)) == _folded((key,))), None)
            section = section.pop(slot, None) if depth == len(keys) else section.get(slot)

    def validate[Model: BaseModel](self, model: type[Model], section: Any, *place: str | int) -> Model:
        try:
            return model.model_validate(section, context={"anchor": self._anchor})
        except ValidationError as failure:
            error = failure.errors()[0]
            place += error["loc"]
            if isinstance(cause := error.get("ctx", {}).get("error"), InvalidValue):
                raise self.error(str(cause), *place, *cause.place) from failure
            if error["type"] == "missing":
                raise self.error(f"'{place[-1]}' is missing", *place[:-1]) from failure
            message = re.sub(r"^Input| or instance of \w+|, unable to parse.*", "", error["msg"]).strip()
            found = "empty" if error["input"] is None else repr(str(error["input"])[:60])
            raise self.error(f"{message}, but it is {found}", *place) from failure

    @contextmanager
    def blaming(self, *place: str | int) -> Iterator[None]:
        """Give the file and line to an InvalidValue raised about the section at `place`."""
        try:
            yield
        except InvalidValue as cause:
            raise self.error(str(cause), *place, *cause.place) from cause

    def error(self, cause: str, *place: str | int) -> InputError:
        known = next((place[:n] for n in range(len(place), 0, -1) if _folded(place[:n]) in self._origins), ())
        origin = self._origins.get(_folded(known), f"{self.path}:1")
        dotted = ".".join(str(step)[:100] for step in place)
        return InputError(f"{origin}: {cause}" if origin.endswith(dotted) else f"{origin}: {dotted}: {cause}")

    def _anchor(self, path: Path) -> Path:
        return path if path in self._typed_on_command_line else self.path.parent / path.expanduser()

    def _parse(self, text: str, place: Place, origin: str | None) -> Any:
        try:
            depth = 0
            # The composer recurses, so measure the nesting on the flat stream of events first.
            for event in yaml.parse(text, yaml.CSafeLoader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_DEPTH:
                    raise InputError(f"{origin or self.path}: nested deeper than the limit of {MAX_DEPTH}")
            loader = yaml.CSafeLoader(text)
            root = loader.get_single_node()
            return None if root is None else self._build(loader, root, place, origin)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            is_tabbed = re.match(r" *\t", "".join(text.splitlines()[line - 1 : line]))
            problem = "indent with spaces, not tabs" if is_tabbed else error.problem
            raise InputError(f"{origin or f'{self.path}:{line}'}: not valid YAML: {problem}") from error
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(f"{origin or self.path}: not valid YAML: {error}") from error

    def _build(self, loader: yaml.CSafeLoader, node: yaml.Node, place: Place, origin: str | None) -> Any:
        self._value_count += 1
        if self._value_count > MAX_VALUES or len(place) > MAX_DEPTH:
            raise InputError(f"{self.path}: past the limit of {MAX_VALUES} values, nested {MAX_DEPTH} deep")
        if isinstance(node, yaml.ScalarNode):
            if origin:
                self._typed_on_command_line.add(Path(node.value))
            return node.value if _KEPT_AS_TEXT.fullmatch(node.value) else loader.construct_object(node)
        is_mapping = isinstance(node, yaml.MappingNode)
        built: dict[Any, Any] = {}
        seen: set[Place] = set()
        parent = _folded(place)
        for index, entry in enumerate(node.value):
            key_node, value_node = entry if is_mapping else (entry, entry)
            key = str(key_node.value) if is_mapping else index
            here = (*parent, str(key).strip().casefold())
            self._origins[here] = origin or f"{self.path}:{key_node.start_mark.line + 1}"
            if is_mapping and str(key).isdecimal() and value_node.value == "":
                raise self.error(f"stray '{key}': write a decimal point, not a comma", *place)
            if here in seen:
                raise self.error("given twice", *place, key)
            seen.add(here)
            built[key] = self._build(loader, value_node, (*place, key), origin)
        return built if is_mapping else list(built.values())
