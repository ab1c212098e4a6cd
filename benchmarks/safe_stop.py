"""From SIGTERM to each device of a served melt twin going off, with every device answering and with one silent."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

from tests.hil.serving import HOT_MELT, serving, wait_for

REPEATS = 5
CLIENT = """
import hil, sys
with hil.open_rig("melt", bench=sys.argv[1]) as rig:
    rig.heaters.set_temperatures([200] * 4)
    rig.screw.run(10)
    rig.laser.switch_on(0.1)
    while True:
        rig.heaters.temperatures_c(), rig.screw.status(), rig.laser.status()
"""


def delays_s(silent: str, wait_s: float) -> dict[str, float]:
    with TemporaryDirectory() as folder, serving(HOT_MELT, folder) as served:
        command, environment = (
            [sys.executable, "-c", CLIENT, str(served.bench)],
            os.environ | {"POLYTWIN_STATE": folder},
        )
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment) as client:
            wait_for(lambda: len(served.on()) == 3, client)
            if silent:
                served.inject("silent", silent)
            time.sleep(wait_s)
            since_s = time.monotonic()
            client.send_signal(signal.SIGTERM)
            wait_for(lambda: served.on() <= {silent})
            client.kill()
        return served.off_since(since_s)


def main() -> None:
    rng = np.random.default_rng(0)
    for silent in ("", "laser", "screw", "heaters"):
        trials = [delays_s(silent, rng.uniform(0, 0.3)) for _ in range(REPEATS)]
        slowest = ", ".join(f"{device} {max(each[device] for each in trials):.2f} s" for device in trials[0])
        print(f"{silent or 'nothing'} silent, slowest of {REPEATS}: {slowest}")


if __name__ == "__main__":
    main()
