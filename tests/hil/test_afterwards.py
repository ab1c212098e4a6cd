"""report, replay, compare and export."""

import csv
import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.dummy import DummyRegressor

import hil
from hil.recording.reader import Recording
from instruments.files.wide_table import read_wide_table
from tests.hil.conftest import SCENARIO
from tests.hil.serving import HOT_MELT

STEPS = [
    {"at_s": 0, "feed": {"PP-EP548R": 70, "PS-158K": 30}},
    {"at_s": 40, "sample": "S1"},
    {"at_s": 60, "feed": {"PP-EP548R": 40, "PS-158K": 60}},
    {"at_s": 100, "sample": "=S2"},
    {"at_s": 130, "fault": "blocked_fibre", "device": "raman"},
]
CLEAN = "sample,PP-EP548R\nS1,69.5\n=S2,40.5\n"


@pytest.fixture(scope="module")
def melt_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("melt")
    (folder / "hot.yaml").write_text(HOT_MELT + "  - {metric: lab.rmse_pct, max: 3}")
    return hil.run(folder / "hot.yaml", overrides={"timeline": STEPS, "duration_s": 150}, out=folder / "out")


@pytest.fixture
def joined(melt_run, tmp_path, no_reports):
    def join(text, encoding="utf-8", **options):
        (tmp_path / "lab.csv").write_text(text, encoding)
        return hil.report(melt_run.folder, truth=tmp_path / "lab.csv", **options).scenarios[0]

    return join


def decisions(result):
    return list(Recording(result.recording).messages("decision"))


def test_results_are_joined_by_sample_and_the_recording_is_unchanged(melt_run, tmp_path, command):
    (run,), table = melt_run.scenarios, tmp_path / "lab.csv"
    before = run.recording.read_bytes()
    assert [each.status for each in run.outcomes] == ["pass", "skipped"]
    table.write_text(CLEAN + "S9,50\n")
    status, output, _ = command("report", melt_run.folder, "--truth", table)
    assert (status, "PASS    lab.rmse_pct" in output, run.recording.read_bytes() == before) == (0, True, True)

    def mean_pct(at_s):
        return np.mean([each.data["share_pct"] for each in decisions(run) if abs(each.time_s - 0.5 - at_s) < 15])

    errors = np.array([mean_pct(40) - 69.5, mean_pct(100) - 40.5])
    metrics = json.loads((melt_run.folder / "summary.json").read_text())["scenarios"][0]["metrics"]
    assert (metrics["lab.bias_pct"], metrics["lab.rmse_pct"]) == pytest.approx(
        (errors.mean(), np.sqrt(np.mean(errors**2))), abs=0.02
    )


def test_tables_as_people_save_them_give_the_clean_result(melt_run, joined):
    zero = datetime.fromisoformat(next(Recording(melt_run.scenarios[0].recording).messages("run/started")).data["at"])
    first, second = (zero + timedelta(seconds=at_s) for at_s in (40, 100))
    clean = joined(CLEAN).metrics["lab.rmse_pct"].value
    for text in (
        "Labor Müller\n\nSAMPLE;Prüfer;pp-ep548r (wt %)\ns1;A;69,5\n;;\n=s2;B;40,5 %\n",
        "time_s\tPP-EP548R_pct\n40\t69.5\n100\t40.5\n",
        f"time,PP-EP548R\n{first.isoformat()},69.5\n{second.replace(tzinfo=None)},40.5\n",
    ):
        assert joined(text, "cp1252").metrics["lab.rmse_pct"].value == pytest.approx(clean)
    assert joined(f"time,PP-EP548R\n{first:%H:%M:%S},69.5\n{second:%H:%M:%S},40.5\n").metrics[
        "lab.rmse_pct"
    ].value == pytest.approx(clean, abs=0.2)


def test_the_transport_delay_moves_the_window(joined):
    late = "time_s,PP-EP548R\n90,70\n"
    assert joined(late).metrics["lab.bias_pct"].value == pytest.approx(-30, abs=3)
    assert joined(late, delay_s=50).metrics["lab.bias_pct"].value == pytest.approx(0, abs=3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "sample,PP\nS1,70\n",
            "lab.csv:1: no column is headed by a material of this run; the nearest valid name is 'PP-EP548R'",
        ),
        ("sample,PP-EP548R\nS1,0.7\n=S2,0.4\n", "look like fractions"),
        ("sample,PP-EP548R\nS1,seventy\n", "lab.csv:2: PP-EP548R: 'seventy' is not a number"),
        ("sample,PP-EP548R\nS7,70\n", "no row names a sample that was marked"),
        ("time,PP-EP548R\n03/04/2027 10:00,70\n", "day and month are ambiguous"),
        ("time_s;PP-EP548R\n100;40\n1,040;70\n", "lab.csv:3: '1,040' may have a decimal mark or a thousands"),
        ("a,b\n1,2\n", "expected a header with 'sample'"),
    ],
)
def test_a_wrong_table_is_named(joined, text, cause):
    with pytest.raises(hil.InputError, match=cause):
        joined(text)


