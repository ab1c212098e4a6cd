"""Drawing a scorer's figures."""

import base64
import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from scenarios.metrics import shown
from scenarios.scoring import HeatMap, Matrix, Plot, Ranges, Timeline

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vPX*"
"""One for each colour, so that colour is not all that tells series apart."""
LONGEST_LABEL, LANE_IN = 44, 0.33
MOST_LARGE_MARKERS, MOST_VECTOR_POINTS = 20, 1500
MOST_LABELS, MOST_WRITTEN_CELLS, MOST_NARROW_COLUMNS = 60, 200, 12
NARROW_IN, WIDE_IN, TALLEST_IN = 6, 8, 11
LEGEND_LETTERS, KEY_LETTERS, LEGEND_ROW_IN = 76, 7, 0.2
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "legend.fontsize": 9,
    "svg.fonttype": "none",  # the browser draws the letters: quicker, smaller, and in any script
    "text.parse_math": False,  # users' names stay text: a dollar sign must not start a formula
}


def image_url(figure: Plot | Ranges | Matrix) -> str:
    """An SVG data URL. Inside an <img> it can run no script and load nothing."""
    svg = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        width_in = WIDE_IN if is_wide(figure) else NARROW_IN
        canvas = Figure((width_in, min(_height_in(figure), TALLEST_IN)), dpi=72, layout="constrained")
        FigureCanvasSVG(canvas)
        _DRAW[type(figure)](canvas.subplots(), figure)
        ConstrainedLayoutEngine().execute(canvas)
        canvas.set_layout_engine(None)  # or saving would draw it twice
        canvas.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(NOT_IN_XML.sub(b"?", svg.getvalue())).decode()


def is_wide(figure: Plot | Ranges | Matrix) -> bool:
    """It has too much in it to be read at the width of a phone."""
    return isinstance(figure, Timeline) or (isinstance(figure, Matrix) and len(figure.columns) > MOST_NARROW_COLUMNS)


def _height_in(figure: Plot | Ranges | Matrix) -> float:
    if isinstance(figure, Plot):
        return 2.9 + LANE_IN * len(getattr(figure, "lanes", ()))
    base_in, row_in = (2.2, 0.17) if type(figure) is Matrix else (1.4, 0.3)
    return base_in + row_in * len(figure.rows)


def _draw_timeline(axes: Axes, timeline: Timeline) -> None:
    canvas = axes.figure
    axes.remove()
    above, below = canvas.subplots(2, sharex=True, height_ratios=(LANE_IN * len(timeline.lanes), 2.7))
    labelled = _draw_series(below, timeline)
    below.legend(labelled.values(), _shortened(labelled), loc="upper left", frameon=False)
    _finish(below, {})
    middle = np.mean(below.get_xlim())
    for row, lane in enumerate(timeline.lanes):
        colour = COLOURS[lane.colour % len(COLOURS)]
        above.broken_barh([(start, end - start) for start, end in lane.spans], (row - 0.25, 0.5), color=colour, lw=0.8)
        if lane.note:
            is_late = lane.spans[-1][1] > 1.6 * middle
            where, side, gap_pt = (lane.spans[-1][0], "right", -5) if is_late else (lane.spans[-1][1], "left", 5)
            above.annotate(lane.note, (where, row), (gap_pt, 0), "data", "offset points", ha=side, va="center", size=8)
    labels = _wrapped(lane.label for lane in timeline.lanes)
    above.set_yticks(range(len(labels)), labels, fontsize=7.5)
    above.set_ylim(len(labels) - 0.5, -0.5)
    _finish(above, {})


def _draw_plot(axes: Axes, plot: Plot) -> None:
    _finish(axes, _draw_series(axes, plot))


def _draw_series(axes: Axes, plot: Plot) -> Mapping[str, Artist]:
    """Returns those that have a label."""
    labelled = {}
    for index, series in enumerate(plot.series):
        is_dense = np.size(series.x) > MOST_VECTOR_POINTS
        number = index if series.colour is None else series.colour
        colour, marker = _look(number)
        stroke = "-" if number < len(COLOURS) else "-."
        form = {"line": stroke, "dashed": "--", "points": marker, "marked": marker + stroke}[series.style]
        size: float = 5 if np.size(series.x) <= MOST_LARGE_MARKERS else 3
        size, alpha = (1.5, 0.4) if is_dense and series.style == "points" else (size, 1)
        x, y = np.asarray(series.x), np.asarray(series.y)
        drawn = np.isfinite(y) if series.style == "marked" else slice(None)
        (line,) = axes.plot(
            x[drawn], y[drawn], form, color=colour, lw=1.2, ms=size, mew=0, alpha=alpha, rasterized=is_dense
        )
        if series.low is not None:
            low, high = (np.asarray(end)[drawn] for end in (series.low, series.high))
            axes.fill_between(x[drawn], low, high, color=colour, alpha=0.15, lw=0)
        if series.label:
            labelled[series.label] = line
    axes.set(xlabel=textwrap.fill(plot.x_label, 70), ylabel=textwrap.fill(plot.y_label, 30))
    if plot.log_x:
        axes.set_xscale("log")
        _mark_decades(axes.xaxis)
    if plot.log_y:
        axes.set_yscale("log")
        _mark_decades(axes.yaxis)
    return labelled


