"""Reading a recording, whole or cut short."""

import heapq
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from hil.recording.encoding import FORMAT_VERSION, MESSAGE, RECORD, unpack
from instruments.errors import InputError
from scenarios.scoring import Message

CRC_BYTES = 4


class Recording:
    """Keeps only each message's place in memory, and reads the message when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._places: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._attachments: dict[str, tuple[int, int]] = {}
        self.origin_s = self.last_s = 0.0
        """Time zero and the last message, from start-up."""
        try:
            self._index()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        started_s = [message.time_s for message in self.messages("run/started")]
        self.has_started, self.origin_s = bool(started_s), started_s[0] if started_s else self.last_s

    @property
    def topics(self) -> list[str]:
        return [topic for topic, places in self._places.items() if places]

    def header(self) -> Mapping[str, Any]:
        for _, _, header in self.messages("run/header"):
            if header["version"] != FORMAT_VERSION:
                raise InputError(
                    f"{self.path}: the recording has format {header['version']}, which needs a newer polytwin"
                )
            return header
        raise InputError(f"{self.path}: not a polytwin recording, or one that ends before its header")

    def attachment(self, name: str) -> bytes | None:
        if name not in self._attachments:
            return None
        with self.path.open("rb") as file:
            file.seek(self._attachments[name][0])
            return file.read(self._attachments[name][1])

    def _index(self) -> None:
        """The library's indexed reader needs the summary, which an unfinished file lacks."""
        places, size, end = dict[int, "array[int]"](), self.path.stat().st_size, len(MCAP0_MAGIC)
        with (
            self.path.open("rb") as file,
            suppress(McapError, struct.error, KeyError, ValueError, OverflowError, MemoryError),
        ):
            if file.read(end) != MCAP0_MAGIC:
                return
            while True:
                file.seek(start := end)
                opcode, length, channel, _, time_ns, _ = MESSAGE.unpack(file.read(MESSAGE.size))
                if (end := start + RECORD.size + length) > size:
                    return
                if opcode == Opcode.MESSAGE:
                    places[channel].extend((end, end - start - MESSAGE.size, time_ns))
                    self.last_s = time_ns / 1e9
                    continue
                file.seek(start + RECORD.size)
                if opcode == Opcode.CHANNEL:
                    declared = records.Channel.read(ReadDataStream(file))
                    places[declared.id] = self._places[declared.topic]
                elif opcode == Opcode.ATTACHMENT:
                    attached = records.Attachment.read(ReadDataStream(file))
                    self._attachments[attached.name] = end - CRC_BYTES - len(attached.data), len(attached.data)

    def messages(self, *topics: str) -> Iterator[Message]:
        columns = (zip(*(self._places[topic][i::3] for i in range(3)), repeat(topic), strict=False) for topic in topics)
        with self.path.open("rb") as file:
            for end, length, time_ns, topic in heapq.merge(*columns):
                file.seek(end - length)
                yield Message(topic, time_ns / 1e9 - self.origin_s, self._unpacked(file.read(length), end))

    def _unpacked(self, data: bytes, end: int) -> Any:
        try:
            return unpack(data)
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.path}: the recording is damaged before byte {end}") from error


@dataclass(frozen=True)
class StationRecording:
    """One station's topics, without their prefix."""

    recording: Recording
    prefix: str

    def messages(self, *topics: str) -> Iterator[Message]:
        qualified = {
            f"truth/{self.prefix}{topic.removeprefix('truth/')}"
            if topic.startswith("truth/")
            else self.prefix + topic: topic
            for topic in topics
        }
        return (message._replace(topic=qualified[message.topic]) for message in self.recording.messages(*qualified))
