"""Galactic (Thermo) SPC: the new format in either byte order, and the old one."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from instruments.errors import InputError
from instruments.files.joining import joined
from instruments.files.measured import Meaning, Measured, Quantity, measured, named_after
from instruments.readings import Floats

NEW, NEW_BIG_ENDIAN, OLD = 0x4B, 0x4C, 0x4D
SHORT_VALUES, SEVERAL, OWN_AXES, STORED_AXIS = 0x01, 0x04, 0x40, 0x80
FLOATS = -128
"""In place of an exponent."""
HEADER_BYTES, OLD_HEADER_BYTES, SUBHEADER_BYTES = 512, 224, 32
AXES = {
    0: Meaning(),
    1: Meaning("1/cm"),
    2: Meaning("nm", axis_factor=1000),
    3: Meaning("nm"),
    13: Meaning("1/cm", "raman"),
    20: Meaning("nm", axis_factor=0.1),
}
OTHER_AXES = {4: "seconds", 5: "minutes", 6: "Hz", 9: "m/z", 10: "ppm", 14: "eV", 16: "diodes", 17: "channels"}
QUANTITIES: dict[int, Quantity] = {
    2: "absorbance",
    4: "counts",
    10: "absorbance",  # log(1/R)
    128: "transmittance",
    129: "reflectance",
}


def is_spc(head: bytes) -> bool:
    """The format has no signature but its version, which text can have too. Text has no zeros where counts do."""
    return len(head) > 1 and head[1] in (NEW, NEW_BIG_ENDIAN, OLD) and b"\0" in head[2:32]


class _Cursor:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data, self.offset = path, data, 0
        self.order = ">" if data[1] == NEW_BIG_ENDIAN else "<"

    def take(self, size: int, what: str) -> bytes:
        if size > len(self.data) - self.offset:
            cause = f"the file is cut short in {what}, which would end at byte {self.offset + size}"
            raise InputError(f"{self.path}: byte {len(self.data)}: {cause}")
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def fields(self, layout: str, size: int, what: str) -> tuple[Any, ...]:
        return struct.unpack_from(self.order + layout, self.take(size, what))

    def numbers(self, kind: str, count: int, what: str) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.frombuffer(self.take(count * int(kind[1]), what), self.order + kind).astype(float)


def read_spc(path: Path, data: bytes) -> Measured:
    cursor, is_old = _Cursor(path, data), data[1] == OLD
    if is_old:
        flags, exponent, points, first, last, x_type, y_type = cursor.fields("BxhfffBB", OLD_HEADER_BYTES, "its header")
        points = int(points) if 0 <= points < 2**31 else 0
        # It does not count its spectra.
        count = -((OLD_HEADER_BYTES - len(data)) // (SUBHEADER_BYTES + points * (2 if flags & SHORT_VALUES else 4)))
    else:
        header = cursor.fields("BxxbIddIBB", HEADER_BYTES, "its header")
        flags, exponent, points, first, last, count, x_type, y_type = header
    if x_type not in AXES:
        unit = OTHER_AXES.get(x_type, f"number {x_type}")
        raise InputError(f"{path}: the header gives the axis the unknown unit '{unit}'; use nm, µm, Å or 1/cm")
    if not (abs(first) < 1e100 and abs(last) < 1e100):
        raise InputError(f"{path}: the header is damaged: its axis runs from {first} to {last}")
    meaning, has_own_axes = AXES[x_type].of(Meaning("", QUANTITIES.get(y_type, ""))), flags & OWN_AXES
    axis = cursor.numbers("f4", points, "its axis") if flags & STORED_AXIS and not has_own_axes else None
    parts, spectra = [], []
    for number in range(1, max(count, 1) + 1 if flags & SEVERAL else 2):
        what = f"spectrum {number}"
        own_exponent, own_points = cursor.fields("xb14xI", SUBHEADER_BYTES, what)
        # Only a file of several spectra has an exponent for each.
        own_exponent = own_exponent if flags & SEVERAL and exponent != FLOATS else exponent
        if has_own_axes:
            own_axis = cursor.numbers("f4", own_points, what)
            values = _values(cursor, flags, own_exponent, own_points, what)
            parts.append(measured(path, 1, _as_typed(own_axis), values[None], meaning))
        else:
            spectra.append(_values(cursor, flags, own_exponent, points, what))
    if has_own_axes:
        return joined(parts).with_ids(named_after(path, len(parts)))
    axis = np.linspace(first, last, points) if axis is None else _as_typed(axis)
    return measured(path, 1, axis, np.array(spectra), meaning)


def _values(cursor: _Cursor, flags: int, exponent: int, points: int, what: str) -> Floats:
    if exponent == FLOATS:
        return cursor.numbers("f4", points, what)
    if not FLOATS < exponent < -FLOATS:
        raise InputError(f"{cursor.path}: the header is damaged: its exponent is {exponent}")
    if flags & SHORT_VALUES:
        return cursor.numbers("i2", points, what) * 2.0 ** (exponent - 16)
    if cursor.data[1] != OLD:
        return cursor.numbers("i4", points, what) * 2.0 ** (exponent - 32)
    high, low = cursor.numbers("i2", 2 * points, what).reshape(-1, 2).T  # the old format puts the high word first
    return (high * 2**16 + low % 2**16) * 2.0 ** (exponent - 32)


def _as_typed(axis: Floats) -> Floats:
    """176.36, and not the 176.36000061 that is nearest in 32 bits."""
    return axis.astype(np.float32).astype(str).astype(float)
