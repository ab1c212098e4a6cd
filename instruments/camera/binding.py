"""The driver `opencv` in a bench file."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_serializer

from instruments.binding import Binding, Driver, Opener
from instruments.camera.newest import DEFAULT_TIMEOUT_S, without_secrets
from instruments.files.schema import anchored


def _source(typed: str, info: ValidationInfo) -> str:
    if "://" in typed or (typed := typed.removeprefix("/dev/video")).isdecimal():
        return typed
    return str(anchored(Path(typed), info).absolute())


class CameraBinding(Binding):
    address: Annotated[str, AfterValidator(_source)]
    timeout_s: Annotated[float, Field(ge=0.5, le=60)] = DEFAULT_TIMEOUT_S

    @field_serializer("address")
    def _as_recorded(self, address: str) -> str:
        return without_secrets(address)


DRIVER = Driver(
    {"camera": Opener(CameraBinding, lambda binding, ports, role: ports.camera(binding.address, binding.timeout_s))},
    "check that a video player can open this address, and then close the player",
)
