"""How well `hil calibrate` recovers hidden parameters from ordinary `wire` runs. All of it is simulated.

python benchmarks/calibrate.py granulate|melt SEED... draws a hidden device for each seed, and prints the errors.
"""

import math
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import hil
from hil.calibration.dark import usual_counts_s
from hil.calibration.file import WORLDS
from twin.physics.detector import Detector

USED_NM = {"granulate": {"vis": (400, 1050), "nir": (900, 1700)}, "melt": {"nir": (1000, 1600), "raman": (824, 898)}}
SCENARIOS: dict[str, dict[str, Any]] = {
    "granulate": {"duration_s": 0, "timeline": []},
    "melt": {
        "duration_s": 900,
        "teach": {"shares_pct": [90, 70, 50, 30, 10], "scans": 20},
        "settings.settle_s": 500,
        "timeline": [
            {"at_s": 0, "feed": {"PP-EP548R": 70, "PS-158K": 30}},
            {"at_s": 200, "fault": "feeder", "by_pct": -10},
        ],
    },
}
"""The smoke scenarios: the granulate station's teaching alone, and the melt's with one step."""


def hidden_world(station: str, seed: int) -> dict[str, Any]:
    rng, usual = np.random.default_rng(seed), WORLDS[station]()

    def within(factor: float) -> float:
        return float(factor ** rng.uniform(-1, 1))

    world: dict[str, Any] = {"lamp": {"drift_k": usual.lamp.drift_k * within(2)}}  # type: ignore[attr-defined]
    for role, detector in usual.DETECTORS.items():
        axis_nm, (knots_nm, levels) = detector.wavelength_nm, np.transpose(detector.response)
        tilt = np.exp(0.2 * np.sin(np.linspace(0, 4, len(levels)) + rng.uniform(0, 6))) * within(1.3)
        world[role] = {
            "axis_error_nm": (rng.uniform(-3, 3, 2) * np.diff(axis_nm).mean()).tolist(),
            "fwhm_nm": detector.fwhm_nm * 1.2 * within(1.5),
            "response": np.column_stack([knots_nm, levels * tilt]).tolist(),
            "offset_counts": detector.offset_counts * within(1.6),
            "dark_current_e_s": detector.dark_current_e_s * within(2),
            "read_noise_counts": detector.read_noise_counts * within(2),
            "full_well_e": detector.full_well_e * within(2) / 1.5,
            "temperature_drift_k": getattr(usual, role).temperature_drift_k * within(2),
        }
    if station == "melt":
        world["laser"] = {"power_drift_pct": within(2)}
        world["extruder"] = {"hopper_kg": 0.03 * within(1.6), "hold_up_kg": 0.075 * within(1.6)}
        world["extruder"] |= {"mixed_pct": 10 * within(1.5), "wall_pct": 20 * within(1.5)}
    return world


def errors(station: str, hidden: dict[str, Any], found: hil.Calibrated) -> Iterator[tuple[str, float, float]]:
    """Each key's error and half interval, in pixels for an axis and otherwise in per cent. NaN if not determined."""
    true, fitted = (WORLDS[station].model_validate(world) for world in (hidden, found.world))
    for key, parameter in found.parameters.items():
        part, name = parameter.part, parameter.name
        if name not in (*hidden.get(part, ()), "residence_s") or (part == "extruder" and name != "residence_s"):
            continue
        if not parameter.is_determined:
            yield key, math.nan, math.nan
        elif name == "axis_error_nm":
            used, pixel_nm = (
                _used(true.detector(part), station, part),
                np.diff(true.detector(part).wavelength_nm).mean(),
            )
            off_nm = (fitted.detector(part).true_wavelength_nm - true.detector(part).true_wavelength_nm)[used]
            yield key, np.abs(off_nm).max() / pixel_nm, parameter.uncertainty / pixel_nm
        elif name == "response":  # in counts, as is the dark current; the full well has its own row
            at_nm = true.detector(part).wavelength_nm[_used(true.detector(part), station, part)]
            ours, theirs = (
                np.interp(at_nm, *np.transpose(each.response)) * each.counts_per_e
                for each in (fitted.detector(part), true.detector(part))
            )
            yield key, 100 * np.sqrt(np.mean((ours / theirs - 1) ** 2)), 100 * parameter.uncertainty
        else:
            ours, theirs = (_value(world, part, name) for world in (fitted, true))
            yield key, 100 * abs(ours / theirs - 1), 100 * parameter.uncertainty / parameter.value


def _used(detector: Detector, station: str, role: str) -> Any:
    low_nm, high_nm = USED_NM[station][role]
    return (detector.wavelength_nm >= low_nm) & (detector.wavelength_nm <= high_nm)


def _value(world: Any, part: str, name: str) -> float:
    section = getattr(world, part)
    if name == "dark_current_e_s":
        return usual_counts_s(world.detector(part), section.temperature_c)
    return section.residence_s(50) if name == "residence_s" else getattr(section, name)


def record(station: str, seed: int, out: Path) -> None:
    overrides = SCENARIOS[station] | {"world": hidden_world(station, seed), "expect": [], "score": []}
    hil.run(f"{station}-smoke", bench="wire", seed=seed, overrides=overrides, out=out)


def main(station: str, seeds: list[int], folder: Path) -> None:
    results, times_s = defaultdict(list), []
    for seed in seeds:
        record(station, seed, run := folder / f"{station}-{seed}")
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        found = hil.calibrate(run, out=run / "calibration.yaml")
        times_s.append((time.perf_counter() - wall_s, time.process_time() - cpu_s))
        for key, *result in errors(station, hidden_world(station, seed), found):
            results[key].append(result)
    summarise(results)
    print("A fit takes {:.1f} s, and {:.1f} s of CPU time".format(*np.median(times_s, axis=0)))


def summarise(results: dict[str, list[Any]]) -> None:
    print(f"{'':28} determined  on target  in interval  median  worst")
    for key, rows in results.items():
        error, half_width = np.transpose([row for row in rows if not math.isnan(row[0])] or np.empty((0, 2)))
        target, unit = (0.5, "pixel") if "axis" in key else (10, "%")
        line = f"{key:28} {len(error):4} of {len(rows):<3}"
        if len(error):
            line += f"{(error <= target).sum():10} {(error <= half_width).sum():12}"
            line += f"{np.median(error):8.2f} {error.max():6.2f} {unit}"
        print(line)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], [int(seed) for seed in sys.argv[2:]], Path(scratch))
