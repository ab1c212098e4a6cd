"""A recording's first message: the resolved scenario, bench, seed and versions."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from hil.bench.fit import Fit
from hil.loading import Scenario
from hil.recording.encoding import FORMAT_VERSION

LIBRARIES = ("polytwin", "numpy", "scipy", "jax", "flax", "simpy", "pyserial", "pymodbus", "opencv-python-headless")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def header_of(scenario: Scenario) -> Mapping[str, Any]:
    labels = {fit.label for fit in scenario.fits}
    return {
        "version": FORMAT_VERSION,
        "name": scenario.name,
        "description": scenario.description,
        "seed": scenario.seed,
        "bench": labels.pop() if len(labels) == 1 else "mixed",
        "bench_file": scenario.bench.path and str(scenario.bench.path),
        "is_real_time": scenario.bench.is_real_time,
        "duration_s": scenario.duration_s,
        "started_utc": datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S"),
        "versions": versions(),
        "expect": [check.model_dump(mode="json", exclude_defaults=True) for check in scenario.checks],
        "skipped": [scenario.skipped.get(index, "") for index in range(len(scenario.checks))],
        "stations": list(map(_entry, scenario.fits)),
        "line": scenario.line and scenario.line.section.model_dump(mode="json", exclude_none=True),
    }


def _entry(fit: Fit) -> dict[str, Any]:
    plan, steps = fit.plan, [*fit.plan.timeline, *fit.plan.bench_steps]
    written = [step.model_dump(mode="json", exclude_none=True) for step in steps]
    fills = {
        role: fill if isinstance(fill, str) else fill.model_dump(mode="json")
        for role, fill in fit.section.fills.items()
    }
    return {
        "station": plan.station.name,
        "prefix": plan.prefix,
        "method": plan.method.name,
        "data_source": fit.data_source,
        "truth": fit.truth,
        "is_simulated": all(role in fit.section.bindings and fit.section.bindings[role].served for role in fit.real),
        "roles": fills,
        "sample_delay_s": fit.section.sample_delay_s,
        "score": plan.score,
        "world": plan.world.model_dump(mode="json"),
        "settings": plan.settings.model_dump(mode="json"),
        "teach": plan.teach and plan.teach.model_dump(mode="json"),
        "model": plan.model_path and str(plan.model_path),
        "timeline": written,
        "skipped_steps": [
            {"step": each, "why": why}
            for step, each in zip(steps, written, strict=True)
            if (why := fit.why_skipped(step))
        ],
    }
