"""Reading a user's text file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import charset_normalizer

from instruments.errors import InputError, InvalidValue, nearest_hint

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
"""Tried first. Among all encodings, a lone °C or ü in a sea of numbers is taken for a Chinese character."""
PIECE_BYTES = 2**20


def existing_file(path: Path) -> Path:
    """Raises InvalidValue, with the nearest name in the same folder, unless `path` is a file."""
    if path.is_file():
        return path
    if path.exists():
        raise InvalidValue(f"'{path}' is not a file")
    siblings = [entry.name for entry in path.parent.glob(f"*{path.suffix}") if entry.is_file()]
    raise InvalidValue(f"no such file '{path}'{nearest_hint(path.name, siblings)}")


@contextmanager
def reading(path: Path, max_megabytes: int) -> Iterator[None]:
    """Around any read of a user's file."""
    try:
        if existing_file(path).stat().st_size > max_megabytes * 10**6:
            raise InputError(f"{path}: the file is larger than the limit of {max_megabytes} MB")
        yield
    except InvalidValue as error:
        raise InputError(str(error)) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: the text changes its encoding part of the way through; save it as UTF-8") from error


def read_text(path: Path, max_megabytes: int, encodings: list[str] = ENCODINGS) -> str:
    with reading(path, max_megabytes):
        return str(_decoded(path, path.read_bytes(), encodings))


@contextmanager
def open_text(path: Path, max_megabytes: int) -> Iterator[TextIO]:
    """For a file that is too large to hold. Its first piece that is not ASCII tells the encoding."""
    with reading(path, max_megabytes):
        with path.open("rb") as file:
            piece = next((each for each in iter(lambda: file.read(PIECE_BYTES), b"") if not each.isascii()), b"")
            while piece[-1:] > b"\x7f" and len(piece) < 2 * PIECE_BYTES and (more := file.read(4)):
                piece += more  # so as not to end within a character
        encoding = _decoded(path, piece, ENCODINGS).encoding
        with path.open(encoding="utf-8-sig" if encoding in ("ascii", "utf_8") else encoding) as text:
            yield text


def _decoded(path: Path, data: bytes, encodings: list[str]) -> charset_normalizer.CharsetMatch:
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings) or charset_normalizer.from_bytes(data)
    if not matches:
        raise InputError(f"{path}: this is not a text file")
    return max(matches, key=lambda match: match.encoding == "utf_8")  # valid UTF-8 is no accident, however odd it reads
