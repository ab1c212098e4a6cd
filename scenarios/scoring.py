"""What a scorer reads and returns. Figures are data here; the report draws them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike

from scenarios.metrics import Metric


class Message(NamedTuple):
    topic: str
    time_s: float
    """From the start of the `run` procedure, so negative during teaching."""
    data: Mapping[str, Any]


class Recorded(Protocol):
    """One station's part of a recording."""

    def messages(self, *topics: str) -> Iterator[Message]:
        """In the order in which they were written."""


@dataclass(frozen=True)
class Series:
    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "points", "marked"] = "line"
    colour: int | None = None
    """Series with the same number share a colour."""
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    """The interval around each of `y`."""


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    illustrates: Sequence[str]
    """Metrics and events. The report puts the figure under the first check on one of them."""


@dataclass(frozen=True)
class Plot(Figure):
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_y: bool = False
    log_x: bool = False


class Lane(NamedTuple):
    label: str
    spans: Sequence[tuple[float, float]]
    colour: int
    note: str = ""
    """Written at the end of its last span."""


@dataclass(frozen=True)
class Timeline(Plot):
    """Lanes above a plot, on one axis of time."""

    lanes: Sequence[Lane] = ()


@dataclass(frozen=True)
class Ranges(Figure):
    """Values with their intervals, on named rows. A series' `x` is the number of the row."""

    value_label: str
    rows: Sequence[str]
    series: Sequence[Series]
    is_log: bool = False


@dataclass(frozen=True)
class Matrix(Figure):
    row_label: str
    column_label: str
    value_label: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: ArrayLike


@dataclass(frozen=True)
class HeatMap(Matrix):
    """On an even scale, with each value written in its cell."""


@dataclass(frozen=True)
class Table(Figure):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_headline: bool = False
    """Printed in the terminal too."""


@dataclass(frozen=True)
class Gallery(Figure):
    pictures: Sequence[tuple[bytes, str]]
    """JPEGs, each with the words under it."""
    is_wide: bool = False
    """One to a row."""


@dataclass(frozen=True)
class Findings:
    metrics: Mapping[str, Metric | None] = field(default_factory=dict)
    """None where the run gave nothing to measure."""
    figures: Sequence[Figure] = ()
    error_by_material: Mapping[str, Metric | None] = field(default_factory=dict)
    """The station's main error, so that a comparison shows one material getting worse."""
    inapplicable: Mapping[str, str] = field(default_factory=dict)
    """Why the scenario has nothing to do with each of these metrics. A check on one is skipped."""
