"""Messages are MessagePack. An array is extension type 1: a packed list of dtype, shape and raw bytes."""

import struct
from dataclasses import is_dataclass
from typing import Any

import msgpack
import numpy as np
from pydantic import BaseModel

FORMAT_VERSION = 1
PROFILE = "polytwin"
MESSAGE_ENCODING = "msgpack"
_ARRAY = 1

RECORD, MESSAGE = struct.Struct("<BQ"), struct.Struct("<BQHIQQ")
"""MCAP's opcode and length; for a message also its channel, sequence and two times. The library frames and reads every
other record, but takes five times as long over these."""


def pack(data: Any) -> bytes:
    return msgpack.packb(data, default=_packable)


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, ext_hook=_array)


def _packable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return msgpack.ExtType(_ARRAY, msgpack.packb((value.dtype.str, value.shape, value.tobytes())))
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value) or isinstance(value, BaseModel):
        return vars(value)
    raise TypeError(f"cannot record a {type(value).__name__}")


def _array(_: int, data: bytes) -> Any:
    dtype, shape, raw = msgpack.unpackb(data)
    return np.frombuffer(raw, dtype).reshape(shape)