def test_export_writes_tables_with_the_results_and_no_formula(melt_run, tmp_path, command):
    (table := tmp_path / "lab.csv").write_text(CLEAN)
    status, output, _ = command("export", melt_run.folder, "--truth", table, "--out", tmp_path / "tables")
    files = {Path(line).stem: Path(line) for line in output.splitlines()}
    assert (
        status,
        {"metrics", "decisions", "events", "samples", "heaters", "pressure", "nir", "raman"} - {*files},
    ) == (0, set())
    rows = {name: list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for name, path in files.items()}
    recorded = decisions(melt_run.scenarios[0])
    assert [float(row["share_pct"]) for row in rows["decisions"]] == pytest.approx(
        [each.data["share_pct"] for each in recorded]
    )
    assert {(row["sample"], row["PP-EP548R"]) for row in rows["nir"]} == {("", ""), ("S1", "69.5"), ("'=S2", "40.5")}
    assert len(rows["raman"]) < len(rows["nir"]) == len(recorded)
    assert len(read_wide_table(files["nir"]).values) == len(recorded)
    assert command("export", melt_run.folder, "--out", tmp_path / "tables")[0] == 2


def test_a_replay_of_the_melt_repeats_it_and_takes_another_method(melt_run, tmp_path):
    same = hil.replay(melt_run.folder, out=tmp_path / "same")
    assert (same.decisions["hot"] > 100, same.changed, same.run.scenarios[0].metrics) == (
        True,
        {"hot": 0},
        melt_run.scenarios[0].metrics,
    )
    other = hil.replay(same.run.folder, method=DummyRegressor, out=tmp_path / "other")
    assert (other.changed == other.decisions, other.run.verdict) == (True, "fail")
    with pytest.raises(hil.InputError, match="name it with --method"):
        hil.replay(other.run.folder, out=tmp_path / "again")


@pytest.mark.parametrize(
    ("name", "overrides", "kept", "lost"),
    [
        ("granulate-smoke", {"duration_s": 1461}, "changes.clean_in_time", ""),
        ("dma-smoke", {}, "lots.bad_held", ""),
        ("camera-slow-reader", {"settings.decision_latency_ms": 10}, "decision_error", "purity"),
    ],
)
def test_a_replay_with_the_same_method_gives_the_same_decisions(scenario, no_reports, name, overrides, kept, lost):
    (run,) = hil.run(name, overrides=overrides).scenarios
    replayed = hil.replay(run.recording)
    (again,) = replayed.run.scenarios
    assert (replayed.decisions[name] > 10, replayed.changed[name]) == (True, 0)
    assert (again.metrics[kept], lost in again.metrics) == (run.metrics[kept], False)
    assert [each.data for each in Recording(again.recording).messages("event")] == [
        each.data for each in Recording(run.recording).messages("event")
    ]
    assert len(hil.export(run.recording)) >= 2


class Nearest:
    """Names the nearest taught scan, but may be blind to one material."""

    def __init__(self, blind_to=None):
        self.blind_to = blind_to

    def fit(self, x, y, wavelength_nm):
        keep = np.array(y) != self.blind_to
        self.x, self.y = x[keep], np.array(y)[keep]

    def predict(self, x):
        return [str(self.y[((self.x - row) ** 2).sum(axis=1).argmin()]) for row in x]


def test_compare_passes_an_unchanged_model_and_fails_a_degraded_one(scenario, command):
    content = yaml.safe_load(SCENARIO)
    content["timeline"] = [{"at_s": 0, "feed": {"PE-white": 100}}, {"at_s": 200, "feed": {"PE-red": 100}}]
    scenario.write_text(yaml.safe_dump(content | {"duration_s": 212}))
    for seed in (1, 2):
        hil.run(scenario, method=Nearest, seed=seed, out=f"baseline/{seed}")
    hil.run(scenario, method=Nearest, seed=2, out="same")
    hil.replay("same", method=lambda: Nearest("PE-red"), out="degraded")

    status, output, _ = command("compare", "baseline", "same")
    assert (status, "short, seed 1, is only in the baseline" in output) == (0, True)
    status, output, _ = command("compare", "baseline/2/summary.json", "degraded", "--margin", "0.2", "--json")
    worse = [each["metric"] for each in json.loads(output)["differences"] if each["is_regression"]]
    assert (status, worse) == (1, ["material:PE-red"])
    assert command("compare", "baseline", "degraded", "--margin", "material=1")[0] == 1
    assert command("compare", "baseline", "degraded", "--margin", "material=1", "--margin", "0.2")[0] == 0
    assert command("compare", "degraded", "baseline")[0] == 0
    for arguments, cause in (
        (("baseline/1", "same"), "nothing in baseline/1 pairs"),
        (("baseline", "same", "--margin", "eror=1"), "nearest valid name is 'error'"),
        (("baseline", "short.yaml"), "not the summary.json"),
    ):
        status, _, errors = command("compare", *arguments)
        assert (status, cause in errors) == (2, True)

    hil.run(scenario, method=lambda: 1 / 0, seed=2, out="broken")
    assert "pass became error" in hil.compare("same", "broken").failures[0]


@pytest.mark.parametrize("name", ["report", "replay", "export"])
def test_what_is_not_a_run_is_named(scenario, command, name):
    Path("junk.mcap").write_bytes(b"\x89MCAP0\r\n" + bytes(range(256)))
    for run, cause in (
        ("nowhere", "no such run"),
        (".", "holds no recording"),
        ("junk.mcap", "not a polytwin recording"),
        ("short.yaml", "not a polytwin recording"),
    ):
        status, _, errors = command(name, run)
        assert (status, cause in errors) == (2, True), errors
