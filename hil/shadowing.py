"""Our packages have generic names, so a user's file may take the place of one."""

from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("instruments", "twin", "algorithms", "scenarios")


def refuse_if_shadowed() -> None:
    home = Path(__file__).resolve().parent.parent
    for name in PACKAGES:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() != home / name / "__init__.py":
            raise ImportError(
                f"{spec.origin} hides polytwin's own package '{name}'; rename it, or work in another folder"
            )
