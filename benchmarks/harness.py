"""What the harness adds to a reading, and its memory over a run ten times the usual length."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hil.bench.devices import Device, Guarded
from hil.bench.timebases import RealTime
from hil.recording.writer import Recorder, Watched
from instruments.kinds import GAUGE, SPECTROMETER, Kind
from instruments.readings import ProcessValue, RawSpectrum

CALLS, ROUNDS = 2000, 9
USUAL_S = 3600

IN_A_FRESH_PROCESS = """
import json, resource, sys
import hil

def megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

def note(activity, fraction):
    if activity.endswith("running"):
        peaks["running"] = megabytes()

peaks, steps = {}, [{"at_s": 0, "feed": json.loads(sys.argv[2])}]
hil.run(sys.argv[1], overrides={"duration_s": float(sys.argv[3]), "timeline": steps}, out=sys.argv[4], progress=note)
print(json.dumps([peaks["running"], megabytes()]))
"""


class Instant:
    """Answers at once, so that all the time is the harness's."""

    spectrum, value = RawSpectrum(np.arange(1044, dtype=np.uint16), 0.1, 1), ProcessValue(45.5)

    def start(self, integration_s: float, averages: int) -> None:
        pass

    def read(self) -> RawSpectrum:
        return self.spectrum

    def pressure_bar(self) -> ProcessValue:
        return self.value


def added_us(kind: Kind, folder: Path) -> float:
    """As on hardware: the line's lock, the guard, and each command and answer flushed to the file."""
    timebase, lock, bare = RealTime(), threading.RLock(), Instant()
    recorder = Recorder(folder / f"{kind.name}.mcap", timebase.now_s)
    device = Device("role", kind, lambda: bare, lambda: lock, is_controlled=False)
    harnessed = Watched(Guarded(device, timebase.check), recorder.under("role/"))

    def each_s(instrument: Any) -> float:
        start_s = time.perf_counter()
        for _ in range(CALLS):
            if kind is SPECTROMETER:
                instrument.start(0.1, 1)
                instrument.read()
            else:
                instrument.pressure_bar()
        return (time.perf_counter() - start_s) / CALLS

    added_s = median(each_s(harnessed) - each_s(bare) for _ in range(ROUNDS))
    recorder.close()
    return 1e6 * added_s


def main() -> None:
    with TemporaryDirectory() as folder:
        print(f"added to a spectrum of 1,044 pixels: {added_us(SPECTROMETER, Path(folder)):.0f} µs")
        print(f"added to a register value: {added_us(GAUGE, Path(folder)):.0f} µs")
        feeds = {"granulate-smoke": {"PE-white": 100}, "melt-smoke": {"PP-EP548R": 70, "PS-158K": 30}}
        for name, feed in feeds.items():
            for duration_s in (USUAL_S, 10 * USUAL_S):
                arguments = [name, json.dumps(feed), str(duration_s), f"{folder}/{name}-{duration_s}"]
                printed = subprocess.check_output([sys.executable, "-c", IN_A_FRESH_PROCESS, *arguments])
                running_mb, in_all_mb = json.loads(printed)
                print(f"{name} for {duration_s / 3600:g} h: {running_mb:.0f} MB running, {in_all_mb:.0f} MB in all")


if __name__ == "__main__":
    main()
