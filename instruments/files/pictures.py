"""Photographs."""

import warnings
from pathlib import Path

from PIL import Image

from instruments.camera.jpeg import decode
from instruments.errors import InputError, InvalidValue
from instruments.files.text import existing_file
from instruments.readings import Picture

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
MAX_MEGAPIXELS, MAX_PICTURE_MEGABYTES = 120, 200


def read_picture(path: Path) -> Picture:
    too_large = f"{path}: the picture is past the limit of {MAX_MEGAPIXELS} megapixels or {MAX_PICTURE_MEGABYTES} MB"
    try:
        # Pillow gives the size without decoding.
        with warnings.catch_warnings(action="ignore"), Image.open(existing_file(path)) as header:
            megapixels = header.width * header.height / 1e6
        if megapixels > MAX_MEGAPIXELS or path.stat().st_size > MAX_PICTURE_MEGABYTES * 1e6:
            raise InputError(too_large)
        picture = decode(path.read_bytes())
    except InvalidValue as error:
        raise InputError(str(error)) from error
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'not a JPEG, PNG, BMP, TIFF or WebP picture'}") from error
    if picture is None:
        raise InputError(f"{path}: the picture is damaged or cut short")
    return picture
