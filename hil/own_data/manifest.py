"""What a model from `hil train` says of itself. This is quick to import."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from instruments.errors import InputError
from instruments.files.measured import Quantity


class About(BaseModel, frozen=True):
    kind: Literal["trained"] = "trained"
    sort: Literal["spectra", "sweeps", "photographs"]
    target: str
    classes: list[str]
    """Empty for numbers."""
    unit: str = ""
    quantity: Quantity = ""
    is_percent: bool = False
    backbone: str | None = None
    backbone_sha256: str | None = None
    data: str
    data_sha256: str
    target_range: tuple[float, float] | None = None


def about(manifest: Mapping[str, Any], name: object) -> About:
    if "station" in manifest:
        raise InputError(f"{name}: this is a station's model, for hil run --method; hil train makes one for this")
    try:
        return About.model_validate(manifest)
    except ValidationError as error:
        raise InputError(f"{name}: this version of polytwin cannot read the model; train it again") from error
