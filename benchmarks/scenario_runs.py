"""Time and peak memory of each station's runs, with an empty cache. With arguments, those that contain them all."""

import sys
import tempfile
from pathlib import Path

from processes import spent

COMMANDS = (
    "run smoke",
    "run smoke --bench wire",
    "run granulate-smoke --set duration_s=15000",
    "run melt-fouling",
    "run melt-fouling --set duration_s=126000",
    "run granulate-foreign",
    "run melt-blend-step",
    "run conveyor-smoke --set duration_s=120 --set timeline.0.feed=1000000",
    "run conveyor-smoke --set duration_s=1200 --set timeline.0.feed=1000000",
    "run dma-paper",
    "run dma-incoming-lot",
    "run dma-incoming-lot --set teach.lots=60",
)


if __name__ == "__main__":
    for line in (line for line in COMMANDS if all(word in line for word in sys.argv[1:])):
        with tempfile.TemporaryDirectory() as folder:
            run = spent("-m", "hil", *line.split(), folder=Path(folder), cache=Path(folder, "cache"))
        print(f"hil {line}: {run.wall_s:.1f} s, {run.peak_mib:.0f} MiB, exit status {run.status}", flush=True)
