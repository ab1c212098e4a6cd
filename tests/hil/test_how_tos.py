"""Each how-to is followed as it is written: its files are saved, and its commands are run."""

import csv
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

PAGES = Path(__file__).parents[2] / "docs" / "how-to"


def commands_of(page, folder):
    """A block that begins with a file's name is saved when the reader comes to it."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (PAGES / page).read_text("utf-8"), re.DOTALL):
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", block):
            (folder / named[1]).write_text(block, "utf-8")
        elif language == "sh":
            yield from block.splitlines()


def results_in(folder):
    return [each for path in folder.rglob("summary.json") for each in json.loads(path.read_text())["scenarios"]]


@pytest.fixture
def follow(scenario, command, monkeypatch):
    """`hil` runs in this process, which saves importing it for each line."""

    def follow(page):
        for line in commands_of(page, Path()):
            program, *arguments = shlex.split(line, comments=True)
            if program == "hil":
                status, *output = command(*arguments)
                assert status == 0, output
            elif program == "cd":
                monkeypatch.chdir(*arguments)
            else:
                subprocess.run([program, *arguments], check=True)
        return results_in(Path())

    return follow


@pytest.fixture(scope="module", autouse=True)
def served_role(tmp_path_factory):
    """This page mostly waits for the wall clock, so a shell follows it while the others are tested."""
    folder = tmp_path_factory.mktemp("served")
    script = "\n".join([*commands_of("served-role.md", folder), "wait"])
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    arguments = ["bash", "-c", f"exec </dev/null >log.txt 2>&1; set -e; {script}"]
    with subprocess.Popen(arguments, cwd=folder, env=environment, start_new_session=True) as shell:
        yield shell, folder
        with suppress(ProcessLookupError):  # a server that a failure has left behind
            os.killpg(shell.pid, signal.SIGKILL)


def test_scenarios_in_ci(follow):
    assert sorted(each["name"] for each in follow("ci.md")) == ["first", "wrong-grade"]
    assert 'classname="wrong-grade"' in Path("runs/ci/junit.xml").read_text()


def test_ones_own_classifier(follow):
    assert [each["verdict"] for each in follow("classifier.md")] == ["pass", "pass"]
    assert "linear:build" in Path("runs/linear/report.html").read_text("utf-8")
    assert "network:Network" in Path("runs/network/report.html").read_text("utf-8")


def test_a_material_and_a_grade(follow):
    results = {each["name"]: each for each in follow("material.md")}
    assert list(results) == ["greys", "new-grade", "cheaper"]
    assert "PP-talc-grey" in results["greys"]["error_by_material"]


def test_a_what_if(follow):
    follow("what-if.md")
    verdicts = {
        (float(row["noise"]), row["verdict"])
        for row in csv.DictReader(Path("runs/noise/results.csv").read_text("utf-8").splitlines())
    }
    assert (min(verdicts)[1], max(verdicts)[1]) == ("pass", "fail")


def test_one_served_role(served_role):
    shell, folder = served_role
    assert shell.wait(200) == 0, (folder / "log.txt").read_text()
    assert sorted(each["bench"] for each in results_in(folder)) == ["mixed", "twin"]
    assert not (folder / "served.yaml").exists()
