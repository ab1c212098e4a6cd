"""A written timeline of the melt station as single steps: its names checked, and its random draws made."""

from collections.abc import Iterator, Mapping, Sequence

from instruments.errors import known_name
from instruments.melt.layout import FRESH_GRADE_MARK
from instruments.streams import Streams
from scenarios.melt.setup import DEVICES_OF_FAULT, MeltStep, distinct
from scenarios.timeline import expanded_steps, repeated_s

PAPER_PREDICTION_PCT = tuple(range(90, 0, -10))

DRAWN_STEP_PCT = (3.0, 6.0)
DRAWN_DRIFT_PCT = (3.5, 5.0)
"""How far a drawn drift has gone when it is mended."""
DRAWN_FAULT_LASTS = 0.5
"""Of `every_s`."""


def expanded(
    timeline: Sequence[MeltStep], blend: Sequence[str], available: Sequence[str], duration_s: float, streams: Streams
) -> list[tuple[int, MeltStep]]:
    """Feeds and faults in order of time, with names checked. The first is the feed at zero."""

    def steps_of(index: int, step: MeltStep) -> Iterator[MeltStep]:
        if step.sweep and step.every_s:
            first, second = distinct(step.sweep, available, "sweep")
            times_s = repeated_s(step.at_s, len(PAPER_PREDICTION_PCT), step.every_s, duration_s)
            for at_s, pct in zip(times_s, PAPER_PREDICTION_PCT, strict=True):
                yield MeltStep(at_s=at_s, feed={first: pct, second: 100 - pct})
        elif step.count and step.every_s:
            times_s = repeated_s(step.at_s, step.count, step.every_s, duration_s)
            if step.draw == "grades":
                yield from (step.model_copy(update={"at_s": at_s}) for at_s in times_s)
            else:
                yield from _feeder_faults(step, times_s, streams.under(f"timeline.{index}"))
        elif step.feed:
            names = distinct(list(step.feed), available, "feed")
            yield step.model_copy(update={"feed": dict(zip(names, step.feed.values(), strict=True))})
        elif devices := DEVICES_OF_FAULT.get(str(step.fault)):
            yield step.model_copy(update={"device": known_name(step.device or devices[0], devices, "device", "device")})
        else:
            yield step

    steps = expanded_steps(timeline, steps_of)
    steps.sort(key=lambda entry: (entry[1].at_s, entry[1].feed is None))
    if not (steps and steps[0][1].at_s == 0 and steps[0][1].feed):
        steps.insert(0, (0, MeltStep(at_s=0, feed=dict.fromkeys(blend, 50))))
    return list(_with_fresh_grades(steps))


def _feeder_faults(step: MeltStep, times_s: Sequence[float], streams: Streams) -> Iterator[MeltStep]:
    rng, lasts_s = streams.generator("feeder"), DRAWN_FAULT_LASTS * (step.every_s or 0)
    for at_s in times_s:
        sign = rng.choice([-1, 1])
        if step.draw == "feeder_steps":
            yield MeltStep(at_s=at_s, fault="feeder", by_pct=sign * rng.uniform(*DRAWN_STEP_PCT))
        else:
            yield MeltStep(at_s=at_s, fault="feeder", rate_pct_h=sign * rng.uniform(*DRAWN_DRIFT_PCT) * 3600 / lasts_s)
        yield MeltStep(at_s=at_s + lasts_s, fault="mended")


def _with_fresh_grades(steps: Sequence[tuple[int, MeltStep]]) -> Iterator[tuple[int, MeltStep]]:
    """The feed's materials take turns to be replaced by a fresh grade of the one that was written."""
    written: Mapping[str, float] = {}
    running: list[str] = []
    drawn = 0
    for index, step in steps:
        if step.feed:
            written, running = step.feed, list(step.feed)
        elif step.draw:
            turn, drawn = drawn % len(running), drawn + 1
            running[turn] = f"{list(written)[turn]}{FRESH_GRADE_MARK}{drawn}"
            step = MeltStep(at_s=step.at_s, feed=dict(zip(running, written.values(), strict=True)))
        yield index, step
