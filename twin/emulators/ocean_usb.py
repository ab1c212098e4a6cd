"""A virtual spectrometer as a pyusb backend with one device. It carries the real commands' bytes, but is not USB."""

import errno
import struct
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from simpy.events import Event
from usb.backend import IBackend
from usb.core import USBError, USBTimeoutError

from instruments.ocean_usb.protocol import FULL_SCALE_COUNTS, SIGN_BIT, SYNC, VENDOR_ID, Opcode, Slot, UsbModel
from twin.devices.spectrometer import VirtualSpectrometer
from twin.plant import Plant

COMMANDS, REPLIES, SPECTRA = ENDPOINTS = (0x01, 0x81, 0x82)
HIGH_SPEED, BULK = 0x80, 2
SLOT_BYTES = 15
STUCK_SPECTRA = 3


class _Descriptor(SimpleNamespace):
    """Fields that nothing here cares about are zero."""

    def __getattr__(self, name: str) -> int:
        return 0


class OceanUsbBackend(IBackend):  # type: ignore[misc]
    """Like the real ones, it ignores a bad command, and the first spectrum after a change has the old exposure."""

    def __init__(
        self, plant: Plant, spectrometer: VirtualSpectrometer, model: UsbModel, lamp_line: Callable[[bool], None]
    ) -> None:
        super().__init__()
        self._plant = plant
        self._spectrometer = spectrometer
        self._model = model
        self._lamp_line = lamp_line
        self._slots = _slots(spectrometer, model)
        self._integration_s = self._next_integration_s = 0.0
        self._fault, self._stale_left, self._spectra_taken = "", 0, 0
        self._initialise()

    def inject(self, fault: str) -> None:
        self._fault = fault

    def enumerate_devices(self) -> Iterator[int]:
        return iter([] if self._is_unplugged else [0])

    def get_device_descriptor(self, device: int) -> Any:
        return _Descriptor(idVendor=VENDOR_ID, idProduct=self._model.product_id, bNumConfigurations=1)

    def get_configuration_descriptor(self, device: int, configuration: int) -> Any:
        return _Descriptor(bNumInterfaces=1, bConfigurationValue=1)

    def get_interface_descriptor(self, device: int, interface: int, alternate: int, configuration: int) -> Any:
        if interface or alternate:
            raise IndexError
        return _Descriptor(bNumEndpoints=len(ENDPOINTS))

    def get_endpoint_descriptor(self, device: int, endpoint: int, *_: int) -> Any:
        return _Descriptor(bEndpointAddress=ENDPOINTS[endpoint], bmAttributes=BULK, wMaxPacketSize=512)

    def get_configuration(self, handle: int) -> int:
        return 1

    def open_device(self, device: int) -> int:
        return 1

    def _accept(self, *_: int) -> None:
        """There is no kernel driver, and nobody else to claim the device."""

    close_device = set_configuration = claim_interface = release_interface = _accept
    reset_device = is_kernel_driver_active = _accept

    def bulk_write(self, handle: int, endpoint: int, interface: int, data: array[int], timeout_ms: int) -> int:
        self._require_plugged_in()
        opcode, argument = data[0], int.from_bytes(data[1:], "little")
        match opcode:
            case Opcode.INITIALISE:
                self._initialise()
            case Opcode.INTEGRATION_MS if self._spectrometer.accepts(argument / 1000):
                self._next_integration_s = argument / 1000
                self._stale_left = STUCK_SPECTRA if self._fault == "stale_spectra" and self._spectra_taken else 1
            case Opcode.LAMP:
                self._lamp_line(bool(argument))
            case Opcode.READ_SLOT:
                self._replies.append(bytes(data) + self._slots.get(argument, b"").ljust(SLOT_BYTES, b"\0"))
            case Opcode.STATUS:
                integration_ms = round(1000 * self._next_integration_s)
                self._replies.append(struct.pack("<HL8xBx", self._model.pixel_count, integration_ms, HIGH_SPEED))
            case Opcode.ACQUIRE if self._fault != "no_spectrum":
                self._spectra.append(self._spectrometer.expose(self._integration_s, 1))
                self._spectra_taken, self._stale_left = self._spectra_taken + 1, self._stale_left - 1
                if self._stale_left <= 0:
                    self._integration_s = self._next_integration_s
        return len(data)

    def bulk_read(self, handle: int, endpoint: int, interface: int, buffer: array[int], timeout_ms: int) -> int:
        self._require_plugged_in()
        if endpoint == SPECTRA and self._fault == "overflow":
            self._fault = ""
            raise USBError("Overflow", errno=errno.EOVERFLOW)
        if endpoint == SPECTRA and self._spectra:
            self._plant.wait(self._spectra[0] | self._plant.env.timeout(timeout_ms / 1000))
        elif not self._replies:
            self._plant.sleep(timeout_ms / 1000)

        if endpoint == REPLIES and self._replies:
            data = self._replies.popleft()
        elif endpoint == SPECTRA and self._spectra and self._spectra[0].triggered:
            exposure: Any = self._spectra.popleft()
            words = np.pad(exposure.value.counts, (0, self._model.sent_words - self._model.pixel_count)) ^ SIGN_BIT
            data = words.astype("<u2").tobytes() + bytes([SYNC])
        else:
            raise USBTimeoutError("Operation timed out", errno=errno.ETIMEDOUT)
        data = data[: len(buffer)]
        buffer[: len(data)] = array("B", data)
        return len(data)

    def _initialise(self) -> None:
        self._integration_s = self._next_integration_s = self._spectrometer.detector.min_integration_s
        self._spectra_taken = 0
        self._replies: deque[bytes] = deque()
        self._spectra: deque[Event] = deque()
        self._lamp_line(False)

    @property
    def _is_unplugged(self) -> bool:
        return self._spectrometer.is_unplugged or self._fault == "unplugged"

    def _require_plugged_in(self) -> None:
        if self._is_unplugged:
            raise USBError("No such device (it may have been disconnected)", errno=errno.ENODEV)


def _slots(spectrometer: VirtualSpectrometer, model: UsbModel) -> dict[int, bytes]:
    detector = spectrometer.detector
    wavelength = Polynomial(detector.wavelength_coefficients)(Polynomial([model.first_pixel, 1]))
    numbers = dict(enumerate([*wavelength.coef, 0, 0][:4], Slot.WAVELENGTH))
    numbers |= dict(enumerate(detector.nonlinearity, Slot.NONLINEARITY))
    numbers[Slot.NONLINEARITY_ORDER] = len(detector.nonlinearity) - 1
    return {slot: f"{number:.8g}".encode() for slot, number in numbers.items()} | {
        Slot.SERIAL_NUMBER: spectrometer.identify().serial_number.encode(),
        Slot.SETTINGS: struct.pack("<BBhL", True, True, -100, FULL_SCALE_COUNTS),
    }
