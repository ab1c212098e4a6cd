"""Calling a user's own estimator."""

from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from traceback import extract_tb
from typing import Any

Complaint = Callable[[str], Exception]
"""Makes the error for when the estimator misbehaves."""


@contextmanager
def blamed(step: str, complaint: Complaint) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _, *theirs = (frame for frame in extract_tb(error.__traceback__) if frame.name != "blamed")
        where = f" at {theirs[-1].filename}:{theirs[-1].lineno}" if theirs else ""
        raise complaint(f"{step} failed{where}: {type(error).__name__}: {error}") from error


def wanted_by(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    # Annotations stay text, because they may name what is imported for type checkers only.
    parameters = signature(function, annotation_format=Format.STRING).parameters
    return {name: value for name, value in offered.items() if name in parameters}
