"""What a calibration has to go on, whether it comes from a recording or from tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from instruments.readings import Bools, Floats, Ints, SpectrometerInfo
from scenarios.references import SATURATED_ABOVE

Kind = Literal["dark", "white", "sample"]
Feed = tuple[tuple[str, float], ...]
"""Materials with their shares in per cent. Empty if they are not known."""


class Reading(NamedTuple):
    kind: Kind
    counts: Floats
    """NaN where a table is blank."""
    integration_s: float
    averages: int
    time_s: float
    """NaN in a table."""
    batch: int
    """Counts the sets of references in a recording, and the sessions in tables."""
    feed: Feed = ()


@dataclass(frozen=True, eq=False)
class Sensor:
    role: str
    info: SpectrometerInfo
    readings: Sequence[Reading]
    used: Ints
    """The pixels that the station uses."""

    def of(self, kind: Kind) -> list[Reading]:
        return [reading for reading in self.readings if reading.kind == kind]

    def last_of_each_batch(self, kind: Kind) -> list[Reading]:
        """A procedure's last dark is its long one, and its last white the one that is no trial."""
        return list({reading.batch: reading for reading in self.of(kind)}.values())

    def by_feed(self) -> dict[Feed, list[Reading]]:
        grouped = defaultdict(list)
        for reading in self.of("sample"):
            if reading.feed:
                grouped[reading.feed].append(reading)
        return grouped

    @property
    def is_recorded(self) -> bool:
        return all(math.isfinite(reading.time_s) for reading in self.readings[:1])

    def with_one_setup(self) -> Sensor:
        """Lamp and probe may be moved between the sessions of tables, so only the largest with a white is kept."""
        lit = {reading.batch for reading in self.of("white")}
        sizes = Counter(reading.batch for reading in self.readings if reading.batch in lit)
        if self.is_recorded or not sizes:
            return self
        batch = sizes.most_common(1)[0][0]
        return replace(self, readings=[reading for reading in self.readings if reading.batch == batch])

    def without_saturation(self) -> Sensor:
        """A pixel that is mostly saturated becomes blank. A reading that saturates any other is dropped."""
        limit = SATURATED_ABOVE * self.info.full_scale_counts
        times = sum((reading.counts >= limit for reading in self.readings), np.zeros(len(self.info.wavelength_nm)))
        is_hot: Bools = times > len(self.readings) / 2
        kept = [reading for reading in self.readings if not (reading.counts[~is_hot] >= limit).any()]
        if is_hot.any():
            kept = [reading._replace(counts=np.where(is_hot, np.nan, reading.counts)) for reading in kept]
        return replace(self, readings=kept)


class Step(NamedTuple):
    """A change of the blend at the feeders, with the station's unsmoothed answers around it."""

    at_s: float
    since_s: Floats
    share_pct: Floats
    screw_rpm: float


@dataclass(frozen=True, eq=False)
class Observed:
    station: str
    source: str
    data_source: str
    """Whether it is simulated or measured."""
    sensors: Sequence[Sensor]
    settings: Mapping[str, float] = field(default_factory=dict)
    steps: Sequence[Step] = ()
    laser_power: Sequence[tuple[float, float]] = ()
    """Times, with the measured power against the set one."""


def mean_of(rows: Sequence[Floats]) -> Floats:
    """Of each pixel, over the rows that have it."""
    total, count = np.zeros(len(rows[0])), np.zeros(len(rows[0]))
    for row in rows:
        total += np.nan_to_num(row)
        count += np.isfinite(row)
    return total / np.where(count, count, np.nan)
