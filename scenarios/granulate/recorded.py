"""A granulate recording's scans and answers."""

from collections.abc import Iterator

from instruments.granulate.layout import SENSORS
from instruments.readings import RawSpectrum, Spectra
from scenarios.granulate.settings import GranulateSettings
from scenarios.recorded import Answer, Row
from scenarios.references import Reference, axis_of, corrected
from scenarios.scoring import Message, Recorded

TOPICS = ("references", "decision", *(f"{sensor}/read" for sensor in SENSORS))


class LastScan:
    """Works it out again from the raw counts."""

    def __init__(self) -> None:
        self._readings: dict[str, RawSpectrum] = {}

    def take(self, message: Message) -> None:
        if message.topic == "references":
            self._references = {sensor: Reference(**values) for sensor, values in message.data.items()}
            self.axis = axis_of(self._references)
        elif message.topic.endswith("/read"):
            self._readings[message.topic.removesuffix("/read")] = RawSpectrum(**message.data["result"])

    def spectrum(self) -> Spectra:
        return corrected(self.axis, self._references, self._readings)


def decisions_with_scans(recorded: Recorded) -> Iterator[tuple[Message, LastScan]]:
    last = LastScan()
    for message in recorded.messages(*TOPICS):
        last.take(message)
        if message.topic == "decision":
            yield message, last


def answers(recorded: Recorded) -> Iterator[Answer]:
    """A named scan holds none of the other taught materials."""
    none_pct = {name: 0.0 for _, _, library in recorded.messages("library") for name in library["names"]}
    for _, time_s, data in recorded.messages("decision"):
        yield Answer(time_s - data["scan_s"] / 2, none_pct | data["shares_pct"] if data.get("shares_pct") else {})


def rows(recorded: Recorded, settings: GranulateSettings) -> Iterator[Row]:
    for (_, time_s, data), last in decisions_with_scans(recorded):
        if not data["fault"]:
            for spectrum in map(last.spectrum().of_sensor, last.axis.sensors):
                axis = spectrum.axis
                yield Row(time_s - data["scan_s"] / 2, axis.sensors[0], axis.wavelength_nm, spectrum.reflectance[0])
