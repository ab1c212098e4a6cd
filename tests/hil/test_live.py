"""What a terminal shows while a run goes on."""

from types import SimpleNamespace

import numpy as np
import pytest

from hil.reports.live import LiveView
from instruments.readings import LaserStatus, RawSpectrum


@pytest.mark.parametrize("pixel_count", [16, 1044])
def test_a_terminal_shows_the_latest_readings_and_keeps_names_as_text(monkeypatch, capsys, pixel_count):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    latest = {
        "nir/read": {"result": RawSpectrum(np.linspace(100, 900, pixel_count).astype(np.uint16), 0.1, 5)},
        "laser/status": {"result": LaserStatus(True, 0.3, "")},
        "station.decision": {"lot": "[/red]7"},
    }
    view = LiveView()
    with view.watching(SimpleNamespace(latest=latest)), view:
        view.progress("[/bold] scanning", 0.5)
    shown = capsys.readouterr().err
    for words in ("█  peak 900 counts, 5 x 0.1 s", "on, 0.3 W", "lot [/red]7", "[/bold] scanning", "50%"):
        assert words in shown
