"""The files with which a user's project starts."""

import json
from importlib.metadata import distribution
from pathlib import Path

from hil.schemas import FOLDER as SCHEMAS
from instruments.errors import InputError

FILES = Path(__file__).with_name("files")
RENAMED = {"github": ".github", "gitignore": ".gitignore", "test_rig.py.txt": "test_rig.py"}


def init(folder: str | Path) -> list[Path]:
    """Returns the files that it wrote. If one of them exists, nothing is written."""
    sources = sorted(path for path in FILES.rglob("*") if path.is_file())
    texts = {
        Path(folder, *(RENAMED.get(part, part) for part in path.relative_to(FILES).parts)): path.read_text("utf-8")
        for path in sources
    }
    texts[Path(folder, "requirements.txt")] = _requirement() + "\n"
    texts |= {Path(folder, "schemas", path.name): path.read_text("utf-8") for path in sorted(SCHEMAS.glob("*.json"))}
    if (ignore_file := Path(folder, ".gitignore")).exists():
        del texts[ignore_file]
    if taken := [path for path in texts if path.exists()]:
        raise InputError(f"{taken[0]}: it exists, and nothing is overwritten")
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{error.filename}: cannot write: {error.strerror}") from error
    return list(texts)


def _requirement() -> str:
    """CI installs polytwin from wherever this copy came from."""
    installed = distribution("polytwin")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"polytwin[usb] @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if origin:
        return f"# CI must be able to reach this, as it can git+https://...\npolytwin[usb] @ {origin['url']}"
    return f"polytwin[usb]=={installed.version}"
