"""The driver, through python-seabreeze and pyusb, on the emulated backend. No test lists real devices."""

from array import array

import numpy as np
import pytest
import usb.core
from seabreeze.pyseabreeze.devices import SeaBreezeDevice
from seabreeze.pyseabreeze.transport import USBTransportHandle

from instruments.errors import InstrumentError
from instruments.ocean_usb.driver import UsbSpectrometer
from instruments.ocean_usb.protocol import NIRQUEST512, QE65_PRO
from tests.support import hex_bytes, in_plant, make_melt_rig
from twin.emulators.ocean_usb import OceanUsbBackend

MODELS = {"nir": NIRQUEST512, "raman": QE65_PRO}


class Overheard(OceanUsbBackend):
    spectrum = None

    def bulk_write(self, handle, endpoint, interface, data, timeout_ms):
        self.heard.append(bytes(data))
        return super().bulk_write(handle, endpoint, interface, data, timeout_ms)

    def bulk_read(self, handle, endpoint, interface, buffer, timeout_ms):
        count = super().bulk_read(handle, endpoint, interface, buffer, timeout_ms)
        if self.spectrum and endpoint == 0x82:
            buffer[: (count := len(self.spectrum))] = array("B", self.spectrum)
        return count


def plugged_in(role, **options):
    plant, rig = make_melt_rig(noise_scale=0)
    backend = Overheard(plant, rig.spectrometers[role], MODELS[role], rig.lamp.switch)
    backend.heard = []
    return plant, rig, backend, UsbSpectrometer(backend, plant, MODELS[role], role, **options)


def scan(driver, integration_s=0.1, averages=1):
    driver.start(integration_s, averages)
    return driver.read()


@pytest.mark.parametrize(("role", "opening"), [("nir", ["01", "05 11", "05 00"]), ("raman", ["01", "FE", "05 00"])])
def test_the_commands_are_those_captured_from_seabreeze(role, opening):
    plant, _, backend, driver = plugged_in(role)
    in_plant(plant, lambda: (scan(driver), scan(driver), driver.switch(True)))
    expected = [*opening, "0A 00 00", "02 64 00 00 00", "09", "09", "09", "03 01 00"]
    assert backend.heard == list(map(hex_bytes, expected))


@pytest.mark.parametrize("role", MODELS)
def test_the_calibration_survives_the_eeprom(role):
    plant, rig, _, driver = plugged_in(role)
    info, true = in_plant(plant, driver.identify), rig.spectrometers[role].identify()
    assert (info.serial_number, info.min_integration_s) == (true.serial_number, true.min_integration_s)
    assert info.nonlinearity == pytest.approx(true.nonlinearity)
    np.testing.assert_allclose(info.wavelength_nm, true.wavelength_nm, atol=1e-3)


@pytest.mark.parametrize("role", MODELS)
def test_seabreezes_own_read_agrees_with_ours(role):
    plant, _, backend, driver = plugged_in(role)

    def both():
        ours, device = scan(driver), SeaBreezeDevice(USBTransportHandle(usb.core.find(backend=backend)))
        device.open()
        device.f.spectrometer.set_integration_time_micros(100_000)
        return ours.counts, [device.f.spectrometer.get_intensities() for _ in range(2)][1]

    ours, theirs = in_plant(plant, both)
    np.testing.assert_allclose(ours, theirs[: len(ours)], atol=1)


def test_a_spectrum_is_decoded_and_its_sync_byte_is_checked():
    plant, _, backend, driver = plugged_in("nir")
    backend.spectrum = hex_bytes("E8 83 E9 83" + " 00 80" * 510 + " 69")
    assert in_plant(plant, lambda: scan(driver)).counts[:3].tolist() == [1000, 1001, 0]
    for wrong in (backend.spectrum[:-1] + b"\0", backend.spectrum[512:]):
        backend.spectrum = wrong
        with pytest.raises(InstrumentError, match=r"nir .*sync byte"):
            in_plant(plant, lambda: scan(driver))


@pytest.mark.parametrize(("stale_spectra", "is_fresh"), [(0, False), (1, True)])
def test_the_stale_spectrum_after_a_change_is_discarded(stale_spectra, is_fresh):
    plant, _, _, driver = plugged_in("nir", stale_spectra=stale_spectra)
    _, first, second = in_plant(plant, lambda: (driver.switch(True), scan(driver, 0.02), scan(driver, 0.02)))
    assert (first.counts.max() == pytest.approx(second.counts.max(), rel=0.01)) == is_fresh


def test_it_comes_back_after_it_was_unplugged_and_so_does_its_lamp():
    plant, rig, _, driver = plugged_in("nir")
    in_plant(plant, lambda: driver.switch(True))
    rig.inject("unplugged", "nir")
    for cause in ("No such device", "0 are plugged in"):
        with pytest.raises(InstrumentError, match=cause):
            in_plant(plant, lambda: scan(driver))
    rig.inject("mended")
    assert in_plant(plant, lambda: scan(driver, 0.02, 3)).averages == 3
    assert rig.lamp.is_on
