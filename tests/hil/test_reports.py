"""What every page of a report has in common."""

import re
from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest

from hil.reports.page import rendered
from hil.reports.plots import image_url
from scenarios.scoring import HeatMap, Lane, Matrix, Plot, Ranges, Series, Timeline

ODD = "<b>$x^$ & 聚\x07"
SERIES = [Series(f"{ODD} {n}", [0, 1], [n, n + 1], "marked", low=[n, n], high=[n + 1, n + 2]) for n in range(12)]
WORDS = ("Title", "Caption", ())
FIGURES = [
    Plot(*WORDS, "Time (s)", "Mass (kg)", SERIES),
    Timeline(*WORDS, "Time (s)", "Mass (kg)", SERIES[:1], lanes=[Lane("lane", [(0, 0.5)], 0, "note")]),
    Ranges(*WORDS, "Mass (kg)", ["first", "second"], SERIES[:2]),
    Matrix(*WORDS, "Fed", "Named", "Mass (kg)", [f"{ODD} 0"], ["a", "b"], [[1, 2]]),
    HeatMap(*WORDS, "Fed", "Named", "Mass (kg)", [f"{ODD} 0"], ["a", "b"], [[1, float("nan")]]),
]


def drawn(figure):
    return fromstring(b64decode(image_url(figure).removeprefix("data:image/svg+xml;base64,")))


@pytest.mark.parametrize("figure", FIGURES, ids=lambda figure: type(figure).__name__)
def test_a_figure_shows_its_unit_and_any_name_as_text(figure):
    assert {"Mass (kg)", "<b>$x^$ & 聚? 0"} <= {text.text for text in drawn(figure).findall(".//{*}text")}


def test_series_differ_by_more_than_their_colour():
    svg = drawn(FIGURES[0])
    shapes = {f"#{path.get('id')}": path.get("d") for path in svg.findall(".//{*}defs/{*}path")}
    keys = svg.findall(".//*[@id='legend_1']//{*}use")
    looks = [(shapes[key.get("{http://www.w3.org/1999/xlink}href")], key.get("style")) for key in keys]
    assert (len(set(looks)), len({shape for shape, _ in looks[:8]})) == (12, 8)


def test_a_page_loads_nothing():
    observed = {"station": "melt", "source": ODD, "data_source": "simulated"}
    page = rendered("calibration.html.jinja", observed=observed, file_name="own.yaml", figures=FIGURES[:1])
    assert "default-src 'none'" in page
    assert re.findall(r"(?:src=|href=|url\(|@import)\W*(\w+)", page) == ["data"]
