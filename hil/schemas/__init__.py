"""JSON Schemas of the files that users write, for their editors."""

from pathlib import Path

FOLDER = Path(__file__).parent
