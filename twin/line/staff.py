"""The one operator whom the whole line shares."""

from collections.abc import Callable

import simpy

from twin.plant import Plant, Process, Truth

URGENT, ROUTINE = 0, 1


class SharedOperator:
    """Does one job at a time, urgent ones first, and never drops one that is begun."""

    def __init__(self, plant: Plant, truth: Truth) -> None:
        self._plant = plant
        self._truth = truth
        self._hands = simpy.PriorityResource(plant.env)

    def ask(
        self, job: str, takes_s: float, priority: int = ROUTINE, then: Callable[[], None] = lambda: None
    ) -> simpy.Process:
        return self._plant.env.process(self._do(job, takes_s, priority, then))

    def _do(self, job: str, takes_s: float, priority: int, then: Callable[[], None]) -> Process:
        asked_s = self._plant.now_s()
        with self._hands.request(priority) as turn:
            yield turn
            waited_s = self._plant.now_s() - asked_s
            yield self._plant.env.timeout(takes_s)
        self._truth("job", {"job": job, "waited_s": waited_s, "took_s": takes_s})
        then()
