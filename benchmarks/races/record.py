"""Measurements that are taken, recorded and held against limits, against OpenHTF's phases."""

import threading
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.races.arena import Disagreement, Result, ask_peer, pinned
from hil.bench.devices import Device, Guarded
from hil.bench.timebases import RealTime
from hil.recording.reader import Recording
from hil.recording.writer import Recorder, Watched
from instruments.kinds import GAUGE
from instruments.readings import ProcessValue
from scenarios.checks import Check, judge_metric
from scenarios.metrics import exactly

MEASUREMENTS, ROUNDS = 500, 9
LIMITS_BAR = 40.0, 50.0


class Gauge:
    """Answers at once, so that all the time is the harness's."""

    def __init__(self, pressures_bar: list[float]) -> None:
        self._left = iter(pressures_bar)

    def pressure_bar(self) -> ProcessValue:
        return ProcessValue(next(self._left))


def measured(pressures_bar: list[float], path: Path) -> tuple[float, list[tuple[float, bool]]]:
    """As on hardware: through the line's lock and the guard into the file, and judged from that file alone."""
    check = Check(metric="pressure_bar", min=LIMITS_BAR[0], max=LIMITS_BAR[1])
    start_s, timebase, lock, bare = time.perf_counter(), RealTime(), threading.RLock(), Gauge(pressures_bar)
    recorder = Recorder(path, timebase.now_s)
    device = Device("gauge", GAUGE, lambda: bare, lambda: lock, is_controlled=False)
    gauge = Watched(Guarded(device, timebase.check), recorder.under("gauge/"))
    for _ in pressures_bar:
        gauge.pressure_bar()
    recorder.close()
    recorded_bar = [message.data["result"]["value"] for message in Recording(path).messages("gauge/pressure_bar")]
    judged = [(each, judge_metric(check, exactly(each, 1), "readings").status == "pass") for each in recorded_bar]
    return time.perf_counter() - start_s, judged


def race(folder: Path) -> list[Result]:
    pressures_bar = np.random.default_rng(0).normal(45, 3, MEASUREMENTS).tolist()
    (given := folder / "pressures.txt").write_text("\n".join(map(repr, pressures_bar)))
    peer = ask_peer("openhtf", "openhtf_phases.py", given, *LIMITS_BAR, ROUNDS)
    rounds = [measured(pressures_bar, folder / f"record-{index}.mcap") for index in range(ROUNDS)]
    if (judged := rounds[-1][1]) != list(map(tuple, peer["judged"])) or len(judged) != MEASUREMENTS:
        raise Disagreement("the two records hold other values or verdicts")
    failed = sum(not has_passed for _, has_passed in judged)
    return [
        Result(
            "record",
            pinned("openhtf"),
            median(time_s for time_s, _ in rounds) / MEASUREMENTS,
            median(peer["times_s"]) / MEASUREMENTS,
            f"both records hold the same {MEASUREMENTS} values, and the same {failed} fail their limits",
            note="for each measurement; ours is flushed as it is taken, and the peer writes its file at the end",
        )
    ]
