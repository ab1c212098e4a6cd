"""What is shown while a run goes on: on a terminal its progress, readings and checks, and in a log a line at times."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import rich.progress
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from instruments.readings import DriveStatus, LaserStatus, ProcessValue, RawSpectrum
from scenarios.metrics import shown

if TYPE_CHECKING:
    from hil.recording.writer import Recorder

LOG_EVERY_S = 10.0
CHECKS_AFTER_S = 2.0
"""A shorter run is over before they could be shown."""
BARS, BAR_COUNT = "▁▂▃▄▅▆▇█", 32
DECIDED = (
    "shares_pct",
    "share_pct",
    "half_width_pct",
    "probability",
    "is_ejected",
    "lot",
    "grade",
    "fault",
    "void",
    "faults",
)
CURSOR_UP = "\x1b[A"
STYLES = {"ok": "green", "failing": "red"}


class LiveView:
    def __init__(self) -> None:
        self._console, self._logged_at_s = Console(stderr=True), time.monotonic()
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeElapsedColumn(),
            console=self._console,
        )
        self._task = self._bar.add_task("starting", total=1)
        self._latest: dict[str, Mapping[str, Any]] = {}
        self._checks: Sequence[Sequence[str]] = ()
        self._live: Live | None = None
        self._pauses, self._turn = 1, threading.Lock()

    def __enter__(self) -> Self:
        self._pause_by(-1)
        return self

    def __exit__(self, *_: object) -> None:
        self._pause_by(1)

    def progress(self, activity: str, fraction: float) -> None:
        if self._console.is_terminal:
            self._bar.update(self._task, description=activity, completed=fraction)
        elif time.monotonic() - self._logged_at_s > LOG_EVERY_S:
            self._logged_at_s = time.monotonic()
            with suppress(OSError):
                print(f"{activity}: {fraction:.0%}", file=sys.stderr, flush=True)

    @contextmanager
    def paused(self, is_after_enter: bool) -> Iterator[None]:
        if is_after_enter and self._live:
            with suppress(OSError):  # the key's echo has moved the cursor off the view
                self._console.file.write(CURSOR_UP)
        self._pause_by(1)
        try:
            yield
        finally:
            self._pause_by(-1)

    @contextmanager
    def watching(self, recorder: Recorder) -> Iterator[None]:
        self._latest, is_over = recorder.latest, threading.Event()
        if self._console.is_terminal:
            threading.Thread(target=self._follow_checks, args=[recorder, is_over], daemon=True).start()
        try:
            yield
        finally:
            is_over.set()
            self._latest, self._checks = {}, ()

    def _follow_checks(self, recorder: Recorder, is_over: threading.Event) -> None:
        """Another process scores the recording, so that the procedure keeps its timing."""
        while not is_over.wait(CHECKS_AFTER_S) and "run/started" not in recorder.latest:
            pass
        if is_over.is_set():
            return
        command = [sys.executable, "-P", "-m", "hil.reports.so_far", str(recorder.path)]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, 1, None, pipe, pipe, subprocess.DEVNULL, start_new_session=True, text=True
        ) as scorer:
            assert scorer.stdout

            def end() -> None:
                is_over.wait()
                scorer.kill()

            threading.Thread(target=end, daemon=True).start()
            for line in scorer.stdout:
                self._checks = () if is_over.is_set() else json.loads(line)

    def _pause_by(self, change: int) -> None:
        with self._turn, suppress(OSError):
            self._pauses += change
            if self._pauses and self._live:
                live, self._live = self._live, None
                live.stop()
            elif not self._pauses and self._console.is_terminal:
                is_shared = Console().is_terminal
                self._live = Live(
                    console=self._console, transient=True, redirect_stdout=is_shared, get_renderable=self._frame
                )
                self._live.start(refresh=True)

    def _frame(self) -> RenderableType:
        rows = [
            (topic.partition("/")[0], text)
            for topic, data in self._latest.copy().items()
            if (text := _spoken(topic, data))
        ]
        lines = [Text.assemble((f"  {name:<12}", "bold"), text) for name, text in rows]
        lines += [Text.assemble((f"  {state:<12}", STYLES.get(state, "dim")), text) for state, text in self._checks]
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
        return Group(self._bar, *lines)


def _spoken(topic: str, data: Mapping[str, Any]) -> str:
    if topic.rpartition(".")[2] == "decision":
        return "  ".join(f"{key} {_value(data[key])}" for key in DECIDED if data.get(key) not in (None, "", {}))
    if topic.rpartition(".")[2] == "event":
        return str(data["name"])
    match data.get("result"):
        case RawSpectrum(counts, integration_s, averages):
            parts = np.array_split(counts, min(BAR_COUNT, len(counts)))
            levels = np.array([part.mean() for part in parts]) - counts.min()
            bars = "".join(BARS[int(level)] for level in (len(BARS) - 0.01) * levels / max(levels.max(), 1))
            return f"{bars}  peak {counts.max()} counts, {averages} x {shown(integration_s)} s"
        case LaserStatus(is_on, power_w, fault):
            return f"{'on' if is_on else 'off'}, {power_w:g} W  {fault}"
        case DriveStatus(speed_rpm, fault_code):
            return f"{speed_rpm:.0f} rpm" + f", fault {fault_code}" * bool(fault_code)
        case ProcessValue(value, fault):
            return fault or f"{value:.1f} bar"
        case [ProcessValue(), *_] as zones:
            return "  ".join(zone.fault or f"{zone.value:.1f} °C" for zone in zones)
    return ""


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_value(each)}" for key, each in value.items())
    return shown(float(value)) if isinstance(value, float | np.floating) else str(value)
