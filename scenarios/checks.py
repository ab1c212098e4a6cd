"""What a scenario expects, and whether a run met it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Schema
from scenarios.metrics import Metric, shown, with_interval

_KEYS = {
    "metric": ("min", "max", "of", "min_count"),
    "event": ("after_s", "within_s", "absent"),
    "error": ("after_s", "within_s"),
}


class Check(Schema):
    metric: str | None = None
    min: float | None = None
    max: float | None = None
    of: Literal["estimate", "interval"] = "estimate"
    """With `interval`, the whole 95 % interval must lie within the limits."""
    min_count: Annotated[int, Field(ge=1)] = 1

    event: str | None = None
    after_s: NonNegative = 0
    within_s: NonNegative | None = None
    absent: bool = False

    error: Annotated[str, Field(min_length=1)] | None = None
    """The run must end in an instrument's error that holds these words."""

    unless: str | None = None
    """A key such as `world.library`. The check is skipped when the scenario sets it."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(kinds := [kind for kind in _KEYS if getattr(self, kind) is not None]) != 1:
            raise InvalidValue("a check names one 'metric', 'event' or 'error'")
        for key in sorted(self.model_fields_set - {*_KEYS, "unless", *_KEYS[kinds[0]]}):
            if getattr(self, key) != Check.model_fields[key].default:
                raise InvalidValue(f"'{key}' does not go with '{kinds[0]}'", key)
        if self.metric and self.min is None and self.max is None:
            raise InvalidValue("a check on a metric needs 'min', 'max' or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InvalidValue("'min' is above 'max'", "min")
        return self

    @property
    def subject(self) -> str:
        return self.metric or self.event or "error"

    def window_end_s(self, duration_s: float) -> float:
        return duration_s if self.within_s is None else self.after_s + self.within_s

    @property
    def title(self) -> str:
        if self.error is not None:
            window = "" if self.within_s is None else f" within {self.within_s:g} s of {self.after_s:g} s"
            return f"error '{self.error}'{window}"
        if self.event is not None:
            window = f" within {self.within_s:g} s of" if self.within_s is not None else " after"
            return f"{'no ' * self.absent}event {self.event}{window} {self.after_s:g} s"
        limits = [f"{sign} {limit:g}" for sign, limit in ((">=", self.min), ("<=", self.max)) if limit is not None]
        return f"{self.metric} {' and '.join(limits)}{', over its whole interval' * (self.of == 'interval')}"


@dataclass(frozen=True)
class Outcome:
    check: Check
    status: Literal["pass", "fail", "skipped"]
    detail: str


def judge_metric(check: Check, metric: Metric | None, counted: str) -> Outcome:
    if metric is None:
        return Outcome(check, "fail", f"not measured: the run gave no {counted} for it")
    detail = f"{with_interval(metric)}, from {metric.count} {counted.removesuffix('s' * (metric.count == 1))}"
    if metric.count < check.min_count:
        return Outcome(check, "fail", f"{detail}; at least {check.min_count} are needed")
    low, high = (metric.low, metric.high) if check.of == "interval" else (metric.value, metric.value)
    is_met = (check.min is None or low >= check.min) and (check.max is None or high <= check.max)
    return Outcome(check, "pass" if is_met else "fail", detail)


def judge_event(check: Check, events_s: Mapping[str, Sequence[float]], duration_s: float) -> Outcome:
    end_s = check.window_end_s(duration_s)
    times_s = [time_s for time_s in events_s.get(check.subject, ()) if check.after_s <= time_s <= end_s]
    detail = f"at {shown(times_s[0])} s" if times_s else f"none from {shown(check.after_s)} to {shown(end_s)} s"
    return Outcome(check, "pass" if bool(times_s) != check.absent else "fail", detail)


def judge_error(check: Check, errors: Sequence[str], at_s: float) -> Outcome:
    """An error during start-up is at zero."""
    if not (named := [error for error in errors if is_expected(error, check)]):
        return Outcome(
            check, "fail", f"the run ended with: {errors[0]}" if errors else "the run ended without an error"
        )
    is_in_time = check.after_s <= at_s <= check.window_end_s(math.inf)
    return Outcome(check, "pass" if is_in_time else "fail", f"at {shown(at_s)} s: {named[0]}")


def is_expected(error: str, check: Check) -> bool:
    """`...` in the check stands for any words."""
    rest = error.casefold()
    for words in (check.error or "").casefold().split("..."):
        if not words.strip() or (found := rest.find(words.strip())) < 0:
            return False
        rest = rest[found + len(words.strip()) :]
    return True
