"""Writes the schemas afresh, with every installed station and driver."""

import json
from argparse import ArgumentParser
from pathlib import Path

from hil.shadowing import refuse_if_shadowed

parser = ArgumentParser(prog="python -m hil.schemas", description=__doc__)
parser.add_argument("folder", type=Path, help="where they go")
folder = parser.parse_args().folder
try:
    refuse_if_shadowed()
    from hil.schemas.files import schemas

    folder.mkdir(parents=True, exist_ok=True)
    for name, schema in schemas().items():
        (folder / name).write_text(json.dumps(schema, ensure_ascii=False) + "\n", "utf-8")
except ImportError as error:
    parser.error(str(error))
except OSError as error:
    parser.error(f"{error.filename}: cannot write: {error.strerror}")
