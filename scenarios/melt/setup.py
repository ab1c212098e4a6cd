"""The melt station's `teach` and `timeline` sections, and the random draws that fill them in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Percent, Positive, Schema, SharesPct
from instruments.melt.layout import FRESH_GRADE_MARK, SENSORS, ZONES
from instruments.streams import Streams
from scenarios.format import MAX_STEPS, Step
from scenarios.timeline import expanded_steps, repeated_s

MIN_BLENDS, MAX_BLENDS = 5, 50
MAX_TAUGHT_SCANS = 10_000
PAPER_PREDICTION_PCT = tuple(range(90, 0, -10))

DRAWN_STEP_PCT = (3.0, 6.0)
DRAWN_DRIFT_PCT = (3.5, 5.0)
"""How far a drawn drift has gone when it is mended."""
DRAWN_FAULT_LASTS = 0.5
"""Of `every_s`."""

DEVICES_OF_FAULT: Mapping[str, Sequence[str]] = {
    "window_fouling": SENSORS,
    "blocked_fibre": SENSORS,
    "unplugged": SENSORS,
    "heater_failure": ZONES,
    "sensor_break": (*ZONES, "pressure"),
}
"""The first is the default."""


class Teach(Schema):
    blend: tuple[str, str] = ("PP-EP548R", "PS-158K")
    """Estimates are of the first one's share."""
    shares_pct: Annotated[list[Percent], Field(max_length=MAX_BLENDS)] = Field(default=list(range(95, 0, -10)))
    scans: Annotated[int, Field(ge=20, le=1000)] = 50
    """Of each blend."""

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if len(set(self.shares_pct)) < MIN_BLENDS:
            raise InvalidValue(f"a calibration needs {MIN_BLENDS} or more different shares", "shares_pct")
        if max(self.shares_pct) - min(self.shares_pct) < 2:
            raise InvalidValue("these span less than 2 wt %; give per cent, not fractions", "shares_pct")
        if len(self.shares_pct) * self.scans > MAX_TAUGHT_SCANS:
            raise InvalidValue(f"this makes more scans than the limit of {MAX_TAUGHT_SCANS}", "scans")
        return self


class MeltStep(Step):
    ACTIONS = ("feed", "fault", "sweep", "draw")

    feed: SharesPct | None = None
    """Per cent by mass, as the feeders are set. The station is not told."""
    fault: (
        Literal[
            "window_fouling", "bubbles", "heater_failure", "starved_feed", "interlock_open", "blocked_die",
            "sensor_break", "blocked_fibre", "unplugged", "feeder", "mended",
        ]
        | None
    ) = None  # fmt: skip
    device: str | None = None
    by_pct: Annotated[float, Field(ge=-100, le=100)] | None = None
    """With the fault `feeder`: the first material of the feed steps by this many points, or drifts at the next."""
    rate_pct_h: float | None = None
    sweep: tuple[str, str] | None = None
    """Stands for the paper's nine prediction blends of these two, `every_s` apart."""
    draw: Literal["grades", "feeder_steps", "feeder_drifts"] | None = None
    """Stands for `count` random changes to the feed of that time, `every_s` apart."""
    count: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    every_s: Positive | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if (self.draw is None) != (self.count is None):
            raise InvalidValue("'draw' and 'count' go together")
        if (self.draw is None and self.sweep is None) != (self.every_s is None):
            raise InvalidValue("'every_s' goes with 'draw' or 'sweep', and they need it")
        if (self.fault == "feeder") == (self.by_pct is None and self.rate_pct_h is None):
            raise InvalidValue("the fault 'feeder' goes with 'by_pct', 'rate_pct_h' or both")
        if self.device is not None and self.fault not in DEVICES_OF_FAULT:
            raise InvalidValue(f"'device' goes with the faults {', '.join(DEVICES_OF_FAULT)}", "device")
        return self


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


def distinct(typed: Sequence[str], available: Sequence[str], *place: str) -> list[str]:
    names = [known_name(name, available, "material", *place) for name in typed]
    if len(set(names)) < len(names):
        raise InvalidValue("a material is named twice", *place)
    return names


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
