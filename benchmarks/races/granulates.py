"""What the granulate races share: the scans of the paper's experiment, its stack, and a stopwatch that knows JAX."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import jax
import numpy as np

import hil
from algorithms.cache import open_cache
from benchmarks.races.arena import ask_peer
from scenarios.granulate.model import Teaching
from scenarios.model_file import read_model

SCENARIO = "granulate-paper"
TRAINING_MIXTURES = 200
"""Of each pair, as in the paper."""


def taught(folder: Path) -> Teaching:
    """Scanned once for all races, and in another process, so that this one has compiled nothing."""
    out = folder / "taught"
    if not out.exists():
        process = get_context("spawn").Process(target=_teach, args=(out,))
        process.start()
        process.join()
    open_cache()
    jax.config.update("jax_enable_compilation_cache", False)
    return Teaching.of(read_model(out / SCENARIO / "granulate.model"))


def _teach(out: Path) -> None:
    hil.run(SCENARIO, overrides={"duration_s": 0, "timeline": [], "score": [], "expect": []}, out=out)


def ask_stack(folder: Path, job: str, **work: Any) -> Any:
    np.savez(path := folder / f"{job}.npz", **work)
    return ask_peer("keras", "paper_stack.py", job, path)


@dataclass(frozen=True)
class Timed[Value]:
    value: Value
    running_s: float
    compiling_s: float


def timed[Value](work: Callable[[], Value]) -> Timed[Value]:
    spans_s = []

    def note(event: str, start_s: float, end_s: float, **details: object) -> None:
        if event.startswith("/jax/core/compile/"):
            spans_s.append((start_s, end_s))

    jax.monitoring.register_event_time_span_listener(note)
    start_s = time.perf_counter()
    value = work()
    whole_s = time.perf_counter() - start_s
    jax.monitoring.unregister_event_time_span_listener(note)
    starts_s, ends_s = np.reshape(sorted(spans_s), (-1, 2)).T
    reached_s = np.maximum.accumulate(np.append(0, ends_s))[:-1]  # spans nest
    compiling_s = float((ends_s - np.maximum(starts_s, reached_s)).clip(0).sum())
    return Timed(value, whole_s - compiling_s, compiling_s)
