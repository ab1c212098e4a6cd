"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return statistics.median(times_s)
