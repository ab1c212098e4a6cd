"""Timeline steps that stand for several."""

from collections.abc import Callable, Iterable, Sequence

from instruments.errors import InvalidValue
from scenarios.format import MAX_STEPS, Step


def repeated_s(at_s: float, count: int, every_s: float, duration_s: float) -> list[float]:
    if (last_s := at_s + (count - 1) * every_s) >= duration_s:
        raise InvalidValue(f"the last step, at {last_s:g} s, is not before the end, at {duration_s:g} s", "count")
    return [at_s + every_s * index for index in range(count)]


def expanded_steps[StationStep: Step](
    timeline: Sequence[StationStep], steps_of: Callable[[int, StationStep], Iterable[StationStep]]
) -> list[tuple[int, StationStep]]:
    """In order of time, each with the index of the written step that it came from."""
    steps: list[tuple[int, StationStep]] = []
    for index, written in enumerate(timeline):
        try:
            steps += [(index, step) for step in steps_of(index, written)]
            if len(steps) > MAX_STEPS:
                raise InvalidValue(f"the timeline grows past the limit of {MAX_STEPS} steps", "count")
        except InvalidValue as error:
            raise InvalidValue(str(error), "timeline", index, *error.place) from error
    return sorted(steps, key=lambda entry: entry[1].at_s)
