"""Frames from OpenCV's VideoCapture."""

import cv2

from instruments.camera.jpeg import encode
from instruments.camera.newest import without_secrets
from instruments.errors import InstrumentError

OPEN_TIMEOUT_S = 10.0
_MJPEG = cv2.VideoWriter.fourcc(*"MJPG")


class Capture:
    """A device's number, or a URL or video file. Reading blocks in real time, for `timeout_s` at most on a URL."""

    def __init__(self, source: int | str, timeout_s: float) -> None:
        self.name = without_secrets(str(source))
        if isinstance(source, int):
            self._capture = cv2.VideoCapture(source)
        else:
            timeouts_s = {cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: OPEN_TIMEOUT_S, cv2.CAP_PROP_READ_TIMEOUT_MSEC: timeout_s}
            options = [value for key, time_s in timeouts_s.items() for value in (key, round(1000 * time_s))]
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, options)
        if not self._capture.isOpened():
            raise InstrumentError(f"camera ({self.name}): cannot be opened, or sends no video")
        # Taken as they are, a stream's JPEGs lose nothing, and OpenCV cannot hide a change of size by scaling them.
        is_mjpeg = isinstance(source, str) and int(self._capture.get(cv2.CAP_PROP_FOURCC)) == _MJPEG
        self._is_raw = is_mjpeg and self._capture.set(cv2.CAP_PROP_FORMAT, -1)

    @property
    def frames_per_s(self) -> float:
        """Only a file's can be trusted."""
        return self._capture.get(cv2.CAP_PROP_FPS)

    def read(self) -> bytes | None:
        """None at the end, or after a timeout."""
        is_read, data = self._capture.read()
        if not is_read:
            return None
        return data.tobytes() if self._is_raw else encode(cv2.cvtColor(data, cv2.COLOR_BGR2RGB))  # type: ignore[arg-type]

    def close(self) -> None:
        self._capture.release()
