"""The `--method` option: a built-in method, a model's path, or a user's factory."""

import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hil.station import Method
from instruments.errors import InputError, nearest_hint

BUILT_IN = ("default", "paper")

MethodChoice = str | Path | Callable[[], Any]


def parse_method(choice: MethodChoice) -> Method | Path:
    if callable(choice):
        return Method(f"{choice.__module__}:{getattr(choice, '__qualname__', 'factory')}", choice)
    text = str(choice)
    if text.casefold() in BUILT_IN:
        return Method(text.casefold())
    if Path(text).is_file():
        return Path(text).resolve()
    if re.fullmatch(r"\w+(\.\w+)*:\w+", text):
        return Method(text, _imported(text))
    raise InputError(
        f"--method {text}: not a method, a model file or package.module:factory{nearest_hint(text, BUILT_IN)}"
    )


def _imported(text: str) -> Callable[[], Any]:
    module_name, _, name = text.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # last, so that nothing there shadows an installed package
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(f"--method {text}: cannot import {module_name}: {type(error).__name__}: {error}") from error
    if not callable(factory := getattr(module, name, None)):
        callables = [key for key, value in vars(module).items() if callable(value)]
        raise InputError(f"--method {text}: {module.__file__} has no factory '{name}'{nearest_hint(name, callables)}")
    return factory
