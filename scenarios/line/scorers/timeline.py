"""The whole shift on one time axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from instruments.readings import Floats
from scenarios.line.scorers.problems import Problem
from scenarios.line.setup import STATIONS
from scenarios.scoring import Lane, Recorded, Series, Timeline

MOST_PROBLEMS = 12
MISSED, NEUTRAL, SCRAP = 6, 7, 4
"""Colours. The stations have the first three."""


def scrap_curve(recorded: Recorded) -> Floats:
    """Rows of hours and of the kilograms of scrap so far."""
    parcels = [
        (time_s / 3600, sum(data["kg"].values()) * (data["fate"] != "good"))
        for _, time_s, data in recorded.messages("truth/parcel")
    ]
    hours, kg = np.transpose([(0, 0), *parcels])
    return np.array([hours, np.cumsum(kg)])


def timeline(recorded: Recorded, shifts: Mapping[str, Mapping[str, Any]], end_s: float) -> Timeline:
    lanes = []
    for problem in (Problem(*each) for each in next(iter(shifts.values()))["problems"][:MOST_PROBLEMS]):
        span = (problem.at_s / 3600, min(problem.caught_s, end_s) / 3600)
        colour = STATIONS.index(problem.station) if problem.station else MISSED
        lanes.append(
            Lane(
                problem.words, [span], colour, f"{problem.station} at {span[1]:.2f} h" if problem.station else "missed"
            )
        )

    def spans(topic: str, **wanted: str) -> list[tuple[float, float]]:
        own = (each for each in recorded.messages(topic) if each.time_s > 0 and wanted.items() <= each.data.items())
        return [((time_s - data["took_s"]) / 3600, time_s / 3600) for _, time_s, data in own]

    for colour, station in enumerate(STATIONS):
        unexplained = {"station": station, "action": "divert"}.items()
        if hours := [each.time_s / 3600 for each in recorded.messages("action") if unexplained <= each.data.items()]:
            lanes.append(Lane(f"{station}: alarms with no lot to blame", [(each, each) for each in hours], colour))
    lanes += [
        Lane("The operator is busy", spans("truth/job"), NEUTRAL),
        Lane("Output is diverted", spans("truth/parcel", fate="diverted"), SCRAP),
        Lane("Off spec, but kept", spans("truth/parcel", fate="off_spec"), MISSED),
    ]
    series = [
        Series(
            name,
            shift["scrap"][0],
            shift["scrap"][1],
            "dashed" if index else "line",
            STATIONS.index(name.split()[-1]) if index else MISSED,
        )
        for index, (name, shift) in enumerate(shifts.items())
    ]
    caption = "Each problem's bar runs from its start until a station caught it. Below is the scrap so far."
    return Timeline("The shift", caption, ["caught", "scrap_kg"], "Time (h)", "Scrap (kg)", series, lanes=lanes)
