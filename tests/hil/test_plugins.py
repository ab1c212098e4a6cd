"""The pytest plug-in, the strategies, `hil init`, and a user's own driver and station."""

import os
import signal
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import hil
from hil import strategies
from hil.station import find_station
from tests.hil.serving import HOT_MELT, serving, wait_for
from twin.wire import new_pty

EXAMPLE = Path(__file__).parents[2] / "examples" / "own-driver"


def python(*arguments, path=""):
    command, environment = [sys.executable, "-m", *map(str, arguments)], os.environ | {"PYTHONPATH": str(path)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, stdin=subprocess.DEVNULL)
    return done.returncode, done.stdout + done.stderr


def installed(entry_points):
    """As pip would leave it, in the working folder."""
    Path("site/own-1.dist-info").mkdir(parents=True)
    Path("site/own-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: own\nVersion: 1\n")
    lines = [line for group, own in entry_points.items() for line in (f"[{group}]", *map("=".join, own.items()))]
    Path("site/own-1.dist-info/entry_points.txt").write_text("\n".join(lines))
    return Path("site").resolve()


def test_a_new_project_passes_as_its_workflow_runs_it(scenario, command, monkeypatch):
    assert (command("init", "project")[0], command("init", "project")[0]) == (0, 2)
    monkeypatch.chdir("project")
    assert hil.check("tests", "bench.yaml", bench="bench.yaml")
    step = yaml.safe_load(Path(".github/workflows/hil.yml").read_text())["jobs"]["scenarios"]["steps"][3]["run"]
    status, output = python(*step.replace("${{ matrix.bench }}", "wire").split())
    assert (status, "3 passed" in output) == (0, True), output
    assert 'name="bench" value="wire"' in Path("runs/junit.xml").read_text()
    assert list(Path("runs").glob("*/report.html"))


def test_the_manuals_tests_pass(scenario):
    blocks = (EXAMPLE.parents[1] / "docs" / "pytest.md").read_text().split("```python\n")[1:]
    Path("test_manual.py").write_text("\n".join(block.split("```")[0] for block in blocks))
    status, output = python("pytest", "test_manual.py")
    assert (status, "2 passed" in output) == (0, True), output


def test_the_plugin_reports_a_failed_check_and_skips_what_the_bench_lacks(scenario):
    Path("bench.yaml").write_text("base: wire\nstation: granulate\nroles: {vis: absent}")
    scenario.write_text(scenario.read_text().replace("max: 0.1", "min: 2"))
    Path("unrelated.yaml").write_text("name: x\nstation: y")
    Path("test_own.py").write_text(
        "import pytest\n@pytest.mark.station('granulate')\ndef test_vis(rig_vis): assert False"
    )
    status, output = python("pytest", "--bench", "bench.yaml")
    assert (status, "1 failed, 1 skipped" in output, "fail: major_error >= 2" in output) == (1, True, True), output


def test_a_users_own_instruments_module_breaks_only_the_tests_that_use_polytwin(scenario):
    Path("instruments.py").write_text("VALUE = 1")
    Path("test_own.py").write_text("import instruments\ndef test_own(): assert instruments.VALUE")
    status, output = python("pytest")
    assert (status, "1 failed, 1 passed" in output, "instruments.py hides polytwin's own" in output) == (1, True, True)


def test_sigterm_under_pytest_makes_the_rig_safe(scenario):
    Path("test_own.py").write_text(
        "import pytest, time\n@pytest.mark.station('melt')\n@pytest.mark.parametrize('n', [1, 2])\n"
        "def test_own(rig_laser, n):\n    rig_laser.switch_on(0.1)\n    time.sleep(60)"
    )
    with serving(HOT_MELT, scenario.parent) as served:
        arguments = [sys.executable, "-m", "pytest", "test_own.py", "--bench", served.bench]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
            wait_for(served.on, process)
            since_s = time.monotonic()
            process.send_signal(signal.SIGTERM)
        assert (process.returncode, served.on(), served.off_since(since_s)["laser"] < 2) == (143, set(), True)
        assert sum(is_on for *_, is_on in served.switched) == 1


def test_the_example_driver_plugs_in(scenario):
    site = installed(tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"])
    heard = []

    def box():
        with suppress(OSError, ValueError):
            for line in end:
                heard.append(line)
                end.write(b"0\n")

    with ExitStack() as opened:
        address, end = new_pty(opened)
        threading.Thread(target=box, daemon=True).start()
        lamp = f"{{driver: relay-lamp, address: {address}, channel: 2}}"
        Path("bench.yaml").write_text(
            f"station: granulate\nroles: {{vis: absent, nir: virtual, stage: virtual, lamp: {lamp}}}"
        )
        status, output = python("hil", "safe", "--bench", "bench.yaml", path=f"{site}:{EXAMPLE}")
    assert (status, heard) == (0, [b"SET 2 0\n", b"GET 2\n"]), output


def test_the_manuals_own_station_plugs_in(scenario):
    page = (EXAMPLE.parents[1] / "docs" / "extending.md").read_text()
    site = installed({"polytwin.stations": {"gauge": "gauge_station:STATION"}})
    (site / "gauge_station.py").write_text(page.split("```python\n")[-1].split("```")[0])
    scenario.write_text(page.split("```yaml\n")[-1].split("```")[0])
    status, output = python("hil", "run", scenario, path=site)
    assert status == 0, output
    assert python("hil.schemas", "schemas", path=site) == (0, "")
    assert '"pressure_bar"' in Path("schemas/scenario.schema.json").read_text("utf-8")


@settings(max_examples=8)
@given(strategies.spectra(strategies.feeds(strategies.materials(["pe", "PS"])), noise_scale=st.floats(0, 3)))
def test_a_drawn_spectrum_is_a_sound_scan_of_its_feed(spectrum):
    assert sum(spectrum.shares_pct.values()) == 100
    assert min(spectrum.shares_pct.values()) >= 10
    assert spectrum.material[:3] in ("PE-", "PS-")
    assert (spectrum.flag, spectrum.reflectance.shape, np.isfinite(spectrum.reflectance).all()) == (
        "",
        spectrum.wavelength_nm.shape,
        True,
    )


@settings(max_examples=8)
@given(strategies.spectra("PE-white", fault=strategies.faults()))
def test_a_drawn_fault_shows_in_the_scan(spectrum):
    assert spectrum.flag == ("saturated" if spectrum.fault == "lamp_surge" else "dark")


@given(st.data(), st.sampled_from(["granulate", "melt", "conveyor", "dma"]))
def test_a_drawn_fault_is_a_valid_step(data, station):
    assert find_station(station).step(at_s=0, **data.draw(strategies.faults(station))).fault
