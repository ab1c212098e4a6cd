"""The manual's examples and links work, and it names every key."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import hil
from hil.bench.drivers import driver_names, find_driver
from hil.bench.file import BenchFile
from hil.stations import conveyor, dma, melt
from hil.stations.granulate import STATION
from hil.studies.file import FactorEntry, Rank, StudyFile
from instruments.conveyor.layout import Layout
from instruments.dma.ramp import Ramp
from instruments.files.schema import Schema
from instruments.kinds import KINDS
from instruments.modbus.maps import ControllerMap, DriveMap, Register, Watchdog
from instruments.obp.binding import Sensor
from scenarios.checks import Check
from scenarios.format import BenchStep, ScenarioFile
from scenarios.line.settings import Order
from scenarios.line.setup import Chores, Delivery, LineSection
from twin.devices.laser import LaserWorld
from twin.devices.spectrometer import SpectrometerWorld
from twin.dma import world as dma_world
from twin.dma.polymer import Polymer
from twin.emulators.faults import WIRE_FAULTS
from twin.granulate.world import Difficulty
from twin.materials.recipe import Recipe
from twin.melt import world as melt_world

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


@cache
def tokens_of(page):
    return MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text("utf-8"))


def links_of(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    addresses = [each.attrs.get("href") or each.attrs["src"] for each in inline if each.type in ("link_open", "image")]
    parts = [address.partition("#") for address in addresses if "://" not in address]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors_of(page):
    """As GitHub makes them."""
    titles = [after.content for token, after in pairwise(tokens_of(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_its_file_and_heading():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert {*PAGES[1:]} - {file for file, _ in links_of(PAGES[0])} == set()


@pytest.mark.parametrize("page", ["scenarios.md", "melt.md", "conveyor.md", "dma.md"])
def test_the_scenario_example_passes(scenario, page):
    scenario.write_text(first_block(page, "yaml"))
    assert hil.run(scenario).passed


def test_the_study_example_is_valid(scenario):
    scenario.write_text(first_block("studies.md", "yaml"))
    assert hil.check(scenario)


def test_the_python_example_runs(scenario, capsys):
    exec(first_block("python.md", "python"), {})
    assert capsys.readouterr().out.startswith("dma-smoke pass")


def test_the_examples_and_the_full_schedule_are_valid():
    assert len(hil.check(ROOT / "examples")) == 6
    assignment = re.search("--set '(.*)'", first_block("granulate.md", "sh"))[1]
    assert hil.check("granulate-paper", overrides=[assignment])


@pytest.mark.parametrize(
    ("page", "schemas"),
    [
        ("scenarios.md", [ScenarioFile, BenchStep, Check]),
        ("studies.md", [StudyFile, FactorEntry, Rank]),
        ("line.md", [LineSection, Delivery, Order, Chores]),
        ("materials.md", [Recipe]),
        ("granulate.md", [STATION.world, Difficulty, SpectrometerWorld, STATION.settings, STATION.teach]),
        ("melt.md", [melt.STATION.world, melt_world.Difficulty, melt_world.ExtruderWorld, LaserWorld]),
        ("melt.md", [melt.STATION.settings, melt.STATION.teach]),
        ("conveyor.md", [conveyor.STATION.world, conveyor.STATION.settings, conveyor.STATION.teach, Layout]),
        ("conveyor.md", [type(section) for _, section in conveyor.STATION.world() if isinstance(section, Schema)]),
        ("dma.md", [dma.STATION.world, dma.STATION.settings, dma.STATION.teach, Ramp, Polymer]),
        ("dma.md", [dma_world.Difficulty, dma_world.TesterWorld, dma_world.OwnGrade]),
        ("benches.md", [BenchFile, ControllerMap, DriveMap, Watchdog, Register, Sensor]),
        ("benches.md", [how.binding for name in driver_names() for how in find_driver(name).kinds.values()]),
    ],
)
def test_every_key_is_documented(page, schemas):
    text = (ROOT / "docs" / page).read_text()
    assert [key for schema in schemas for key in schema.model_fields if not re.search(rf"[`.]{key}\b", text)] == []


def test_every_limit_wire_fault_and_public_name_is_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    limits = [name for kind in KINDS.values() for name in kind.limits]
    faults = [name for names in WIRE_FAULTS.values() for name in names]
    assert [name for name in (*limits, *faults, *hil.__all__) if not re.search(rf"[`.]{name}\b", manual)] == []
