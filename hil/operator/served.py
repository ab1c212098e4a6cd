"""The twin's operator over a socket: one JSON object a line, and one in reply."""

import json
import socket
import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from hil.station import Plan, Twin
from instruments.errors import InstrumentError
from instruments.interfaces import Note
from instruments.link import Link
from scenarios.format import BenchStep
from twin.paced import PacedPlant

MAX_LINE_BYTES = 100_000
REPLY_TIMEOUT_S, LONGEST_REQUEST_S = 10.0, 7200.0


class ServedOperator:
    """The client's end."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._turn = threading.Lock()

    def act(self, request: Note) -> None:
        self._exchange({"ask": asdict(request)}, LONGEST_REQUEST_S)

    def perform(self, step: Any) -> None:
        self._exchange({"step": step.model_dump(mode="json", exclude_defaults=True)}, REPLY_TIMEOUT_S)

    def said(self) -> list[Note]:
        return [Note(**note) for note in self._exchange({"listen": True}, REPLY_TIMEOUT_S)["notes"]]

    def _exchange(self, request: dict[str, Any], timeout_s: float) -> Any:
        with self._turn:
            self._link.write(json.dumps(request).encode() + b"\n")
            line = b""
            while not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES and (data := self._link.read(timeout_s)):
                line += data
        try:
            reply = json.loads(line)
            problem = reply["error"]
        except ValueError, KeyError, TypeError:
            problem = "it does not answer as 'hil serve' does"
        if problem:
            raise InstrumentError(f"operator ({self._link.name}): {problem}")
        return reply


def attend(
    client: socket.socket, plant: PacedPlant, plan: Plan, twin: Twin, inject: Callable[[str, str], None]
) -> None:
    """The server's end. Anything that is not a request ends the connection, so a web page cannot make one."""
    with client.makefile("rwb") as stream:
        while (line := stream.readline(MAX_LINE_BYTES)).lstrip().startswith(b"{") and line.endswith(b"\n"):
            try:
                with plant.entered():
                    reply = {"error": "", "notes": _served(json.loads(line), plan, twin, inject)}
            except Exception as error:  # a wrong request must not end the server
                reply = {"error": f"the served twin cannot do this: {type(error).__name__}: {str(error)[:300]}"}
            stream.write(json.dumps(reply).encode() + b"\n")
            stream.flush()


def _served(request: Any, plan: Plan, twin: Twin, inject: Callable[[str, str], None]) -> list[dict[str, Any]]:
    match request:
        case {"ask": note}:
            twin.act(Note(**note))
        case {"step": {"wire_fault": _} as step}:
            fault = BenchStep.model_validate(step)
            inject(str(fault.device), str(fault.wire_fault))
        case {"step": step}:
            twin.perform(plan.station.step.model_validate({"at_s": 0} | step))
        case {"listen": _}:
            notes, twin.said[:] = list(map(asdict, twin.said)), []
            return notes
        case _:
            raise ValueError("expected 'ask', 'step' or 'listen'")
    return []
