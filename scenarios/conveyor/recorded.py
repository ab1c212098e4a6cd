"""A conveyor recording's answers."""

import math
from collections.abc import Iterator

from scenarios.recorded import Answer
from scenarios.scoring import Recorded


def answers(recorded: Recorded) -> Iterator[Answer]:
    """Over a stretch of time, their mean is the share by count that was taken for PET."""
    for _, time_s, data in recorded.messages("decision"):
        pet_pct = 100.0 * data["is_ejected"]
        yield Answer(time_s, {} if math.isnan(data["probability"]) else {"PET": pet_pct, "other": 100 - pet_pct})
