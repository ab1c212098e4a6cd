"""The twin's own YAML files."""

from pathlib import Path
from typing import Any

import yaml


def read_data(name: str) -> Any:
    """Twice as fast as a Document, which keeps each value's line for complaints about a user's file."""
    return yaml.load((Path(__file__).parent / name).read_bytes(), yaml.CSafeLoader)
