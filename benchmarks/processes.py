"""A child's time and peak memory. Its caller must import little, since a child's peak starts from its parent's."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Spent(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float
    status: int


@contextmanager
def _python(arguments: tuple[str, ...], folder: Path, cache: Path) -> Iterator[subprocess.Popen[bytes]]:
    """What it prints goes to output.txt in the folder."""
    variables = os.environ | {"POLYTWIN_CACHE": str(cache)}
    with (folder / "output.txt").open("w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with subprocess.Popen([sys.executable, *arguments], env=variables, cwd=folder, **streams) as child:
            try:
                yield child
            finally:
                child.terminate()


def _wait_for(path: Path, child: subprocess.Popen[bytes]) -> None:
    while not path.exists():
        if child.poll() is not None:
            sys.exit(f"{child.args} ended without writing {path}")
        time.sleep(0.01)


def spent(*arguments: str, folder: Path, cache: Path, until: Path | None = None) -> Spent:
    """A server is stopped once it has written the file `until`."""
    start_s = time.perf_counter()
    with _python(arguments, folder, cache) as child:
        if until:
            _wait_for(until, child)
            ready_s = time.perf_counter()
            child.terminate()
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = (ready_s if until else time.perf_counter()) - start_s
    exit_status = 0 if until else os.waitstatus_to_exitcode(status)
    return Spent(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, exit_status)


@contextmanager
def serving(scenario: str, bench: Path) -> Iterator[None]:
    arguments = "-m", "hil", "serve", scenario, "--out", bench.name
    with _python(arguments, bench.parent, bench.with_name("served-cache")) as child:
        _wait_for(bench, child)
        yield
