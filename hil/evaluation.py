"""From a recording, and nothing else, to metrics, checks and a verdict."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hil.logbook import logbook
from hil.recording.reader import Recording, StationRecording
from hil.results import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_INSTRUMENT, ScenarioResult, Verdict
from hil.station import Station, find_station
from scenarios.checks import Check, Outcome, is_expected, judge_error, judge_event, judge_metric
from scenarios.line import metrics as line_metrics
from scenarios.line.scorers import shift
from scenarios.metrics import LAB, Metric, MetricKind
from scenarios.procedure import RECOVERED
from scenarios.scoring import Figure, Findings, Recorded

_UNFINISHED: dict[str, tuple[Verdict, int]] = {
    "aborted": ("aborted", EXIT_FAILED),
    "bad input": ("error", EXIT_BAD_INPUT),
    "instrument failed": ("error", EXIT_INSTRUMENT),
    "crashed": ("error", EXIT_INSTRUMENT),
}
CUT_SHORT = "the recording stops short: the run was killed, or is still going"
UNSAFE = "not confirmed safe"

Join = Callable[[Station, Mapping[str, Any], Recording], Findings]
"""Scores a station, given with its entry in the header, against the laboratory."""


@dataclass
class _Scored:
    metrics: dict[str, Metric] = field(default_factory=dict)
    kinds: dict[str, MetricKind] = field(default_factory=dict)
    unscored: dict[str, str] = field(default_factory=dict)
    """Why this run cannot give each of these metrics."""
    by_material: dict[str, Metric] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    events_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, findings: Findings, prefix: str) -> None:
        self.unscored |= {prefix + name: why for name, why in findings.inapplicable.items()}
        named = {prefix + name: metric for name, metric in findings.metrics.items() if metric}
        self.metrics |= {name: metric for name, metric in named.items() if name not in self.unscored}
        self.by_material |= {prefix + name: error for name, error in findings.error_by_material.items() if error}
        for figure in findings.figures:
            about = [prefix + name for name in figure.illustrates]
            if not about or not all(name in self.unscored for name in about):
                title = f"{prefix.rstrip('.')}: {figure.title}" if prefix else figure.title
                self.figures.append(replace(figure, title=title, illustrates=about))


def evaluate(path: Path, join: Join | None = None, is_going_on: bool = False) -> ScenarioResult:
    """With `is_going_on`, the checks are judged on what there is so far."""
    started_s, recording = time.perf_counter(), Recording(path)
    header, end = recording.header(), _end_of(recording, is_going_on)
    scored, models, directions = _Scored(), [], dict[str, str]()
    on_timeline = _timeline_time(recording, [entry["prefix"] for entry in header["stations"]])
    if header.get("line"):
        _score_line(recording, header, scored)
    for entry in header["stations"]:
        station, prefix = find_station(entry["station"]), entry["prefix"]
        recorded = StationRecording(recording, prefix)
        models += [message.data for message in recorded.messages("model")]
        for _, time_s, data in recorded.messages("event"):
            at_s = on_timeline(time_s)
            scored.events_s[prefix + data["name"]].append(max(at_s, 0) if data["name"] == RECOVERED else at_s)
        _score(station, entry, recorded, "replay_of" in header, scored)
        if join:
            scored.add(join(station, entry, recording), prefix)
        else:
            scored.unscored |= {prefix + name: "it needs the laboratory's results: hil report --truth" for name in LAB}
        scored.add(Findings(figures=logbook(entry, recorded)), prefix)
        directions |= {prefix + station.main_error: "lower"} if station.main_error else {}

    checks = [Check.model_validate(written) for written in header["expect"]]
    reasons = [why or _why_skipped(check, header, scored) for check, why in zip(checks, header["skipped"], strict=True)]
    errors = [end["cause"]] * (end["ending"] == "instrument failed") + list(end["unsafe"])
    is_judged = end["ending"] in ("finished", "instrument failed") and all(
        any(_foresees(check, error) for check, why in zip(checks, reasons, strict=True) if not why) for error in errors
    )
    duration_s = header["duration_s"] if math.isfinite(header["duration_s"]) else end["at_s"]
    outcomes = [
        Outcome(check, "skipped", why or "the run did not finish")
        if why or not is_judged
        else _judged(check, scored, errors, end["at_s"], duration_s)
        for check, why in zip(checks, reasons, strict=True)
    ]
    for check in checks:
        if check.metric and (check.min is None) != (check.max is None):
            directions[check.metric] = "lower" if check.min is None else "higher"

    directions = {name: better for name, better in directions.items() if name not in scored.unscored}

    verdict, reason, exit_status = _verdict(outcomes) if is_judged else _unfinished(end)
    wall_s = end["wall_s"] + time.perf_counter() - started_s
    return ScenarioResult(
        header["name"], verdict, reason, exit_status, end["simulated_s"], wall_s, outcomes, scored.metrics,
        scored.kinds, scored.figures, header, models, path, scored.by_material, directions,
    )  # fmt: skip


def _end_of(recording: Recording, is_going_on: bool) -> Mapping[str, Any]:
    cut_short: Mapping[str, Any] = {
        "ending": "finished" if is_going_on else "aborted",
        "cause": CUT_SHORT,
        "unsafe": [],
        "at_s": recording.last_s - recording.origin_s,
        "simulated_s": recording.last_s,
        "wall_s": 0,
    }
    return next((message.data for message in recording.messages("run/ended")), cut_short)


def _timeline_time(recording: Recording, prefixes: Sequence[str]) -> Callable[[float], float]:
    """The timeline stands still while a person carries out a step, and what happens then counts as just after it."""
    holds = list(recording.messages(*(f"{prefix}hold" for prefix in prefixes)))
    times_s = np.array([each.time_s for each in holds] + [math.inf] * (len(holds) % 2)).reshape(-1, 2)

    def on_timeline(time_s: float) -> float:
        held_s = (np.minimum(times_s[:, 1], time_s) - times_s[:, 0]).clip(0)
        return time_s - float(held_s.sum())

    return on_timeline if holds else float


def _score(station: Station, entry: Mapping[str, Any], recorded: Recorded, is_replay: bool, scored: _Scored) -> None:
    prefix, settings = entry["prefix"], station.settings.model_validate(entry["settings"])
    scored.kinds |= {prefix + name: kind for name, kind in LAB.items()}
    for scorer in (station.scorers[name] for name in entry["score"]):
        scored.kinds |= {prefix + name: kind for name, kind in scorer.metrics.items()}
        for name in scorer.metrics:
            if entry["truth"] != "twin" and name not in station.without_twin:
                scored.unscored[prefix + name] = "it needs the twin's truth, and not every sensor is virtual"
            elif is_replay and (scorer.experiment or name in station.closed_loop):
                scored.unscored[prefix + name] = "a replay cannot give it"
            elif entry["skipped_steps"] and name in station.about_faults:
                scored.unscored[prefix + name] = "it counts what faults did, and a step was skipped"
        if not all(prefix + name in scored.unscored for name in scorer.metrics):
            scored.add(scorer.score(recorded, settings), prefix)


def _score_line(recording: Recording, header: Mapping[str, Any], scored: _Scored) -> None:
    scored.kinds |= (kinds := line_metrics.kinds(header["line"]["compare"]))
    if "replay_of" in header:
        scored.unscored |= dict.fromkeys(kinds, "a replay cannot give it")
    else:
        scored.add(shift.score(StationRecording(recording, line_metrics.PREFIX)), line_metrics.PREFIX)


def _why_skipped(check: Check, header: Mapping[str, Any], scored: _Scored) -> str:
    if check.metric:
        return scored.unscored.get(check.metric, "")
    if check.error and not all(entry["is_simulated"] for entry in header["stations"]):
        return "on hardware an error never passes"
    steps = (each["step"] for entry in header["stations"] for each in entry["skipped_steps"])
    first_s = min((step.get("at_s", -1) for step in steps), default=math.inf)
    is_affected = first_s < check.window_end_s(header["duration_s"])
    return f"it depends on a step that was skipped, at {max(first_s, 0):g} s" if is_affected else ""


def _foresees(check: Check, error: str) -> bool:
    """A device that is left unsafe must be expected in those words."""
    return is_expected(error, check) and (UNSAFE in error) == (UNSAFE in str(check.error).casefold())


def _judged(check: Check, scored: _Scored, errors: Sequence[str], at_s: float, duration_s: float) -> Outcome:
    if check.metric:
        return judge_metric(check, scored.metrics.get(check.metric), scored.kinds[check.metric].counted)
    if check.error:
        return judge_error(check, [each for each in errors if _foresees(check, each)] or errors, at_s)
    return judge_event(check, scored.events_s, duration_s)


def _unfinished(end: Mapping[str, Any]) -> tuple[Verdict, str, int]:
    verdict, exit_status = _UNFINISHED.get(end["ending"], ("error", EXIT_INSTRUMENT))
    reason = "; ".join(filter(None, [end["cause"], *end["unsafe"]]))
    return verdict, reason, EXIT_INSTRUMENT if end["unsafe"] else exit_status


def _verdict(outcomes: Sequence[Outcome]) -> tuple[Verdict, str, int]:
    statuses = [outcome.status for outcome in outcomes]
    words = {"fail": "failed", "pass": "passed", "skipped": "skipped"}
    tally = ", ".join(f"{statuses.count(status)} {word}" for status, word in words.items() if status in statuses)
    if "fail" in statuses:
        return "fail", f"checks: {tally}", EXIT_FAILED
    return ("pass", f"checks: {tally}", 0) if "pass" in statuses else ("skipped", "nothing was checked", EXIT_FAILED)
