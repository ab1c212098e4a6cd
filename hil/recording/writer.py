"""Writing a recording."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcap.opcode import Opcode
from mcap.writer import Writer

from hil.recording.encoding import MESSAGE, MESSAGE_ENCODING, PROFILE, RECORD, pack
from instruments.errors import RecorderError
from scenarios.model_file import StoredModel
from scenarios.procedure import Record


class Recorder:
    """Unchunked and flushed after every message, so that a killed run loses nothing. Any thread may write."""

    def __init__(self, path: Path, now_s: Callable[[], float]) -> None:
        self.path = path
        self.latest: dict[str, Mapping[str, Any]] = {}
        """The last message of each topic."""
        self._now_s = now_s
        self._channels: dict[str, int] = {}
        self._sequence = 0
        self._turn = threading.Lock()
        self._failure = ""
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
            self._writer = Writer(self._file, use_chunking=False, use_statistics=False)
            self._writer.start(PROFILE, PROFILE)

    def write(self, topic: str, data: Mapping[str, Any]) -> None:
        packed, self.latest[topic] = pack(data), data
        with self._turn:
            if self._failure:
                raise RecorderError(self._failure)
            time_ns, self._sequence = round(self._now_s() * 1e9), (self._sequence + 1) % 2**32
            try:  # `_writing` would cost a fifth of the time
                if (channel := self._channels.get(topic)) is None:
                    channel = self._channels[topic] = self._writer.register_channel(
                        topic, MESSAGE_ENCODING, schema_id=0
                    )
                    self._writer.add_message(channel, time_ns, packed, time_ns, self._sequence)  # writes both
                else:
                    size = MESSAGE.size - RECORD.size + len(packed)
                    self._file.write(
                        MESSAGE.pack(Opcode.MESSAGE, size, channel, self._sequence, time_ns, time_ns) + packed
                    )
                self._file.flush()
            except OSError as error:
                raise self._failed(error) from error

    def under(self, prefix: str) -> Record:
        return lambda topic, data: self.write(prefix + topic, data)

    def save_model(self, prefix: str, station: str, model: StoredModel) -> None:
        """Into the recording, and as a file beside it."""
        self.write(f"{prefix}model", model.manifest)
        name, content = model_name(prefix, station), model.to_bytes()
        with self._turn, self._writing():
            self._writer.add_attachment(0, round(self._now_s() * 1e9), name, "application/x-safetensors", content)
            self._file.flush()
            self.path.with_name(name).write_bytes(content)

    def close(self) -> None:
        with self._turn, self._writing(), self._file:
            was_sound, self._failure = not self._failure, self._failure or f"{self.path}: the recording is closed"
            if was_sound:
                self._writer.finish()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._failed(error) from error

    def _failed(self, error: OSError) -> RecorderError:
        """Nothing may follow a message that is half written."""
        self._failure = f"{self.path}: cannot record: {error.strerror}"
        return RecorderError(self._failure)


def model_name(prefix: str, station: str) -> str:
    return f"{prefix}{station}.model"


class Watched:
    """Stands in for an instrument or the operator, and records each command before it is given and each answer."""

    def __init__(self, target: object, record: Record, unrecorded: str | None = None) -> None:
        self._target = target
        self._record = record
        if unrecorded:
            setattr(self, unrecorded, getattr(target, unrecorded))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._target, name)

        def call(*arguments: Any, **keywords: Any) -> Any:
            self._record("command", {"name": name, "arguments": arguments, **keywords})
            result = method(*arguments, **keywords)
            if result is not None and result != []:
                self._record(name, {"result": result})
            return result

        setattr(self, name, call)
        return call
