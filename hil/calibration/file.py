"""The calibration file."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from hil.calibration.parameter import Parameter
from instruments.files.document import Document
from twin.granulate.world import GranulateWorld
from twin.melt.world import MeltWorld
from twin.world import CalibrationFile, SpectralWorld

WORLDS: Mapping[str, type[SpectralWorld]] = {world.STATION: world for world in (GranulateWorld, MeltWorld)}
LINE_WIDTH = 110


def is_calibration(document: Document) -> bool:
    return "calibration_of" in map(str.casefold, document.data)


def check_calibration(document: Document) -> None:
    WORLDS[document.validate(CalibrationFile, document.data).calibration_of].calibrated_by(document)


def world_of(parameters: Sequence[Parameter]) -> dict[str, dict[str, Any]]:
    """What was determined, as a scenario's `world`."""
    world: dict[str, dict[str, Any]] = {}
    for parameter in parameters:
        if parameter.is_determined:
            world.setdefault(parameter.part, {})[parameter.name] = parameter.value
    return world


def text_of(station: str, source: str, parameters: Sequence[Parameter]) -> str:
    """Written by hand, because the uncertainties are comments."""
    lines = [
        "# Written by hil calibrate. A scenario starts from it with world.calibration. Intervals are 95 %.",
        "version: 1",
        f"calibration_of: {station}",
        f"source: {json.dumps(source)}",
        "world:",
    ]
    for part in dict.fromkeys(parameter.part for parameter in parameters):
        lines.append(f"  {part}:")
        for parameter in (each for each in parameters if each.part == part):
            if not parameter.is_determined:
                lines.append(f"    # {parameter.name} is not determined: {' '.join(parameter.why_not.split())}")
                continue
            value = _yaml(parameter.value)
            comment = f"  # +/- {parameter.shown_uncertainty}" if parameter.uncertainty else ""
            if len(value) <= LINE_WIDTH:
                lines.append(f"    {parameter.name}: {value}{comment}")
            else:
                wrapped = textwrap.wrap(value.replace(", ", ",").replace("],", "], "), LINE_WIDTH)
                lines += [f"    {parameter.name}:{comment}", *(f"      {line}" for line in wrapped)]
    return "\n".join([*lines, ""])


def _yaml(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    text = f"{value:.10g}"
    return text if "." in text else text.replace("e", ".0e")  # YAML 1.1 takes 1e-05 for a word
