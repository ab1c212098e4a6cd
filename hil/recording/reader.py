"""Reading a recording, whole or cut short."""

import heapq
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader

from hil.recording.encoding import unpack
from scenarios.scoring import Message


class Recording:
    """Keeps only each message's place in memory, and reads the message when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._places: dict[str, array[int]] = defaultdict(lambda: array("q"))
        topics, size = dict[int, str](), path.stat().st_size
        # The indexed reader needs the summary, which an unfinished file lacks.
        with path.open("rb") as file, suppress(McapError, struct.error):
            for record in StreamReader(file).records:
                if isinstance(record, records.Message):
                    if (end := file.tell()) == size and not _is_whole(record.data):
                        break
                    self._places[topics[record.channel_id]].extend((end, len(record.data), record.log_time))
                elif isinstance(record, records.Channel):
                    topics[record.id] = record.topic
        self._origin_s = 0.0
        self._origin_s = next((message.time_s for message in self.messages("run/started")), 0.0)

    def messages(self, *topics: str) -> Iterator[Message]:
        columns = (zip(*(self._places[topic][i::3] for i in range(3)), repeat(topic), strict=False) for topic in topics)
        with self.path.open("rb") as file:
            for end, length, time_ns, topic in heapq.merge(*columns):
                file.seek(end - length)
                yield Message(topic, time_ns / 1e9 - self._origin_s, unpack(file.read(length)))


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


def _is_whole(data: bytes) -> bool:
    try:
        unpack(data)
    except ValueError:
        return False
    return True
