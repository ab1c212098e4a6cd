"""A recording's raw readings, sorted by what the commands and the timeline say was in view.

Nothing here reads the header's world or a truth topic: a recording of real devices has neither.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hil.calibration.file import WORLDS
from hil.calibration.observed import Feed, Kind, Observed, Reading, Sensor, Step
from hil.folders import recordings_of
from hil.recording.reader import Recording, StationRecording
from instruments.errors import InputError
from instruments.readings import Ints, SpectrometerInfo
from scenarios.melt.procedures.probes import LASER_TOLERANCE
from scenarios.scoring import Recorded

LONGEST_BEFORE_STEP_S = 240.0
STEP_SETTLES = 1.5
"""A step is followed for this many times `settle_s`."""
HOLD_LATE_S = 1.0
"""In real time a hold begins a moment after its step is due."""

_Timed = Sequence[tuple[float, Mapping[str, Any]]]


def observe_recording(run: Path, station: str | None) -> Observed:
    recording, entry = _chosen(run, station)
    recorded = StationRecording(recording, entry["prefix"])
    timeline = _timeline(recording, entry)
    feeds = _feeds(timeline, entry["settings"]["settle_s"])
    sensors = list(_sensors(recorded, list(WORLDS[entry["station"]].DETECTORS), feeds))
    if not sensors:
        raise InputError(f"{recording.path}: it holds no reading of a spectrometer")
    header = recording.header()
    source = f"{header['name']} on the bench '{header['bench']}', recorded {header['started_utc']} UTC"
    data_source = entry["data_source"].partition(", scored by")[0]
    if entry["station"] != "melt":
        return Observed(entry["station"], source, data_source, sensors)
    settings = entry["settings"]
    powers = (
        (time_s, data["result"]["power_w"] / settings["laser_w"])
        for _, time_s, data in recorded.messages("laser/status")
        if "result" in data
    )
    return Observed(
        "melt",
        source,
        data_source,
        sensors,
        {key: settings[key] for key in ("cell_c", "laser_w")},
        list(_steps(recorded, timeline, settings)),
        [(time_s, power) for time_s, power in powers if abs(power - 1) <= LASER_TOLERANCE],
    )


def _chosen(run: Path, station: str | None) -> tuple[Recording, Mapping[str, Any]]:
    found = [
        (recording, entry, entry["prefix"].rstrip(".") or entry["station"])
        for recording in map(Recording, recordings_of(run))
        for entry in recording.header()["stations"]
        if entry["station"] in WORLDS
    ]
    if not found:
        raise InputError(f"{run}: only the {' and '.join(WORLDS)} stations can be calibrated, and it holds neither")
    wanted = [each for each in found if station is None or station.casefold() in (each[2], each[1]["station"])]
    if len(wanted) != 1:
        held = ", ".join(f"{name} in {recording.path.parent}" for recording, _, name in found[:10])
        raise InputError(f"{run}: it holds {held}; choose one by its folder or with --station")
    return wanted[0][:2]


def _timeline(recording: Recording, entry: Mapping[str, Any]) -> _Timed:
    """The steps that changed the world, at the times when they were done. It stands still while a person acts."""
    holds = [each.time_s for each in recording.messages(*(t for t in recording.topics if t.split(".")[-1] == "hold"))]
    spans = iter(zip(holds[::2], [*holds[1::2], math.inf], strict=False))
    skipped = [each["step"] for each in entry["skipped_steps"]]
    steps = [step for step in entry["timeline"] if {"feed", "change_to", "fault"} & {*step} and step not in skipped]
    timed, held_s, span = [], 0.0, next(spans, None)
    for step in sorted(steps, key=lambda step: step["at_s"]):
        while span and span[0] - held_s <= step["at_s"] + HOLD_LATE_S:
            held_s, span = held_s + span[1] - span[0], next(spans, None)
        timed.append((step["at_s"] + held_s, step))
    return timed


def _feeds(timeline: _Timed, settle_s: float) -> list[tuple[float, Feed]]:
    """From when each feed was alone in view. Nothing is known after a fault, until a feed follows its mending."""
    feeds: list[tuple[float, Feed]] = [(0.0, ())]
    is_faulty = False
    for at_s, step in timeline:
        while len(feeds) > 1 and feeds[-1][0] > at_s:
            feeds.pop()
        feeds.append((at_s, ()))
        is_faulty = step["fault"] != "mended" if "fault" in step else is_faulty
        if "feed" in step and not is_faulty:
            feeds.append((at_s + settle_s, tuple(step["feed"].items())))
    return feeds


def _sensors(recorded: Recorded, roles: Sequence[str], feeds: Sequence[tuple[float, Feed]]) -> Iterator[Sensor]:
    infos: dict[str, SpectrometerInfo] = {}
    used: dict[str, Ints] = {}
    readings: dict[str, list[Reading]] = {role: [] for role in roles}
    kind: Kind = "dark"
    loaded: Feed = ()
    batch, feeds_from_s = 0, [from_s for from_s, _ in feeds]
    own = [f"{role}/{call}" for role in roles for call in ("identify", "read")]
    for topic, time_s, data in recorded.messages("lamp/command", "operator/command", "references", *own):
        role, _, call = topic.partition("/")
        if topic == "references":
            kind, batch = "sample", batch + 1
            used = {sensor: reference["pixels"] for sensor, reference in data.items()}
        elif role == "lamp" and data["name"] == "switch":
            kind = "white" if data["arguments"][0] else "dark"
        elif role == "operator" and data["name"] == "ask":
            details = data["arguments"][0]["details"]
            shares_pct = {details["material"]: 100.0} if "material" in details else details.get("feed_pct") or {}
            loaded = tuple(shares_pct.items())
        elif call == "identify" and "result" in data:
            infos[role] = SpectrometerInfo(**data["result"])
        elif call == "read" and "result" in data:
            raw, feed = data["result"], loaded if time_s < 0 else feeds[bisect_right(feeds_from_s, time_s) - 1][1]
            counts = raw["counts"].astype(np.float32)
            readings[role].append(Reading(kind, counts, raw["integration_s"], raw["averages"], time_s, batch, feed))
    for role, info in infos.items():
        if readings[role]:
            yield Sensor(role, info, readings[role], used.get(role, np.arange(len(info.wavelength_nm))))


def _steps(recorded: Recorded, timeline: _Timed, settings: Mapping[str, Any]) -> Iterator[Step]:
    answers = [
        (time_s - data["scan_s"] / 2, float(np.mean(shares)))
        for _, time_s, data in recorded.messages("decision")
        if not (data["void"] or data["faults"])
        and np.isfinite(shares := list(data["by_sensor_pct"].values()) or [data["share_pct"]]).all()
    ]
    speeds = [
        (time_s, data["result"]["speed_rpm"])
        for _, time_s, data in recorded.messages("screw/status")
        if "result" in data
    ]
    times_s, share_pct = np.reshape(answers, (-1, 2)).T
    speed_times_s, speed_rpm = np.reshape(speeds, (-1, 2)).T
    edges_s = [0.0, *(at_s for at_s, _ in timeline), math.inf]
    for (at_s, step), last_s, next_s in zip(timeline, edges_s, edges_s[2:], strict=False):
        if step["at_s"] > 0 and at_s < math.inf and (step.get("by_pct") or "feed" in step):
            # The half of the last interval that is nearer to this step is the more settled.
            span_s = (
                at_s - min((at_s - last_s) / 2, LONGEST_BEFORE_STEP_S),
                min(next_s, at_s + STEP_SETTLES * settings["settle_s"]),
            )
            near = slice(*np.searchsorted(times_s, span_s))
            turning = speed_rpm[slice(*np.searchsorted(speed_times_s, (at_s, span_s[1])))]
            if turning.all():  # a stop would count as residence
                rpm = float(turning.mean()) if len(turning) else settings["screw_rpm"]
                yield Step(at_s, times_s[near] - at_s, share_pct[near], rpm)
