"""The base of every section of a user's YAML file."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.text import existing_file

SHARE_TOLERANCE_PCT = 0.11  # three times 33.3 will do


class Schema(BaseModel):
    """Frozen and strict about names, though not about their letter case."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _spell_names(cls, section: Any) -> Any:
        if not isinstance(section, dict):
            return {} if section is None else section
        fields, spelt = cls.model_fields, {}
        for typed, value in section.items():
            key = known_name(typed, fields, "key", typed)
            annotation = fields[key].annotation
            if isinstance(value, str) and (choices := _choices(annotation)):
                value = known_name(value, choices, key, typed)
            if isinstance(value, bool) and annotation is not bool:
                raise InvalidValue(f"{key} cannot be {str(value).lower()}", typed)
            spelt[key] = value
        return spelt


def _choices(annotation: Any) -> list[str]:
    """The words of a Literal, or of an optional one."""
    literals = [option for option in (annotation, *get_args(annotation)) if get_origin(option) is Literal]
    return [choice for literal in literals for choice in get_args(literal) if isinstance(choice, str)]


def _adding_up(shares_pct: dict[str, float]) -> dict[str, float]:
    total_pct = sum(shares_pct.values())
    if abs(total_pct - 100) > SHARE_TOLERANCE_PCT:
        raise InvalidValue(f"the shares add up to {total_pct:g}, not 100")
    return {name: share * 100 / total_pct for name, share in shares_pct.items() if share > 0}


def anchored(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("anchor", Path)(path).expanduser()


def _found(path: Path, info: ValidationInfo) -> Path:
    return existing_file(anchored(path, info)).resolve()


def _plain(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise InvalidValue("a name holds up to 100 letters, digits, hyphens and underscores")
    return name


NonNegative = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Percent = Annotated[float, Field(ge=0, le=100)]
Scale = Annotated[float, Field(ge=0, le=1000)]
"""A multiplier on one of the twin's effects: 1 is as calibrated, 0 is none."""
Spread = Annotated[float, Field(ge=0, le=5)]
SharesPct = Annotated[dict[str, Percent], AfterValidator(_adding_up)]
InputFile = Annotated[Path, AfterValidator(_found)]
"""Relative to the file that names it or, when it comes from the command line, to the working folder."""
PlainName = Annotated[str, AfterValidator(_plain)]
"""Safe as a folder's name and as a part of a topic."""
