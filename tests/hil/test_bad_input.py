import re
import subprocess
import sys
from pathlib import Path

import pytest

import hil

BOMB = "a: &a [x,x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"k{n}: &k{n} [{f'*k{n - 1},' * 10 if n else '*a'}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("duration_s", "duraton_s", "short.yaml:3: .*unknown key 'duraton_s'.*'duration_s'"),
        ("  lots", "  lost", "short.yaml:7: .*unknown key 'lost'.*'lots'"),
        ("granulate", "granules", "short.yaml:2: .*unknown station.*'granulate'"),
        ("PE-red: 70", "PE-rde: 70", "short.yaml:10: .*unknown material 'PE-rde'.*'PE-red'"),
        ("PC-blue]", "PC-bleu]", "short.yaml:5: .*unknown material 'PC-bleu'.*'PC-blue'"),
        ("PC-blue]", "pe-red]", "short.yaml:5: .*listed twice"),
        ("major_error", "mayor_error", "short.yaml:12: .*unknown metric.*'major_error'"),
        ("major_error", "paper.error", "short.yaml:12: .*needs 'paper' in the list under 'score'"),
        (", max: 0.1", "", "short.yaml:12: .*needs 'min', 'max' or both"),
        ("metric: major_error, max: 0.1", "event: foreing", "short.yaml:12: .*unknown event.*'foreign'"),
        ("max: 0.1", "max: 0.1, unless: world.libary", "short.yaml:12: .*'library'"),
        ("PC-blue: 30", "PC-blue: 20", "short.yaml:10: .*add up to 90, not 100"),
        ("at_s: 30", "at_s: -30", "short.yaml:10: .*greater than or equal to 0"),
        ("at_s: 30", "at_s: 60", "short.yaml:10: .*not before the end"),
        ("at_s: 30", "at_s: 0:30", "short.yaml:10: .*valid number"),
        ("max: 0.1", "max: 0,1", "short.yaml:12: .*decimal point"),
        ("duration_s: 60", "duration_s: .nan", "short.yaml:3: .*finite"),
        ("duration_s: 60", "duration_s: 60\nduration_s: 70", "short.yaml:4: .*given twice"),
        ("duration_s: 60\n", "", "short.yaml:1: 'duration_s' is missing"),
        ("feed: {PE-white: 100}", "change_to: PE-red", "short.yaml:9: .*needs an earlier feed"),
        ("feed: {PE-white: 100}", "draw: pure, count: 9, every_s: 10", "short.yaml:9: .*last step, at 80 s"),
        ("expect:", "world: {library: short.yml}\nexpect:", "short.yaml:11: .*no such file"),
        ("expect:", "model: short.yaml\nexpect:", "short.yaml:11: .*either 'teach' or 'model'"),
        ("expect:", "method: os:abort\nexpect:", "short.yaml:11: .*unknown method"),
        ("name: short", "name: ../short", "short.yaml:1: .*letters, digits"),
        ("name: short", "name: !!python/name:os.abort ''", "short.yaml:1: not valid YAML"),
        ("name: short", "version: 2\nname: short", "short.yaml:1: version"),
        ("  lots", "\tlots", "short.yaml:7: not valid YAML: indent with spaces"),
        pytest.param("name: short", "name: " + "[" * 30, "deeper than the limit", id="nesting"),
        pytest.param("name: short", BOMB, "past the limit", id="aliases"),
    ],
)
def test_one_message_with_the_place_and_nothing_run(scenario, command, old, new, message):
    scenario.write_text(scenario.read_text().replace(old, new))
    status, output, errors = command("run", "smoke", "short.yaml")
    assert (status, output) == (2, "")
    assert re.fullmatch(f"error: .*{message}.*\n", errors)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("smok", "'smoke'"),
        ("shot.yaml", "'short.yaml'"),
        ("short.yaml --bench wires", "'wire'"),
        ("short.yaml --method papr", "'paper'"),
        ("short.yaml --method nowhere:build", "cannot import nowhere"),
        ("short.yaml --method short.yaml", "not a polytwin model"),
        ("short.yaml --set world.noise_scal=2", "--set world.noise_scal: unknown key.*'noise_scale'"),
        ("short.yaml --set world.noise_scale=-1", "--set world.noise_scale: .*greater than or equal to 0"),
        ("short.yaml --set timeline.5.at_s=1", "'timeline' has no entry '5'"),
        ("short.yaml --set seed", "expected KEY=VALUE"),
        ("short.yaml --out short.yaml", "cannot make the output folder"),
    ],
)
def test_bad_arguments(scenario, command, arguments, message):
    status, _, errors = command("run", *arguments.split())
    assert status == 2
    assert re.search(message, errors)


def test_letter_case_and_windows_files_are_fine(scenario):
    scenario.write_bytes(scenario.read_text().upper().replace("\n", "\r\n").encode("utf-16"))
    assert hil.check(scenario) == [scenario]


def test_paths_are_relative_to_the_file_or_to_the_working_folder(scenario):
    Path("deeper").mkdir()
    Path("deeper/beside.yaml").write_text("materials: {}")
    Path("here.yaml").write_text("materials: {}")
    Path("deeper/short.yaml").write_text(scenario.read_text() + "world: {materials: beside.yaml}")
    assert hil.check("deeper/short.yaml")
    assert hil.check("deeper/short.yaml", overrides=["world.materials=here.yaml"])


def test_checking_and_listing_load_no_heavy_library():
    code = "import hil, sys; hil.check(*hil.contents().suites); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jax", "scipy", "matplotlib", "scenarios.scoring"} & set(modules)


def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path):
    (tmp_path / "instruments.py").touch()
    ended = subprocess.run([sys.executable, "-m", "hil", "list"], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 2
    assert ended.stderr.startswith(f"error: {tmp_path / 'instruments.py'} hides")
