"""One station's Operator. It passes each request and step to whoever has hands in the world that the sensors see."""

from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

from hil.bench.fit import Fit
from hil.bench.timebases import Timebase, Waits
from hil.operator.served import ServedOperator
from hil.station import Script, Twin
from instruments.errors import RecorderError
from instruments.interfaces import Note
from instruments.manual import Prompt
from scenarios.format import BenchStep
from scenarios.procedure import Record
from scenarios.span import Span


class Desk:
    served: ServedOperator | None = None
    inject: Callable[[str, str], None]
    """Takes a role and a wire fault."""

    def __init__(
        self, fit: Fit, script: Script, twin: Twin | None, prompt: Prompt, timebase: Timebase, record: Record
    ) -> None:
        self._fit = fit
        self._script = script
        self._twin = twin
        self._prompt = prompt
        self._timebase = timebase
        self._record = record
        self._has_person = fit.world_needs_a_person
        self._unheard: deque[Note] = deque()
        self.handle: Callable[[Note, float], None] = lambda request, takes_s: timebase.clock.sleep(takes_s)
        """Waits while the twin's operator carries out a request."""

    def prompt(self, text: str) -> None:
        """In simulated time the twin's operator does it at once."""
        with suppress(RecorderError):  # it may be part of a safe stop
            self._record("operator/prompt", {"text": text})
        if self._fit.bench.is_real_time:
            self._prompt(text)
        with suppress(RecorderError):
            self._record("operator/confirmed", {"text": text})

    def ask(self, request: Note) -> None:
        request = self._script.completed(request)
        if self._has_person:
            self.prompt(request.text)
            if follow_up := self._script.follow_up(request):
                self._timebase.in_background(self._following_up(follow_up))
        if self.served:
            self.served.act(request)
        if self._twin:
            if not self._fit.bench.is_real_time:
                self.handle(request, self._twin.handling_s)
            with self._timebase.in_twin():
                self._twin.act(request)

    def announce(self, note: Note) -> None:
        self._unheard.append(note)

    def announcements(self) -> list[Note]:
        if self.served and self._fit.real_sensors and not self._has_person:
            self._unheard += self.served.said()
        if self._twin and self._twin.said:
            with self._timebase.in_twin():
                self._unheard += [] if self._fit.real_sensors else self._twin.said
                self._twin.said.clear()
        return [self._unheard.popleft() for _ in range(len(self._unheard))]

    def mark_sample(self, label: str) -> None:
        self._record("sample", {"label": label})

    def inject_early_faults(self) -> None:
        for step in self._fit.plan.bench_steps:
            if step.at_s is None and not self._fit.why_skipped(step):
                self.perform(step)

    def play(self, span: Span) -> Waits:
        plan = self._fit.plan
        timed: list[Any] = [*plan.timeline, *(step for step in plan.bench_steps if step.at_s is not None)]
        for step in sorted(timed, key=lambda step: step.at_s):
            while (wait_s := span.until_s(step.at_s)) > 1e-9:
                yield min(wait_s, self._timebase.glance_s)
            if not self._fit.why_skipped(step):
                self.perform(step, span)

    def perform(self, step: Any, span: Span | None = None) -> None:
        if isinstance(step, BenchStep):
            if step.sample:
                self._by_hand(f"Take a grab sample, and label it {step.sample}.", span)
                self.mark_sample(step.sample)
            elif self.served:
                self.served.perform(step)
            else:
                self.inject(str(step.device), str(step.wire_fault))
            return
        self._script.begin(step)
        self._by_hand(self._script.prompt(step) if self._has_person else "", span)
        if self.served:
            self.served.perform(step)
        if self._twin:
            with self._timebase.in_twin():
                self._twin.perform(step)
        self._unheard += self._script.finish(step)

    def _by_hand(self, text: str | None, span: Span | None) -> None:
        if text and self._has_person:
            with span.held() if span else nullcontext():
                self._record("hold", {"is_held": True})
                self.prompt(text)
                self._record("hold", {"is_held": False})

    def _following_up(self, note: Note) -> Waits:
        yield 0
        self.prompt(note.text)
        self.announce(note)
