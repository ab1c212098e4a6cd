"""A model trained on an exported run takes the place of a station's method."""

from pathlib import Path

import numpy as np
import pytest

import hil
from hil.own_data.placing import is_of_second
from instruments.files.spectra import read_spectra

GRANULATE = """\
name: feeds
station: granulate
duration_s: 180
teach: {samples: [PE-white, PC-blue], scans: 10, lots: 2}
timeline: [{at_s: 0, draw: pure, count: 12, every_s: 15}]
expect: [{metric: major_error, max: 0.1}]
"""
MELT = """\
name: steps
station: melt
duration_s: 2400
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
settings: {settle_s: 400, raman_range_per_cm: null, scan_s: 12}
timeline:
{steps}
expect: [{metric: rmsep_wt_pct, max: 4}]
"""
DMA = """\
name: lots
station: dma
duration_s: 30000
teach: {grades: [PP-homo, ABS-general], lots: 3, pellets: 2}
settings: {pellets: 2}
timeline:
{steps}
expect: [{metric: grade_error, max: 0.2}]
"""


@pytest.fixture(autouse=True)
def _quick(scenario, no_reports, monkeypatch):
    monkeypatch.setattr("hil.reports.page.image_url", lambda figure: "")


def exported(text, steps, truth, **options):
    Path("s.yaml").write_text(text.replace("{steps}", "\n".join(f"  - {{{step}}}" for step in steps)))
    Path("lab.csv").write_text("\n".join(truth))
    hil.run("s.yaml", out="first")
    hil.export("first", out="tables", truth="lab.csv", **options)


def test_classes_of_spectra_name_granulate(command):
    feeds = [(15 * index, ("PE-white", "PC-blue")[index % 2]) for index in range(12)]
    text = GRANULATE.replace("[{at_s: 0, draw: pure, count: 12, every_s: 15}]", "\n{steps}")
    truth = [f"S{at_s},{at_s + 9},{100 * (name == 'PE-white')},{100 * (name == 'PC-blue')}" for at_s, name in feeds]
    steps = [f"at_s: {at_s}, feed: {{{name}: 100}}" for at_s, name in feeds]
    exported(text, steps, ["sample,time_s,PE-white,PC-blue", *truth], window_s=8)
    assert hil.train("tables/nir.csv", target="PE-white,PC-blue", group="sample", out="m").balanced_accuracy == 1
    assert hil.run("s.yaml", method="m", seed=5).passed
    assert hil.replay("first", method="m").run.passed
    Path("named.yaml").write_text(GRANULATE.replace(GRANULATE.splitlines()[3], "model: m"))
    assert hil.run("named.yaml").passed
    more = "teach.samples=[PE-white, PC-blue, PE-red]"
    assert "teaches 'PE-red', which is not among" in command("run", "s.yaml", "--method", "m", "--set", more)[2]
    narrow = "settings.nir_range_nm=[900, 1300]"
    assert "station measures vis with nir 400 to 1300" in command("run", "s.yaml", "--method", "m", "--set", narrow)[2]
    assert "melt station needs numbers for spectra" in command("run", "melt-smoke", "--method", "m")[2]


def test_numbers_of_spectra_follow_the_melt_whichever_share_was_learnt():
    shares = list(enumerate([80, 60, 40, 20]))
    steps = [f"at_s: {600 * n}, feed: {{PP-EP548R: {share}, PS-158K: {100 - share}}}" for n, share in shares]
    truth = [f"S{n},{600 * n + 520},{100 - share}" for n, share in shares]
    exported(MELT, steps, ["sample,time_s,PS-158K", *truth], window_s=140)
    trained = hil.train("tables/nir.csv", target="PS-158K", out="m")
    assert (trained.groups, trained.left_out > 100) == (4, True)
    assert hil.replay("first", method="m").run.passed


@pytest.mark.parametrize(
    ("target", "blend", "is_second"),
    [("PET_pct", ("PET", "PE"), False), ("pe", ("PET", "PE"), True), ("pet", ("PE", "PET"), True), ("y", "AB", False)],
)
def test_a_share_belongs_to_the_longest_name_that_its_column_begins_with(target, blend, is_second):
    assert is_of_second(target, blend) == is_second


def test_classes_of_traces_name_pellets():
    lots = list(enumerate(["PP-homo", "ABS-general"] * 6))
    truth = [f"L{n},{100 * (grade == 'PP-homo')},{100 * (grade != 'PP-homo')}" for n, grade in lots]
    exported(DMA, [f"at_s: 0, deliver: {grade}, lot: L{n}" for n, grade in lots], ["lot,PP-homo,ABS-general", *truth])
    hil.train("tables/tan-delta.csv", target="PP-homo,ABS-general", out="m")
    assert hil.run("s.yaml", method="m", seed=5).passed

    storage, tan_delta = (read_spectra(Path(f"tables/{name}.csv")) for name in ("storage", "tan-delta"))
    lines = ["file,lot,grade"]
    for row, lot in enumerate(storage.labels["sample"]):
        columns = np.transpose([storage.axis, storage.values[row], tan_delta.values[row]])
        np.savetxt(f"{row}.csv", columns, "%.6g", ",", header="T (C),E' (MPa),tan delta", comments="")
        lines.append(f"{row}.csv,{lot},{lots[int(lot[1:])][1]}")
    Path("listed.csv").write_text("\n".join(lines))
    hil.train("listed.csv", target="grade", out="of-exports")
    assert hil.replay("first", method="of-exports").run.passed
