"""Drawing a scorer's figures."""

import base64
import io
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from scenarios.scoring import Matrix, Plot

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MOST_VECTOR_POINTS = 1500
MOST_LABELS = 60


def image_url(figure: Plot | Matrix) -> str:
    """An SVG data URL. Inside an <img> it can run no script and load nothing."""
    svg = io.BytesIO()
    # Users' names stay text: a dollar sign must not start a formula.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        height_in = 3.3 if isinstance(figure, Plot) else min(2.2 + 0.17 * len(figure.rows), 11)
        canvas = Figure((8, height_in), layout="constrained")
        if isinstance(figure, Plot):
            _draw_plot(canvas.subplots(), figure)
        else:
            _draw_matrix(canvas.subplots(), figure)
        canvas.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _draw_plot(axes: Axes, plot: Plot) -> None:
    labelled = {}
    for index, series in enumerate(plot.series):
        is_dense = np.size(series.x) > MOST_VECTOR_POINTS
        colour = COLOURS[(index if series.colour is None else series.colour) % len(COLOURS)]
        form = {"line": "-", "dashed": "--", "points": "o"}[series.style]
        size, alpha = (1.5, 0.4) if is_dense and series.style == "points" else (3, 1)
        (line,) = axes.plot(
            series.x, series.y, form, color=colour, lw=1.2, ms=size, mew=0, alpha=alpha, rasterized=is_dense
        )
        if series.label:
            labelled[series.label] = line
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    if plot.log_y:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        axes.yaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6", linewidth=0.6)
    if labelled:
        axes.legend(
            labelled.values(),
            labelled.keys(),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            markerscale=2,
        )


def _draw_matrix(axes: Axes, matrix: Matrix) -> None:
    values = np.asarray(matrix.values)
    # A square-root scale keeps a rare confusion visible beside a full diagonal.
    image = axes.imshow(
        values, cmap="Blues", norm=PowerNorm(0.5, 0, values.max() or 1), aspect="auto", interpolation="none"
    )
    if len(matrix.columns) <= MOST_LABELS:
        axes.set_xticks(range(len(matrix.columns)), matrix.columns, rotation=90, fontsize=7.5)
    if len(matrix.rows) <= MOST_LABELS:
        axes.set_yticks(range(len(matrix.rows)), matrix.rows, fontsize=7.5)
    axes.set(xlabel=matrix.column_label, ylabel=matrix.row_label)
    axes.figure.colorbar(image, label=matrix.value_label, shrink=0.8)
