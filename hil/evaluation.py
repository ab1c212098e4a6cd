"""From a recording, and nothing else, to metrics, checks and a verdict."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hil.recording.reader import Recording, StationRecording
from hil.results import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_INSTRUMENT, ScenarioResult, Verdict
from hil.station import find_station
from scenarios.checks import Check, Outcome, judge_event, judge_metric
from scenarios.metrics import Metric, MetricKind

_UNFINISHED: dict[str, tuple[Verdict, int]] = {
    "aborted": ("aborted", EXIT_FAILED),
    "bad input": ("error", EXIT_BAD_INPUT),
    "instrument failed": ("error", EXIT_INSTRUMENT),
    "crashed": ("error", EXIT_INSTRUMENT),
}
_CUT_SHORT: Mapping[str, Any] = {
    "ending": "aborted",
    "cause": "the recording stops short",
    "simulated_s": 0,
    "wall_s": 0,
}


def evaluate(path: Path) -> ScenarioResult:
    started_s, recording = time.perf_counter(), Recording(path)
    (header,) = (message.data for message in recording.messages("run/header"))
    end = next((message.data for message in recording.messages("run/ended")), _CUT_SHORT)
    metrics, kinds, figures, models = dict[str, Metric](), dict[str, MetricKind](), [], []
    events_s: dict[str, list[float]] = defaultdict(list)
    for entry in header["stations"]:
        station, prefix = find_station(entry["station"]), entry["prefix"]
        recorded, settings = (
            StationRecording(recording, prefix),
            station.settings.model_validate(entry["settings"]),
        )
        models += [message.data for message in recorded.messages("model")]
        for message in recorded.messages("event"):
            events_s[prefix + message.data["name"]].append(message.time_s)
        for scorer in (station.scorers[name] for name in entry["score"]):
            findings = scorer.score(recorded, settings)
            kinds |= {prefix + name: kind for name, kind in scorer.metrics.items()}
            metrics |= {prefix + name: metric for name, metric in findings.metrics.items() if metric}
            for figure in findings.figures:
                title = f"{prefix.rstrip('.')}: {figure.title}" if prefix else figure.title
                figures.append(replace(figure, title=title, illustrates=[prefix + name for name in figure.illustrates]))

    outcomes = []
    for written, skipped in zip(header["expect"], header["skipped"], strict=True):
        check = Check.model_validate(written)
        if skipped or end["ending"] != "finished":
            outcomes.append(Outcome(check, "skipped", skipped or "the run did not finish"))
        elif check.metric:
            outcomes.append(judge_metric(check, metrics.get(check.metric), kinds[check.metric].counted))
        else:
            outcomes.append(judge_event(check, events_s, header["duration_s"]))

    if end["ending"] in _UNFINISHED:
        (verdict, exit_status), reason = _UNFINISHED[end["ending"]], end["cause"]
    else:
        verdict, reason = _verdict(outcomes)
        exit_status = 0 if verdict == "pass" else EXIT_FAILED
    wall_s = end["wall_s"] + time.perf_counter() - started_s
    return ScenarioResult(
        header["name"], verdict, reason, exit_status, end["simulated_s"], wall_s,
        outcomes, metrics, kinds, figures, header, models, path,
    )  # fmt: skip


def _verdict(outcomes: Sequence[Outcome]) -> tuple[Verdict, str]:
    statuses = [outcome.status for outcome in outcomes]
    words = {"fail": "failed", "pass": "passed", "skipped": "skipped"}
    tally = ", ".join(f"{statuses.count(status)} {word}" for status, word in words.items() if status in statuses)
    if "fail" in statuses:
        return "fail", f"checks: {tally}"
    return ("pass", f"checks: {tally}") if "pass" in statuses else ("skipped", "nothing was checked")
