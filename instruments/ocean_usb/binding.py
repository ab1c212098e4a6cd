"""The driver `ocean-usb` in a bench file."""

from typing import Annotated, Literal

from pydantic import Field

from instruments.binding import Binding, Driver, Opener, PartOf, Ports
from instruments.errors import InputError
from instruments.interfaces import Spectrometer
from instruments.ocean_usb.protocol import NIRQUEST512, QE65_PRO

MODELS = {"nirquest512": NIRQUEST512, "qe65-pro": QE65_PRO}


class UsbAddress(Binding):
    address: Literal["nirquest512", "qe65-pro"]
    """The model, of which one may be plugged in."""


class UsbBinding(UsbAddress):
    stale_spectra: Annotated[int, Field(ge=0, le=5)] = 1
    """How many are discarded after a change of exposure or lamp."""


def _open(binding: UsbBinding, ports: Ports, role: str) -> Spectrometer:
    try:
        from instruments.ocean_usb.driver import UsbSpectrometer
    except ModuleNotFoundError as error:
        raise InputError(f"the driver ocean-usb needs {error.name}: pip install 'polytwin[usb]'") from error
    backend, model = ports.usb_backend(binding.address), MODELS[binding.address]
    return UsbSpectrometer(backend, ports.clock, model, role, binding.stale_spectra, ports.recovered)


DRIVER = Driver(
    {"spectrometer": Opener(UsbBinding, _open), "lamp": PartOf("spectrometer", UsbAddress)},
    "plug it in, install libusb, run seabreeze_os_setup for access, and close any other program that uses it",
)
