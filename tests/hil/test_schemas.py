"""The JSON Schemas are current, and agree with what loading a file accepts."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

import hil
from hil.schemas import FOLDER
from hil.schemas.files import schemas
from hil.schemas.sections import descriptions
from hil.suites import built_in_studies, built_in_suites

ROOT = Path(__file__).parents[2]
SHIPPED = {path.name: json.loads(path.read_text("utf-8")) for path in FOLDER.glob("*.json")}
MELT = "name: x\nstation: melt\nduration_s: 9\nteach: {}\n"
WIRED = "base: wire\nstation: melt\n"
STUDY = "name: x\nscenario: dma-smoke\n"


class AsInEditors(yaml.SafeLoader):
    """They read YAML 1.2, in which 1e-9 is a number."""


AsInEditors.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), None)


def faults(kind, text):
    validator = Draft7Validator(SHIPPED[f"{kind}.schema.json"])
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(yaml.load(text, AsInEditors))]


def faults_by_its_first_line(path):
    text = path.read_text("utf-8")
    schema = path.parent / re.match(r"# yaml-language-server: \$schema=(.+)", text)[1]
    assert json.loads(schema.read_text("utf-8")) == SHIPPED[schema.name]
    return faults(schema.name.partition(".")[0], text)


def declared_keys(node):
    """Those of each section that is closed to other keys."""
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield from node.get("properties", {}).items()
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from declared_keys(inner)


def test_the_shipped_schemas_are_current():
    is_current = schemas() == SHIPPED
    assert is_current, "write them afresh: python -m hil.schemas hil/schemas"
    for schema in SHIPPED.values():
        Draft7Validator.check_schema(schema)


def test_every_key_has_a_description_and_every_description_a_key():
    keys = list(declared_keys(schemas()))
    assert {key for key, schema in keys if "description" not in schema} == set()
    assert {place.rpartition(".")[2] for place in descriptions()} == {key for key, _ in keys}


def test_every_built_in_file_is_valid():
    files = [("scenario", path) for paths in built_in_suites().values() for path in paths]
    files += [("study", path) for path in built_in_studies().values()]
    files += [("materials", ROOT / "twin" / "materials" / f"{shelf}.yaml") for shelf in ("grades", "granulates")]
    assert {path.name: found for kind, path in files if (found := faults(kind, path.read_text("utf-8")))} == {}


def test_the_examples_and_a_new_project_name_their_schemas_and_are_valid(tmp_path):
    paths = [path for path in (*hil.init(tmp_path), *(ROOT / "examples").iterdir()) if path.suffix == ".yaml"]
    paths = [path for path in paths if not path.is_symlink()]  # it leads to a new project's file
    assert len(paths) > 2
    assert {path.name: found for path in paths if (found := faults_by_its_first_line(path))} == {}


@pytest.mark.parametrize(
    ("kind", "text", "right", "wrong"),
    [
        ("scenario", MELT + "%s: 1", "seed", "sead"),
        ("scenario", MELT + "world: {nir: {%s: 3}}", "axis_error_nm", "axis_eror_nm"),
        ("scenario", MELT + "world: {noise_scale: %s}", "2", "-2"),
        ("scenario", MELT + "settings: {%s: 2}", "scan_s", "speed_m_s"),
        ("scenario", MELT + "settings: {barrel_c: [200, 200, %s]}", "210", "hot"),
        ("scenario", MELT + "timeline: [{at_s: 1, fault: %s}]", "bubbles", "lamp_out"),
        ("scenario", MELT + "timeline: [{at_s: 1, %s: 17}]", "sample", "simple"),
        ("scenario", MELT + "world:\nexpect: [{metric: %s, max: 1}]", "rmsep_wt_pct", "purity"),
        ("scenario", "name: x\nduration_s: 9\nstations: {a: {station: dma, teach: {%s: 4}}}", "lots", "scans"),
        ("bench", WIRED + "roles: {%s: virtual}", "raman", "vis"),
        ("bench", WIRED + "roles: {screw: {%s: 3}}", "unit", "zone_units"),
        ("bench", WIRED + "roles: {laser: {driver: %s, address: /dev/laser}}", "cobolt", "grbl"),
        ("bench", WIRED + "roles: {laser: {limits: {%s: 1}}}", "max_power_w", "max_speed_rpm"),
        ("bench", "base: wire\nstations: {dma: {roles: {tester: %s}}}", "virtual", "manual"),
        ("study", STUDY + "factors: {seed_of: {%s: settings.pellets, values: [1, 2]}}", "key", "keys"),
        ("study", STUDY + "factors: {settings.pellets: [1, 2]}\ndesign: %s", "grid", "lattice"),
        ("materials", "materials: {own: {polymers: {PP: 100}, %s: matt}}", "finish", "finnish"),
    ],
)
def test_a_schema_refuses_the_mistake_that_hil_check_refuses(tmp_path, kind, text, right, wrong):
    (path := tmp_path / "file.yaml").write_text(text % right)
    assert hil.check(path)
    assert faults(kind, text % right) == []
    path.write_text(text % wrong)
    with pytest.raises(hil.InputError):
        hil.check(path)
    assert faults(kind, text % wrong)
