"""What the protocol does not tell about each model of spectrometer. The figures are python-seabreeze's."""

from dataclasses import dataclass

from instruments.obp.codec import Message


@dataclass(frozen=True)
class ObpProfile:
    pixel_count: int
    full_scale_counts: int
    min_integration_s: float
    max_integration_s: float
    spectrum_message: Message = Message.RAW_SPECTRUM
    pixel_bytes: int = 2
    metadata_bytes: int = 0
    averages_on_device: bool = True
    """That message's payload is unconfirmed. With False the driver fetches each exposure and averages them."""

    @property
    def spectrum_bytes(self) -> int:
        return self.metadata_bytes + self.pixel_count * self.pixel_bytes


STS = ObpProfile(1024, 16383, 10e-6, 85.0, averages_on_device=False)
HDX = ObpProfile(2068, 65535, 6e-3, 10.0, Message.CORRECTED_SPECTRUM, averages_on_device=False)
QE_PRO = ObpProfile(1044, 262143, 8e-3, 1600.0, Message.BUFFERED_SPECTRUM, 4, 32, averages_on_device=False)
