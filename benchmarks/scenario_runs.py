"""Time and peak memory of whole commands. It imports little, since a child's peak starts from its parent's.

With arguments, only the commands that contain them all.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMANDS = (
    "check smoke",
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


def command(*arguments: str, folder: Path) -> None:
    """With an empty cache."""
    environment = os.environ | {"POLYTWIN_CACHE": tempfile.mkdtemp(dir=folder)}
    start_s = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "hil", *arguments], env=environment, cwd=folder, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    wall_s, exit_status = time.perf_counter() - start_s, os.waitstatus_to_exitcode(status)
    print(f"hil {' '.join(arguments)}: {wall_s:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB, exit status {exit_status}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for line in COMMANDS:
            if all(word in line for word in sys.argv[1:]):
                command(*line.split(), folder=Path(name))
