"""A melt recording's scans and answers."""

import math
from collections import deque
from collections.abc import Iterator, Mapping

from instruments.melt.layout import SENSORS
from instruments.readings import RawSpectrum
from scenarios.melt.correction import axis_of, corrected
from scenarios.melt.procedures.probes import Scan, parts_of
from scenarios.melt.settings import MeltSettings
from scenarios.recorded import Answer, Row
from scenarios.references import Reference
from scenarios.scoring import Message, Recorded

TOPICS = ("references", "scan", *(f"{sensor}/read" for sensor in SENSORS))


class LastScan:
    """Works it out again from the raw counts."""

    def __init__(self, settings: MeltSettings) -> None:
        self._readings = {sensor: deque[RawSpectrum](maxlen=parts_of(settings)) for sensor in SENSORS}

    def take(self, message: Message) -> None:
        if message.topic == "references":
            self._references = {sensor: Reference(**values) for sensor, values in message.data.items()}
            self.axes = {sensor: axis_of(sensor, each.wavelength_nm) for sensor, each in self._references.items()}
        elif message.topic.endswith("/read"):
            self._readings[message.topic.removesuffix("/read")].append(RawSpectrum(**message.data["result"]))

    def scan(self, faults: Mapping[str, str]) -> Scan:
        sound = self._references.keys() - faults.keys()
        spectra = {sensor: corrected(sensor, self._references[sensor], self._readings[sensor])[0] for sensor in sound}
        return Scan.of(self.axes, spectra, faults)


def judged_scans(recorded: Recorded, settings: MeltSettings) -> Iterator[tuple[Message, LastScan]]:
    """One for each decision."""
    last = LastScan(settings)
    for message in recorded.messages(*TOPICS):
        last.take(message)
        if message.topic == "scan" and not message.data["circumstances"]["is_lead_in"]:
            yield message, last


def answers(recorded: Recorded) -> Iterator[Answer]:
    for _, _, model in recorded.messages("model"):
        for _, time_s, data in recorded.messages("decision"):
            shares_pct = dict(zip(model["classes"], (data["share_pct"], 100 - data["share_pct"]), strict=True))
            yield Answer(time_s - data["scan_s"] / 2, {} if math.isnan(data["share_pct"]) else shares_pct)


def rows(recorded: Recorded, settings: MeltSettings) -> Iterator[Row]:
    for (_, time_s, data), last in judged_scans(recorded, settings):
        if not data["circumstances"]["void"]:
            for sensor, spectrum in last.scan(data["faults"]).spectra.items():
                if sensor not in data["faults"]:
                    yield Row(time_s - data["circumstances"]["scan_s"] / 2, sensor, last.axes[sensor], spectrum[0])