def _look(number: int) -> tuple[str, str]:
    """When the colours come round again, they meet other markers."""
    rounds, index = divmod(number, len(COLOURS))
    return COLOURS[index], MARKERS[(index + rounds) % len(MARKERS)]


def _draw_ranges(axes: Axes, ranges: Ranges) -> None:
    labelled = {}
    for index, series in enumerate(ranges.series):
        rows = np.asarray(series.x) + 0.6 * ((index + 0.5) / len(ranges.series) - 0.5)
        colour, marker = _look(index)
        axes.hlines(rows, np.asarray(series.low), np.asarray(series.high), color=colour, lw=1.5)
        (labelled[series.label],) = axes.plot(series.y, rows, marker, color=colour, ms=4)
    axes.set(xlabel=ranges.value_label, ylim=(len(ranges.rows) - 0.5, -0.5))
    if len(ranges.rows) <= MOST_LABELS:
        axes.set_yticks(range(len(ranges.rows)), _wrapped(ranges.rows), fontsize=8.5)
    if ranges.is_log:
        axes.set_xscale("log")
        _mark_decades(axes.xaxis)
    _finish(axes, {label: line for label, line in labelled.items() if label})


def _mark_decades(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())


def _shortened(labels: Iterable[str]) -> list[str]:
    return [label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…" for label in labels]


def _wrapped(labels: Iterable[str]) -> list[str]:
    return [textwrap.fill(label, 34, max_lines=2, placeholder="…", break_on_hyphens=False) for label in labels]


def _finish(axes: Axes, labelled: Mapping[str, Artist]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(color="#e6e6e6", linewidth=0.6)
    if labelled:
        _add_legend(axes, labelled)


def _add_legend(axes: Axes, labelled: Mapping[str, Artist]) -> None:
    """Above the plot, which keeps its width and its height."""
    canvas, labels = axes.get_figure(root=True), _shortened(labelled)
    assert canvas
    columns = max(LEGEND_LETTERS // (max(map(len, labels)) + KEY_LETTERS), 1)
    canvas.set_figheight(canvas.get_figheight() + LEGEND_ROW_IN * math.ceil(len(labels) / columns))
    spacing: dict[str, Any] = {"columnspacing": 1.2, "handletextpad": 0.5, "borderpad": 0, "markerscale": 1.3}
    canvas.legend(labelled.values(), labels, loc="outside upper right", ncols=columns, frameon=False, **spacing)


def _draw_matrix(axes: Axes, matrix: Matrix) -> None:
    values = np.asarray(matrix.values)
    # A square-root scale keeps a rare confusion visible beside a full diagonal.
    image = axes.imshow(
        values, cmap="Blues", norm=PowerNorm(0.5, 0, values.max() or 1), aspect="auto", interpolation="none"
    )
    _label_matrix(axes, matrix, image, 90)


def _draw_heat_map(axes: Axes, heat_map: HeatMap) -> None:
    values = np.asarray(heat_map.values, float)
    image = axes.imshow(np.ma.masked_invalid(values), cmap="Blues", aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(values) if values.size <= MOST_WRITTEN_CELLS else ():
        colour = "white" if np.isfinite(value) and np.asarray(image.norm(value)) > 0.55 else "black"
        axes.text(
            column, row, "" if np.isnan(value) else shown(value), ha="center", va="center", color=colour, size=8.5
        )
    _label_matrix(axes, heat_map, image, 90 * (sum(map(len, heat_map.columns)) > 45))


def _label_matrix(axes: Axes, matrix: Matrix, image: AxesImage, rotation_deg: float) -> None:
    size = 7.5 if is_wide(matrix) else 8.5
    if len(matrix.columns) <= MOST_LABELS:
        axes.set_xticks(range(len(matrix.columns)), _shortened(matrix.columns), rotation=rotation_deg, fontsize=size)
    if len(matrix.rows) <= MOST_LABELS:
        axes.set_yticks(range(len(matrix.rows)), _shortened(matrix.rows), fontsize=size)
    axes.set(xlabel=matrix.column_label, ylabel=matrix.row_label)
    axes.figure.colorbar(image, label=matrix.value_label, shrink=0.8)


_DRAW: Mapping[type, Callable[[Axes, Any], None]] = {
    Plot: _draw_plot,
    Timeline: _draw_timeline,
    Ranges: _draw_ranges,
    Matrix: _draw_matrix,
    HeatMap: _draw_heat_map,
}
