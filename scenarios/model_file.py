"""A model is one safetensors file, with a versioned JSON manifest in its metadata. Reading it runs no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from instruments.errors import InputError

FORMAT_VERSION = 1
_MANIFEST_KEY = "polytwin"


@dataclass(frozen=True, eq=False)
class StoredModel:
    manifest: Mapping[str, Any]
    """At least `station`, `method`, `classes`, `devices` and `data_sha256`."""
    arrays: Mapping[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        manifest = json.dumps({**self.manifest, "version": FORMAT_VERSION})
        return save({name: array.copy(order="C") for name, array in self.arrays.items()}, {_MANIFEST_KEY: manifest})


def read_model(path: Path) -> StoredModel:
    try:
        with safe_open(path, "numpy") as file:
            manifest = json.loads((file.metadata() or {})[_MANIFEST_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version = manifest["version"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a polytwin model, or a damaged one ({error})") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: the model has format {version}; this polytwin reads {FORMAT_VERSION}. Upgrade it.")
    return StoredModel(manifest, arrays)
