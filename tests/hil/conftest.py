import gc
import sys

import pytest

from hil.cli import main

SCENARIO = """\
name: short
station: granulate
duration_s: 60
teach:
  samples: [PE-white, PE-red, PC-blue]
  scans: 30
  lots: 3
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, feed: {PE-red: 70, PC-blue: 30}}
expect:
  - {metric: major_error, max: 0.1}
"""


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    """short.yaml, in a working folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = tmp_path / "short.yaml"
    path.write_text(SCENARIO)
    return path


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `hil` in this process, and returns its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hil", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        gc.unfreeze()  # a short command expects its process to end; Hypothesis cannot see what stays frozen
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def no_reports(monkeypatch):
    """Drawing the plots takes longer than a short run."""
    monkeypatch.setattr("hil.reports.outputs.write_outputs", lambda result: None)
