"""Releasing lots, and keeping the feeders filled with them."""

from collections import defaultdict, deque
from collections.abc import Iterable
from functools import partial

from scenarios.line.procedures.controls import Controls


class Stores:
    def __init__(self, controls: Controls, reserve_kg: float) -> None:
        self.labels: dict[str, str] = {}
        self._controls = controls
        self._reserve_kg = reserve_kg
        self._released: dict[str, deque[str]] = defaultdict(deque)
        self._being_filled: set[str] = set()
        self._running: dict[str, tuple[str, float]] = {}

    def release(self, lot: str) -> None:
        self._released[self.labels[lot]].append(lot)

    def replacement_for(self, lot: str) -> str | None:
        waiting = self._released[label := self.labels[lot]]
        return waiting.popleft() if waiting and len(self._controls.in_feeder(label)) < 2 else None

    def fill(self, labels: Iterable[str]) -> None:
        for label in labels:
            is_low = sum(kg for _, kg in self._controls.in_feeder(label)) < self._reserve_kg
            if is_low and self._released[label] and label not in self._being_filled:
                self._being_filled.add(label)
                self._controls.load(self._released[label].popleft(), partial(self._being_filled.discard, label))

    def follow(self, labels: Iterable[str], now_s: float) -> bool:
        """Note when each of these feeders begins a lot. Returns whether all have something to give."""
        labels, before = list(labels), self._running
        heads = {label: lots[0][0] for label in labels if (lots := self._controls.in_feeder(label))}
        self._running = {
            label: before[label] if label in before and before[label][0] == lot else (lot, now_s)
            for label, lot in heads.items()
        }
        return len(heads) == len(labels)

    def newest(self, since_s: float) -> str | None:
        """The running lot that began last, if that was after this time."""
        lot, began_s = max(self._running.values(), key=lambda each: each[1], default=(None, since_s))
        return lot if began_s > since_s else None
