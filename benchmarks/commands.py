"""Every command and its Python call, cold and warm: python benchmarks/commands.py [COMMAND]...

Cold is a fresh process with an empty cache. A warm command is a fresh process with the cache that the cold one left,
and a warm call is the second in its process. Each is timed on a small input, and on ten times the usual one.
"""

import json
import math
import random
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from processes import serving, spent


class Size(NamedTuple):
    run_s: int
    scenarios: int
    stations: int
    study_points: int
    spectra: int
    labelled_spectra: int
    standards: int


SIZES = {"small": Size(1500, 1, 1, 2, 1, 30, 6), "tenfold": Size(15_000, 40, 10, 40, 10_000, 1000, 100)}
AXIS_NM = range(950, 1750, 4)


class Job(NamedTuple):
    command: str
    call: str
    """Both write to OUT, which is a new name each time."""
    needs: str = ""
    """The job whose output it reads, under that job's name."""
    has_size: bool = True


RUN = "granulate-smoke"
JOBS = {
    "help": Job("--help", "hil.__all__", has_size=False),
    "list": Job("list", "hil.contents()", has_size=False),
    "init": Job("init OUT", "hil.init(OUT)", has_size=False),
    "check": Job("check scenarios", "hil.check('scenarios')"),
    "serve": Job("serve plant.yaml --out OUT", "with hil.served('plant.yaml', out=OUT): pass"),
    "doctor": Job("doctor --bench bench.yaml", "hil.doctor('bench.yaml')"),
    "safe": Job("safe --bench bench.yaml", "hil.safe('bench.yaml')"),
    "run": Job(
        f"run {RUN} --set duration_s={{run_s}} --out OUT",
        f"hil.run('{RUN}', overrides=['duration_s={{run_s}}'], out=OUT)",
    ),
    "report": Job("report run", "hil.report('run')", "run"),
    "replay": Job("replay run --out OUT", "hil.replay('run', out=OUT)", "run"),
    "compare": Job("compare run run", "hil.compare('run', 'run')", "run"),
    "export": Job("export run --out OUT", "hil.export('run', out=OUT)", "run"),
    "calibrate": Job("calibrate run --out OUT.yaml", "hil.calibrate('run', out=OUT + '.yaml')", "run"),
    "study": Job("study study.yaml --out OUT", "hil.study('study.yaml', out=OUT)"),
    "convert": Job("convert spectra.csv --out OUT.csv", "hil.convert('spectra.csv', out=OUT + '.csv')"),
    "identify": Job("identify spectra.csv --kind reflectance", "hil.identify('spectra.csv', kind='reflectance')"),
    "train": Job("train labelled.csv --target pct --out OUT", "hil.train('labelled.csv', target='pct', out=OUT)"),
    "predict": Job("predict train spectra.csv", "hil.predict('train', 'spectra.csv')", "train"),
    "transfer": Job(
        "transfer train --from first.csv --to second.csv --out OUT",
        "hil.transfer('train', first='first.csv', second='second.csv', out=OUT)",
        "train",
    ),
}
CALLED_TWICE = """
import json, pathlib, time
times_s = []
for OUT in ("{name}-first", "{name}-second"):
    start_s = time.perf_counter()
    import hil
    {call}
    times_s.append(time.perf_counter() - start_s)
pathlib.Path("times.json").write_text(json.dumps(times_s))
"""
STATION = "{station: granulate, teach: {samples: [PE-white, PS-clear]}}"
STUDY = """\
name: timed
scenario: dma-few-lots
replicates: 1
set: {teach.lots: 3, teach.pellets: 2, duration_s: 8000}
factors: {world.noise_scale: {range: [1, 2], steps: %d}}"""


def write_blends(path: Path, count: int, gain: float = 1) -> None:
    """Two bands in each one's own shares, with noise."""
    rng = random.Random(0)
    bands = [[math.exp(-(((nm - centre_nm) / 25) ** 2)) for nm in AXIS_NM] for centre_nm in (1145, 1210)]
    with path.open("w") as file:
        print("id,pct", *AXIS_NM, sep=",", file=file)
        for number in range(count):
            share = rng.random()
            clean = (0.8 - 0.3 * (share * one + (1 - share) * other) for one, other in zip(*bands, strict=True))
            values = (f"{gain * value + rng.gauss(0, 0.003):.4f}" for value in clean)
            print(f"s{number},{100 * share:.2f}", *values, sep=",", file=file)


def write_inputs(folder: Path, size: Size) -> None:
    (folder / "scenarios").mkdir(parents=True)
    for number in range(size.scenarios):
        scenario = f"{{name: s{number}, duration_s: 60, {STATION.strip('{')}"
        (folder / "scenarios" / f"{number}.yaml").write_text(scenario)
    stations = "".join(f"  hopper-{number}: {STATION}\n" for number in range(size.stations))
    (folder / "plant.yaml").write_text(f"name: plant\nduration_s: 60\nstations:\n{stations}")
    (folder / "study.yaml").write_text(STUDY % size.study_points)
    write_blends(folder / "spectra.csv", size.spectra)
    write_blends(folder / "labelled.csv", size.labelled_spectra)
    write_blends(folder / "first.csv", size.standards)
    write_blends(folder / "second.csv", size.standards, gain=1.05)


def timed(name: str, size: Size, folder: Path) -> str:
    command, call = (text.format(**size._asdict()) for text in JOBS[name][:2])

    def python(*arguments: str, cache: str, until: Path | None = None) -> tuple[float, float, float]:
        child = spent(*arguments, folder=folder, cache=folder / f"{name}-{cache}", until=until)
        if child.status:
            sys.exit(f"{name} ended with {child.status}:\n{(folder / 'output.txt').read_text()[-2000:]}")
        return child.wall_s, child.cpu_s, child.peak_mib

    def commanded(out: str) -> tuple[float, float, float]:
        until = folder / out if name == "serve" else None
        return python("-m", "hil", *command.replace("OUT", out).split(), cache="cache", until=until)

    with serving("plant.yaml", folder / "bench.yaml") if "bench.yaml" in command else nullcontext():
        (cold_s, _, peak_mib), (warm_s, cpu_s, _) = commanded(name), commanded(f"{name}-again")
        python("-c", CALLED_TWICE.format(name=name, call=call), cache="call-cache")
    times_s = cold_s, warm_s, cpu_s, *json.loads((folder / "times.json").read_text())
    return "".join(f"{time_s:11.2f}" for time_s in times_s) + f"{peak_mib:11.0f}"


def main(asked: list[str]) -> None:
    if unknown := set(asked) - set(JOBS):
        sys.exit(f"no such command: {', '.join(unknown)}; there are {', '.join(JOBS)}")
    wanted = {*asked, *(JOBS[name].needs for name in asked)} or JOBS
    headings = "cold s", "warm s", "warm CPU s", "call, cold", "call, warm", "peak MiB"
    print(" " * 18 + "".join(f"{heading:>11}" for heading in headings))
    with tempfile.TemporaryDirectory() as temporary:
        for label, size in SIZES.items():
            write_inputs(folder := Path(temporary, label), size)
            for name, job in JOBS.items():
                if name in wanted and (job.has_size or label == "small"):
                    print(f"{name:10}{label:8}{timed(name, size, folder)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
