"""`hil calibrate`, on runs with hidden parameters and on tables of raw counts."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import hil
from hil.calibration.file import check_calibration
from hil.calibration.from_recording import _feeds, _timeline
from hil.calibration.observed import Step
from hil.calibration.residence import fit_residence
from hil.recording.reader import Recording
from instruments.files.document import Document
from scenarios.scoring import Message
from twin.granulate.world import GranulateWorld

HIDDEN = {
    "pixel_count": 200,
    "axis_nm": [950, 1750],
    "axis_error_nm": [-9, 6],
    "fwhm_nm": 21,
    "offset_counts": 1400,
    "dark_current_e_s": 4e5,
    "full_well_e": 8e6,
    "read_noise_counts": 14,
    "response": [[900, 0.01], [1200, 0.04], [1500, 0.02], [1800, 0.03]],
}
GRANULATE = {
    "duration_s": 0,
    "timeline": [],
    "expect": [],
    "score": [],
    "teach": {"samples": ["PE-white", "PS-yellow", "PC-blue"], "scans": 30, "lots": 3},
    "settings": {"vis_range_nm": None, "nir_range_nm": [1000, 1700]},
}
MELT = {
    "duration_s": 420,
    "timeline": [
        {"at_s": 0, "feed": {"PP-EP548R": 70, "PS-158K": 30}},
        {"at_s": 120, "fault": "feeder", "by_pct": -20},
    ],
    "expect": [],
    "score": [],
    "teach": {"shares_pct": [90, 70, 50, 30, 10], "scans": 20},
    "settings": {"settle_s": 200, "soak_s": 60, "scan_s": 2},
    "world": {
        "extruder": {"hopper_kg": 0.02, "hold_up_kg": 0.035, "start_c": 200},
        "nir": {"fwhm_nm": 5, "axis_error_nm": 4, "full_scale_counts": 30000},
        "raman": {"fwhm_nm": 0.45, "axis_error_nm": -0.6, "read_noise_counts": 7, "throughput": 1.5},
    },
}


def recorded(folder, name, overrides):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hil.reports.outputs.write_outputs", lambda result: None)
        return hil.run(name, bench="wire", overrides=overrides, out=folder).scenarios[0].recording


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("run"), "granulate-smoke", GRANULATE | {"world.nir": HIDDEN})


@pytest.fixture(scope="module")
def found(run):
    return hil.calibrate(run, out=run.with_name("mine.yaml"))


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("hil.reports.page.image_url", lambda figure: "")


def test_hidden_parameters_come_back_from_a_wire_run(found):
    nir = found.world["nir"]
    assert nir["pixel_count"] == 200
    assert nir["axis_error_nm"] == pytest.approx(HIDDEN["axis_error_nm"], abs=2)
    for key in ("fwhm_nm", "offset_counts", "dark_current_e_s", "full_well_e", "read_noise_counts"):
        assert nir[key] == pytest.approx(HIDDEN[key], rel=0.1), key
        assert 0 < found.parameters[f"nir.{key}"].uncertainty < 0.2 * nir[key]
    at_nm = np.arange(1000, 1700, 50)
    ours, theirs = (np.interp(at_nm, *np.transpose(each["response"])) for each in (nir, HIDDEN))
    assert ours == pytest.approx(theirs, rel=0.1)
    assert found.page.read_text().count("<img") >= 4


def test_the_fit_reads_neither_the_world_nor_the_truth(run, found, tmp_path, monkeypatch, no_plots):
    header, messages = Recording.header, Recording.messages

    def without_world(recording):
        written = header(recording)
        for entry in written["stations"]:
            del entry["world"]
        return written

    monkeypatch.setattr(Recording, "header", without_world)
    monkeypatch.setattr(
        Recording, "messages", lambda self, *topics: messages(self, *(t for t in topics if "truth" not in t))
    )
    assert hil.calibrate(run, out=tmp_path / "blind.yaml").world == found.world


def test_a_twin_that_starts_from_the_file_counts_as_the_device_did(run, found, tmp_path):
    copy = tmp_path / "copy.yaml"
    copy.write_text(found.path.read_text())
    check_calibration(Document(copy))
    again = recorded(tmp_path / "again", "granulate-smoke", GRANULATE | {"world.calibration": str(copy)})
    copy.unlink()
    device, twin = (next(Recording(each).messages("references")).data["nir"] for each in (run, again))
    assert twin["wavelength_nm"] == pytest.approx(device["wavelength_nm"], abs=1e-3)
    for key in ("white_counts_s", "offset_counts", "dark_counts_s"):
        assert twin[key] == pytest.approx(device[key], rel=0.1), key
    assert hil.report(again).scenarios[0].header["stations"][0]["world"]["nir"]["pixel_count"] == 200


def test_a_melt_run_gives_its_residence_time_and_says_what_it_cannot_give(tmp_path, command, no_plots):
    run = recorded(tmp_path / "run", "melt-smoke", MELT)
    status, output, _ = command("calibrate", run.parents[1], "--out", tmp_path / "line.yaml", "--json")
    found = json.loads(output)
    assert status == 0
    assert found["parameters"]["extruder.residence_s"]["value"] == pytest.approx(66, rel=0.1)
    for role, half_pixel_nm in (("nir", 0.8), ("raman", 0.07)):
        for key, value in MELT["world"][role].items():
            expected = pytest.approx([value] * 2, abs=half_pixel_nm) if "axis" in key else pytest.approx(value, rel=0.1)
            assert found["world"][role][key] == expected, key
    assert "6 long darks" in found["parameters"]["nir.temperature_drift_k"]["why_not"]
    assert "temperature_drift_k" not in Document(tmp_path / "line.yaml").data["world"]["nir"]


@pytest.mark.parametrize(("rise_pct", "followed_s", "why_not"), [(10, 600, ""), (1, 600, "step of"), (10, 170, "tail")])
def test_a_residence_time_needs_a_clear_step_that_is_followed(rise_pct, followed_s, why_not):
    since_s = np.arange(-99, followed_s, 6.0)
    share_pct = 50 - rise_pct * np.expm1(-(since_s - 80).clip(0) / 20)
    noise = np.random.default_rng(0).normal(0, 0.1, len(since_s))
    residence = fit_residence([Step(0, since_s, share_pct + noise, 50)])[1]
    assert why_not in residence.why_not
    assert residence.value == (None if why_not else pytest.approx(100, rel=0.1))


def test_the_timeline_waits_for_a_person_and_a_fault_hides_the_feed():
    class Held:
        topics = ("hold",)

        def messages(self, *topics):
            return [Message("hold", time_s, {}) for time_s in (100.2, 160.2)]

    steps = [{"at_s": 0, "feed": {"A": 100}}, {"at_s": 100, "feed": {"B": 100}}, {"at_s": 200, "fault": "lamp_out"}]
    timeline = _timeline(Held(), {"timeline": [*steps, {"at_s": 210, "feed": {"C": 100}}], "skipped_steps": []})
    assert [at_s for at_s, _ in timeline] == pytest.approx([0, 160, 260, 270])
    assert [(round(at_s), feed[0][0]) for at_s, feed in _feeds(timeline, 5) if feed] == [(5, "A"), (165, "B")]


def table(path, rows, columns="label,integration_ms"):
    lines = [f"{named},{','.join(f'{each:.0f}' for each in counts)}" for named, counts in rows]
    path.write_text("\n".join([f"{columns},{','.join(map(str, range(1000, 1640, 5)))}", *lines]))
    return path


def test_darks_alone_give_the_dark_and_no_more(tmp_path, no_plots):
    rng = np.random.default_rng(0)
    darks = [(f"dark,{ms}", rng.normal(800 + ms / 2, 12, 128)) for ms in [10, 1000] * 8]
    found = hil.calibrate(table(tmp_path / "<b>.csv", darks), out=tmp_path / "a.yaml")
    nir = GranulateWorld.model_validate({"calibration": found.path}).detector("nir")
    assert nir.read_noise_counts == pytest.approx(12, rel=0.1)
    assert nir.offset_counts + nir.odd_pixel_offset_counts / 2 == pytest.approx(800, abs=3)
    assert nir.dark_current_e_s * nir.counts_per_e == pytest.approx(500, rel=0.03)
    assert not {"response", "axis_error_nm", "fwhm_nm", "full_well_e"} & found.world["nir"].keys()
    assert "&lt;b&gt;.csv" in found.page.read_text()


@pytest.mark.parametrize(
    ("named", "level", "columns", "complaint"),
    [
        ("white,10", 900, "label,integration_ms", "no row has the label 'dark'"),
        ("dark", 900, "label", "needs a column 'integration_ms' or 'integration_s'"),
        ("a,10", 900, "id,integration_ms", "needs a column 'label'"),
        ("dark,0", 900, "label,integration_ms", "a.csv:2: column integration_ms: expected a number above zero"),
        ("dark,10", 1, "label,integration_ms", "needs raw counts"),
        ("dark,10", 70_000, "label,integration_ms", "a.csv:2: 70000 counts is above the full scale"),
    ],
)
def test_a_wrong_table_is_named_with_its_cause(tmp_path, command, named, level, columns, complaint):
    path = table(tmp_path / "a.csv", [(named, np.full(128, level))], columns)
    status, _, errors = command("calibrate", path, "--out", tmp_path / "a.yaml")
    assert (status, [each.name for each in tmp_path.iterdir()]) == (2, ["a.csv"])
    assert complaint in errors


@pytest.mark.parametrize("taken", ["a.yaml", "a.html"])
def test_nothing_is_overwritten(run, tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(hil.InputError, match="never overwritten"):
        hil.calibrate(run, out=tmp_path / "a.yaml")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_the_avantes_counts_give_a_twin_like_that_spectrometer(measured: Path, tmp_path, no_plots):
    found = hil.calibrate(*(measured / "plastic-scanner-avantes").glob("raw_*.csv"), out=tmp_path / "avantes.yaml")
    nir = GranulateWorld.model_validate({"calibration": found.path}).detector("nir")
    assert (nir.pixel_count, *nir.wavelength_nm[[0, -1]].round()) == (223, 1014, 1901)
    assert math.isclose(found.world["nir"]["offset_counts"], 2300, rel_tol=0.1)  # as its source says
    assert 5 < found.world["nir"]["read_noise_counts"] < 20
    assert np.abs(found.world["nir"]["axis_error_nm"]).max() < 5
    assert not found.parameters["nir.temperature_drift_k"].is_determined
