"""The person at the rig."""

import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from queue import Empty, SimpleQueue

from instruments.errors import InstrumentError

POLL_S = 0.05
CONFIRMATIONS = ("", "y", "yes", "ok", "done")
COMMANDS = "'sample LABEL' marks a grab sample, 'mended' says that a fault is mended, and 'stop' ends the run."

Pause = Callable[[bool], AbstractContextManager[object]]
"""Takes a live view off the terminal for a while. It is told whether a line has just been typed."""


def has_terminal() -> bool:
    """A job in the background has none, since reading would suspend it."""
    if os.name != "posix" or not (sys.stdin and sys.stdin.isatty()):
        return False
    with suppress(OSError):
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


class Terminal:
    """Prompts on standard error, one at a time. A key pressed before a prompt does not confirm it."""

    def __init__(self, check: Callable[[], None], obey: Callable[[str], str], pause: Pause = nullcontext) -> None:
        """`obey` takes a typed command, and returns what to say to it."""
        self._check, self._obey, self._pause = check, obey, pause
        self._one_prompt = threading.Lock()
        self._answers: SimpleQueue[bool] | None = None
        self._is_open = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        self._is_open = True
        (reader := threading.Thread(target=self._read_all, daemon=True)).start()
        try:
            yield
        finally:
            self._is_open = False
            reader.join()

    def prompt(self, text: str) -> None:
        with self._one_prompt, self._pause(False):
            self._answers = answers = SimpleQueue[bool]()
            try:
                _say(f"\a>>> {text} [Enter when done] ", end="")
                while self._is_open:
                    self._check()
                    with suppress(Empty):
                        answers.get(timeout=POLL_S)
                        return
            finally:
                self._answers = None
        raise InstrumentError(f"operator: there is no terminal on which to confirm this: {text}")

    def _read_all(self) -> None:
        unread, stdin = b"", sys.stdin.fileno()
        with suppress(OSError):
            while self._is_open:
                if select.select([stdin], [], [], POLL_S)[0]:
                    if not (data := os.read(stdin, 4096)):
                        break
                    *lines, unread = (unread + data).split(b"\n")
                    for line in lines:
                        self._take(line.decode(errors="replace").strip())
        self._is_open = False

    def _take(self, line: str) -> None:
        if (answers := self._answers) and line.casefold() in CONFIRMATIONS:
            answers.put(True)
        else:
            with self._pause(True):
                _say(self._obey(line))


def _say(text: str, end: str = "\n") -> None:
    with suppress(OSError):
        print(
            "".join(each for each in text if each.isprintable() or each == "\a"), end=end, file=sys.stderr, flush=True
        )
