"""The belt and the mistakes, from the frames that were kept."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from instruments.camera.jpeg import decode, encode
from instruments.readings import Picture
from scenarios.conveyor.scorers.fates import Fate, read_background, read_shots
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.conveyor.shots import Shot
from scenarios.scoring import Gallery, Recorded

STRETCHES, FIELDS_A_STRETCH = 3, 5
MOST_MISTAKES = 24
RIGHT, WRONG = (86, 180, 233), (255, 140, 40)


def belt_and_mistakes(recorded: Recorded, settings: ConveyorSettings, fates: Sequence[Fate]) -> list[Gallery]:
    mistakes, layout = [fate for fate in fates if fate.cause], settings.layout
    shown = mistakes[:: max(1, math.ceil(len(mistakes) / MOST_MISTAKES))]
    decided = [(fate.decision["places_mm"], fate) for fate in fates if fate.decision]
    stretch_mm = (FIELDS_A_STRETCH - 0.2) * layout.field_mm
    stretches = [
        [fate for (front_mm, rear_mm), fate in decided if start_mm <= front_mm and rear_mm < start_mm + stretch_mm]
        for (start_mm, _), _ in decided[:: max(1, math.ceil(len(decided) / STRETCHES))]
    ]
    shots = read_shots(recorded, [*shown, *(fate for stretch in stretches for fate in stretch)])

    background = read_background(recorded)
    strips = [(_strip(stretch, shots, background, layout.mm_per_px), _moment(stretch[0])) for stretch in stretches]
    caption = (
        "Pieced together from each item's frame; the belt runs to the right. Each box gives the truth and the "
        "probability of PET, and is orange if the item went to the wrong bin. The frames are simulated."
    )
    galleries = [Gallery("The belt", caption, ["purity", "yield"], strips, is_wide=True)] if strips else []
    if pictures := [(_marked(shots[fate.decision["number"]][0]), _words(fate)) for fate in shown if fate.decision]:
        unseen = sum(not fate.decision for fate in mistakes)
        caption = f"{len(pictures)} of the {len(mistakes)} items in the wrong bin."
        caption += f" The camera never found {unseen} of those, so they have no frame." * bool(unseen)
        about = ["decision_error", "yield", "misses.vision", "default.error"]
        galleries.append(Gallery("Mistakes", caption, about, pictures))
    return galleries


def _moment(fate: Fate) -> str:
    return f"At {fate.at_camera_s:.0f} s and {fate.binned['speed_m_s']:.1f} m/s"


def _words(fate: Fate) -> str:
    where = "PET bin" if fate.is_in_pet_bin else "reject bin"
    return f"{fate.kind}, P(PET) {fate.probability:.2f}, {where}: {fate.cause}. {_moment(fate)}."


def _frame(jpeg: bytes) -> Picture:
    picture = decode(jpeg)
    assert picture is not None
    return picture


def _marked(shot: Shot) -> bytes:
    picture, (top, bottom, left, right) = _frame(shot[0]), shot[1]
    cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), WRONG)
    return encode(picture, 88)


def _strip(fates: Sequence[Fate], shots: Mapping[int, Sequence[Shot]], background: Picture, mm_per_px: float) -> bytes:
    belt, boxes = np.median(background, axis=1, keepdims=True).astype(np.uint8), []
    strip = np.tile(belt, (1, FIELDS_A_STRETCH * background.shape[1], 1))
    decisions = [fate.decision for fate in fates if fate.decision]
    for fate, decision in zip(fates, decisions, strict=True):
        jpeg, (top, bottom, left, right) = shots[decision["number"]][0]
        end = strip.shape[1] - 4 - round((decision["places_mm"][0] - decisions[0]["places_mm"][0]) / mm_per_px)
        strip[top:bottom, end - (right - left) : end] = _frame(jpeg)[top:bottom, left:right]
        boxes.append((fate, end - (right - left), top, end, bottom))
    scale = len(background) / 240
    for index, (fate, left, top, right, bottom) in enumerate(boxes):
        colour, row = WRONG if fate.cause else RIGHT, round(scale * (20 if index % 2 else 232))
        cv2.rectangle(strip, (left, top), (right, bottom), colour, round(scale))
        words = f"{fate.kind} {fate.probability:.2f}"
        at = min(left, strip.shape[1] - round(11 * scale * len(words))), row
        cv2.putText(strip, words, at, cv2.FONT_HERSHEY_SIMPLEX, 0.65 * scale, colour, max(1, round(scale)), cv2.LINE_AA)
    return encode(strip, 88)
