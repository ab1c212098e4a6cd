"""Who follows a run."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from hil.interruption import Interruption
from hil.operator.person import Pause
from hil.recording.writer import Recorder
from instruments.manual import Prompt
from scenarios.procedure import Progress


@dataclass(frozen=True)
class Audience:
    progress: Progress
    interruption: Interruption
    prompt: Prompt | None = None
    """In place of the terminal."""
    watching: Callable[[Recorder], AbstractContextManager[None]] = lambda recorder: nullcontext()
    pause: Pause = nullcontext
