"""A NIRQuest512 or a QE65 Pro, through python-seabreeze's Python backend."""

import errno
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import usb.core
from seabreeze.pyseabreeze.devices import SeaBreezeDevice
from seabreeze.pyseabreeze.exceptions import SeaBreezeError
from seabreeze.pyseabreeze.transport import USBTransportError, USBTransportHandle

from instruments.averaging import mean_counts
from instruments.clock import Clock
from instruments.errors import InstrumentError, Recovered, unheard
from instruments.ocean_usb.protocol import FULL_SCALE_COUNTS, SIGN_BIT, SYNC, VENDOR_ID, Opcode, Slot, UsbModel
from instruments.readings import Ints, RawSpectrum, SpectrometerInfo

REPLY_TIMEOUT_S = 2.0
TIMEABLE_MS, MOST_STALE = 100, 8
"""A spectrum's delay tells two exposures apart if they differ by this much."""


class UsbSpectrometer:
    """Also a Lamp, through its lamp line. It opens the device when first used, and again after any failure.

    The device is found through pyusb, because seabreeze's own listing sends discovery packets to the network.
    A backend of None is the computer's own USB.
    """

    def __init__(
        self,
        backend: Any,
        clock: Clock,
        model: UsbModel,
        role: str,
        stale_spectra: int = 1,
        recovered: Recovered = unheard,
    ) -> None:
        self._backend = backend
        self._clock = clock
        self._recovered = recovered
        self._model = model
        self._name = f"{role} (USB, {model.name})"
        self._stale_spectra = stale_spectra
        self._device: Any = None
        self._features: Any = None
        self._serial_number = ""
        self._integration_ms = self._longest_ms = 0
        self._averages: int | None = None
        self._is_stale = True
        self._lamp_is_on = False

    def identify(self) -> SpectrometerInfo:
        with self._opened() as device:
            wavelength_nm = device.f.spectrometer.get_wavelengths()[: self._model.pixel_count]
            if not (np.diff(wavelength_nm) > 0).all():
                raise ValueError("its wavelength calibration does not rise from pixel to pixel")
            slot = device.f.eeprom.eeprom_read_slot
            order = int(slot(Slot.NONLINEARITY_ORDER) or -1)
            nonlinearity = tuple(float(slot(Slot.NONLINEARITY + power)) for power in range(min(order, 7) + 1))
            return SpectrometerInfo(
                self._serial_number,
                wavelength_nm,
                FULL_SCALE_COUNTS,
                device.f.spectrometer.get_integration_time_micros_limits()[0] / 1e6,
                self._model.max_integration_s,
                nonlinearity if any(nonlinearity) else (1.0,),
            )

    def start(self, integration_s: float, averages: int) -> None:
        """In whole milliseconds. After a change of exposure or lamp, it first waits for the spectra to be discarded."""
        if self._averages is not None:
            raise InstrumentError(f"{self._name}: an exposure is already under way")
        integration_ms, is_first = int(integration_s * 1000 + 1e-6), not self._integration_ms
        try:
            self._begin(integration_ms)
        except InstrumentError as error:
            if not (is_first and getattr(error.__cause__, "errno", None) == errno.EOVERFLOW):
                raise
            self._begin(integration_ms)
            self._recovered(f"{self._name}: its first transfer overflowed, and it was opened again")
        self._averages = averages

    def read(self) -> RawSpectrum:
        if self._averages is None:
            raise InstrumentError(f"{self._name}: no exposure was started")
        averages, self._averages = self._averages, None
        with self._opened():
            counts = mean_counts(self._counts(), self._another, averages, FULL_SCALE_COUNTS)
        return RawSpectrum(counts, self._integration_ms / 1000, averages)

    def switch(self, on: bool) -> None:
        self._lamp_is_on = on
        with self._opened():
            self._send(Opcode.LAMP, struct.pack("<H", on))
            self._is_stale = True

    def disconnect(self) -> None:
        """Or the device would stay claimed until the process ends."""
        device, self._device = self._device, None
        with suppress(OSError, SeaBreezeError, USBTransportError):
            if device:
                device.close()

    def _begin(self, integration_ms: int) -> None:
        with self._opened() as device:
            if integration_ms != (old_ms := self._integration_ms):
                device.f.spectrometer.set_integration_time_micros(integration_ms * 1000)
                self._longest_ms = max(old_ms, integration_ms)
                self._integration_ms, self._is_stale = integration_ms, True
            for _ in range(self._stale_spectra * self._is_stale):
                self._another()
            if old_ms and abs(integration_ms - old_ms) >= TIMEABLE_MS:
                self._discard_until_timed_right(old_ms)
            self._is_stale = False
            self._send(Opcode.ACQUIRE)

    def _discard_until_timed_right(self, old_ms: int) -> None:
        """A spectrum does not say what its exposure was, but the time that it takes does."""
        new_ms = self._integration_ms
        for stale in range(MOST_STALE):
            start_s = self._clock.now_s()
            self._another()
            taken_ms = 1000 * (self._clock.now_s() - start_s)
            if new_ms / 2 <= taken_ms and abs(taken_ms - new_ms) < abs(taken_ms - old_ms):
                if stale:
                    self._recovered(f"{self._name}: {stale} more spectra at the old exposure were discarded")
                return
        raise ValueError(f"its spectra still take {taken_ms:.0f} ms, after the exposure was set to {new_ms} ms")

    def _another(self) -> Ints:
        self._send(Opcode.ACQUIRE)
        return self._counts()

    def _send(self, opcode: Opcode, argument: bytes = b"") -> None:
        self._features.raw_usb_bus_access.raw_usb_write(bytes([opcode]) + argument, "primary_out")

    def _counts(self) -> Ints:
        """seabreeze's own read cannot be split from its request, and does not check the sync byte."""
        feature, model = self._features.spectrometer, self._model
        # A free-running sensor finishes the exposure that it is in before it starts ours.
        timeout_ms = 2 * self._longest_ms + round(1000 * REPLY_TIMEOUT_S)
        data = feature.protocol.receive(size=model.spectrum_bytes, timeout_ms=timeout_ms, mode="high_speed")
        if len(data) != model.spectrum_bytes or data[-1] != SYNC:
            raise ValueError(f"a spectrum of {len(data)} bytes is not {model.spectrum_bytes} that end in the sync byte")
        counts = np.frombuffer(data, "<u2", model.pixel_count) ^ SIGN_BIT
        return np.rint(counts * feature._normalization_value).clip(0, FULL_SCALE_COUNTS).astype(np.uint16)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            if self._device is None:
                self._open()
            yield self._device
        except (OSError, ValueError, SeaBreezeError, USBTransportError) as error:
            self._device = None
            raise InstrumentError(f"{self._name}: {error}") from error

    def _open(self) -> None:
        found = list(usb.core.find(True, self._backend, idVendor=VENDOR_ID, idProduct=self._model.product_id))
        if len(found) != 1:
            raise ValueError(f"{len(found)} are plugged in, and there must be one")
        self._device = SeaBreezeDevice(USBTransportHandle(found[0]))
        self._device.open()
        self._features = self._device.f  # seabreeze defines a new class at each access
        if self._serial_number not in ("", serial_number := self._device.serial_number):
            raise ValueError(f"{serial_number} has taken the place of {self._serial_number}")
        self._features.spectrometer.set_trigger_mode(0)
        self._serial_number, self._integration_ms = serial_number, 0
        if self._lamp_is_on:
            self._send(Opcode.LAMP, struct.pack("<H", True))
