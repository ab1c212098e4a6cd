"""A study on one worker and on two, each pinned to a core, and its memory at ten times the points."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hil

SPEED = "scenario: melt-blends\nfactors: {world.noise_scale: {range: [1, 100], steps: %d}}"
MEMORY = """\
scenario: dma-few-lots
set: {teach.lots: 3, teach.pellets: 2, duration_s: 8000}
factors: {world.noise_scale: {range: [1, 2], steps: %d}}"""


def measured(text: str, workers: int) -> list[float]:
    """In a fresh process: seconds, and the peak MiB of the study and of its largest worker."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(f"name: timed\nreplicates: 2\n{text}")
        found = subprocess.run([sys.executable, __file__, str(workers)], cwd=folder, check=True, stdout=subprocess.PIPE)
    return list(map(float, found.stdout.split()))


def in_this_process(workers: int) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:workers])  # a study pins a worker to each of its cores
    start_s = time.perf_counter()
    if hil.study("study.yaml").exit_status:
        sys.exit("a run gave no answer")
    peaks = (resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(time.perf_counter() - start_s, *peaks)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(in_this_process(int(sys.argv[1])))
    measured(SPEED % 2, 2)  # fills the cache of compilations
    one_s, two_s = (measured(SPEED % 30, workers)[0] for workers in (1, 2))
    print(f"60 runs: {one_s:.0f} s on one worker and {two_s:.0f} s on two, which is {one_s / two_s:.2f} times as fast")
    for points in (40, 400):
        _, own_mib, worker_mib = measured(MEMORY % points, 2)
        print(f"{2 * points} runs: {own_mib:.0f} MiB in the study, and {worker_mib:.0f} MiB in a worker")
