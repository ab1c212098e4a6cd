"""Where a run's files lie."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

from instruments.errors import InputError

RUNS_FOLDER = Path("runs")
RECORDING = "run.mcap"


def new_run_folder(out: str | Path | None, names: Sequence[str], outputs: Iterable[str]) -> Path:
    """Making the folders claims them, so two runs never share one."""
    stamp, out = datetime.now().strftime("%Y%m%d-%H%M%S"), None if out is None else Path(out)
    candidates = [out] if out else (RUNS_FOLDER / (f"{stamp}-{n}" if n else stamp) for n in count())
    for folder in candidates:
        try:
            if out and (taken := next((name for name in (*outputs, *names) if (out / name).exists()), None)):
                raise InputError(f"--out {out}: it already holds '{taken}', and a run is never overwritten")
            folder.mkdir(parents=True, exist_ok=bool(out))
            for name in names:
                (folder / name).mkdir()
        except OSError as error:
            if out or not isinstance(error, FileExistsError) or not RUNS_FOLDER.is_dir():
                raise InputError(f"{folder}: cannot make the output folder: {error.strerror}") from error
        else:
            break
    return folder


def recordings_of(run: str | Path) -> list[Path]:
    """A run's folder, one scenario's folder in it, or a recording. In the order in which they were made."""
    if (path := Path(run)).is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: no such run")
    if not (found := [*path.glob(RECORDING), *path.glob(f"*/{RECORDING}")]):
        inner = sorted(each.parents[1] for each in path.glob(f"*/*/{RECORDING}"))
        raise InputError(f"{path}: it holds no recording" + (f"; name one run, such as {inner[-1]}" if inner else ""))
    return sorted(found, key=lambda each: each.stat().st_mtime_ns)
