"""What python-seabreeze leaves to its caller. The figures are its own, and those of Ocean's C++ library."""

from dataclasses import dataclass
from enum import IntEnum

VENDOR_ID = 0x2457
SYNC = 0x69
SIGN_BIT = 0x8000
"""Each pixel comes with it flipped."""
FULL_SCALE_COUNTS = 65535


class Opcode(IntEnum):
    INITIALISE = 0x01
    INTEGRATION_MS = 0x02
    LAMP = 0x03
    READ_SLOT = 0x05
    ACQUIRE = 0x09
    TRIGGER_MODE = 0x0A
    STATUS = 0xFE


class Slot(IntEnum):
    SERIAL_NUMBER = 0
    WAVELENGTH = 1
    NONLINEARITY = 6
    NONLINEARITY_ORDER = 14
    SETTINGS = 17


@dataclass(frozen=True)
class UsbModel:
    name: str
    product_id: int
    pixel_count: int
    sent_words: int
    first_pixel: int
    """Where the wavelength polynomial's zero lies."""
    max_integration_s: float

    @property
    def spectrum_bytes(self) -> int:
        return 2 * self.sent_words + 1


NIRQUEST512 = UsbModel("NIRQuest512", 0x1026, 512, 512, 0, 120)
QE65_PRO = UsbModel("QE65 Pro", 0x1018, 1044, 1280, 10, 900)
