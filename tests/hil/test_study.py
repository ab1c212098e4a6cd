"""Studies, from the file to the page."""

import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from pathlib import Path

import jax
import numpy as np
import pytest

import hil
from hil.studies import running
from hil.studies.factors import variations
from hil.studies.grid_answer import total_effects
from hil.studies.job import Row
from hil.studies.point import run_job
from hil.studies.ranking import places
from hil.studies.tally import pooled
from hil.suites import built_in_studies

SCENARIO = """\
name: lots
station: dma
duration_s: 12000
teach: {grades: [PP-homo, ABS-general], lots: 4, pellets: 3}
settings: {pellets: 2}
timeline:
  - {at_s: 0, draw: good, count: 6}
expect:
  - {metric: lots.good_held, max: 0.4}
"""
GRID = "replicates: 2\nretrain: false\nfactors:\n  world.noise_scale: [0.5, 1, 30]\n"


@pytest.fixture
def written(scenario):
    Path("lots.yaml").write_text(SCENARIO)

    def write(text):
        Path("study.yaml").write_text(f"name: mine\nscenario: lots.yaml\n{text}")
        return "study.yaml"

    return write


@pytest.fixture
def model(monkeypatch):
    """Puts a function of a job's values and seed in place of the workers, and lists the jobs."""

    def use(function):
        jobs = []

        class Pool:
            def __init__(self, *_):
                self.size, self.row_of, self.close = lambda: 2, Future.result, lambda: None

            def submit(self, job):
                jobs.append(job)
                (done := Future()).set_result(run_job(job) if function is None else row_of(job))
                return done

        def row_of(job):
            values = {key.split(".")[-1]: json.loads(text) for key, text in (x.split("=") for x in job.assignments)}
            if (value := function(values, job.seed)) is None:
                return Row("error", "it crashed: <b>boom</b>")
            status = "pass" if value <= 0.4 else "fail"
            return Row(status, "", True, "retrained", "simulated", {"held": status}, {"lots.good_held": [value] * 3})

        monkeypatch.setattr(running, "LocalPool", Pool)
        return jobs

    return use


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("hil.reports.page.image_url", lambda figure: "")


def rows_of(folder):
    with Path(folder, "results.csv").open() as file:
        return list(csv.DictReader(file))


def outcomes(folder):
    return [{key: value for key, value in row.items() if key != "rerun"} for row in rows_of(folder)]


def journal_runs(folder):
    path = Path(folder, "journal.jsonl")
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [tuple(json.loads(line)["run"]) for line in lines if line.startswith('{"run"') and line.endswith("\n")]


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def workers_of(pid):
    children = [each for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()]
    return list(map(int, children))


def test_a_real_study_reruns_resumes_and_survives_its_workers(written, command, model):
    study = written(GRID.replace("[0.5, 1, 30]", "[0.5, 0.7, 1, 1.2, 1.5, 2, 3, 30]"))
    with subprocess.Popen([sys.executable, "-m", "hil", "study", study, "--out", "a", "--workers", "2"]) as process:
        wait_until(lambda: len(journal_runs("a")) >= 2)
        os.kill(workers_of(process.pid)[0], signal.SIGKILL)
        wait_until(lambda: '"lost"' in Path("a/journal.jsonl").read_text())
        workers = workers_of(process.pid)
        process.kill()
    wait_until(
        lambda: all(not (path := Path(f"/proc/{pid}/cmdline")).exists() or not path.read_text() for pid in workers)
    )
    before = journal_runs("a")
    with Path("a/journal.jsonl").open("a") as file:
        file.write('{"run": [7, 1], "ro')

    status, printed, _ = command("study", study, "--out", "a", "--workers", "1")
    assert (status, len(before) < 16) == (0, True)
    assert sorted(journal_runs("a")) == [(point, replicate) for point in range(8) for replicate in range(2)]
    assert "every replicate passes at" in printed
    page = Path("a/report.html").read_text()
    assert "A worker ended with status -9" in page
    assert "stayed as it was calibrated" in page
    rows = rows_of("a")
    assert [(row["seed"], row["verdict"]) for row in rows[:2] + rows[-2:]] == [
        ("0", "pass"),
        ("1", "pass"),
        ("0", "fail"),
        ("1", "fail"),
    ]

    assert command(*shlex.split(rows[-3]["rerun"])[1:], "--out", "again")[0] == (rows[-3]["verdict"] == "fail")
    (again,) = json.loads(Path("again/summary.json").read_text())["scenarios"]
    assert {name: float(rows[-3][name]) for name in again["metrics"]} == pytest.approx(again["metrics"])

    model(None)
    hil.study(study, out="in-turn")
    assert outcomes("in-turn") == outcomes("a")


def test_a_dask_cluster_gives_the_same_results_and_may_lose_a_worker(written, model, no_plots):
    from distributed import LocalCluster

    study = written(GRID)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
        "threads_per_worker": 1,
        "silence_logs": 100,
    }
    with LocalCluster(n_workers=2, scheduler_port=0, **options) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_one(activity, fraction):
            if fraction and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        result = hil.study(study, scheduler=cluster.scheduler_address, out="far", progress=kill_one)
    assert (result.exit_status, result.runs) == (0, 6)
    assert "left the cluster" in result.report.read_text()
    model(None)
    hil.study(study, out="near")
    assert outcomes("far") == outcomes("near")


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("granulate-blends", {"duration_s": 30, "timeline.0.count": 3, "teach.scans": 12}),
        ("melt-blends", {"duration_s": 30, "timeline": []}),
        ("conveyor-steady", {"duration_s": 3}),
        ("dma-few-lots", {"duration_s": 5000}),
    ],
)
def test_nothing_recompiles_between_points(written, model, no_plots, name, changes):
    jobs, compiled_in = model(None), []

    def listen(event, seconds, **_):
        compiled_in.extend([len(jobs)] * event.endswith("backend_compile_duration"))

    Path("study.yaml").write_text(
        f"name: mine\nscenario: {name}\nreplicates: 1\nfactors: {{world.noise_scale: [1, 2]}}"
    )
    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        result = hil.study("study.yaml", overrides=changes)
        jax.jit(lambda x: x + 1)(jobs.append(None) or 1.0)
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)
    assert (result.exit_status, [job for job in compiled_in if job > 1]) == (0, [3])


def test_a_failing_point_costs_only_itself_and_is_tried_again(written, model):
    study = written("replicates: 2\nfactors:\n  world.noise_scale: [1, 2, 3]\n  settings.pellets: [1, 2]")
    model(
        lambda values, seed: (
            None if (values["noise_scale"], seed) == (2, 1) else 0.1 * values["noise_scale"] + seed / 100
        )
    )
    result = hil.study(study, out="a")
    assert (result.exit_status, result.unanswered, result.runs) == (1, 2, 12)
    assert "&lt;b&gt;boom" in result.report.read_text()
    assert "0.105" in result.answer
    assert "depends most on world.noise_scale" in result.answer
    jobs = model(lambda values, seed: 0.2)
    assert (hil.study(study, out="a", replicates=3).exit_status, len(jobs)) == (0, 2 + 6)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda noise: noise / 100, "fails from 41 (40 to 41)"),
        (lambda noise: 1 - noise / 100, "fails up to 59 (59 to 60)"),
        (lambda noise: 0, "passes at both 0 and 64"),
        (lambda noise: 1, "fails at both 0 and 64"),
        (lambda noise: None if noise == 64 else 0, "gave no answer"),
        (lambda noise: None if noise == 48 else noise / 100, "fails from 64 (32 to 64)"),
    ],
)
def test_a_search_finds_where_a_check_starts_to_fail(written, model, no_plots, function, words):
    jobs = model(lambda values, seed: function(values["noise_scale"]))
    result = hil.study(written("design: search\nfactors: {world.noise_scale: {range: [0, 64], steps: 65}}"))
    assert words in result.answer
    assert len(jobs) <= 3 * 8


def test_sobol_indices_match_those_of_a_known_function(written, model):
    factors = "{world.noise_scale: &all {range: [0, 1]}, world.tester.lag_s: *all, world.difficulty.lot_spread: *all}"
    model(lambda values, seed: None if values["lot_spread"] > 0.98 else 2 * values["lag_s"] + values["noise_scale"])
    result = hil.study(written(f"design: sobol\nsamples: 256\nreplicates: 1\nfactors: {factors}"))
    totals = {row[1]: float(row[2].split()[0]) for row in result.headlines[0].rows}
    assert list(totals.values()) == pytest.approx([0.8, 0.2, 0], abs=0.04)
    assert "depends most on world.tester.lag_s" in result.answer


@pytest.mark.parametrize(
    ("flip", "words"),
    [(0, "settings.pellets 1 is best"), (0.2, "undecided between settings.pellets 1 and settings.pellets 2")],
)
def test_a_ranking_is_undecided_where_the_assumed_constants_flip_it(written, model, flip, words):
    def held(values, seed):
        return (
            0.1 * values["pellets"] + flip * (values["pellets"] == 1 and values.get("lot_spread", 0) > 1.5) + seed / 100
        )

    model(held)
    result = hil.study(
        written("factors: {settings.pellets: [1, 2, 5]}\nrank: {factor: settings.pellets, lower: lots.good_held}")
    )
    assert words in result.answer
    assert result.answer.startswith(
        "Enough: settings.pellets 1 and settings.pellets 2. Not enough: settings.pellets 5."
    )


def test_a_lead_within_the_noise_or_the_margin_is_no_lead():
    costs = np.array([[[0, 0, 0]], [[0.5, -0.3, 0.1]], [[2, 2.1, 1.9]], [[2.01, 2.11, 1.91]]])
    assert np.array(places(costs, 0.02)).tolist() == [[1, 1, 3, 3], [2, 2, 4, 4]]


def test_the_variations_are_orthogonal():
    signs = np.array(
        [list(level.changes.values()) for level in variations(dict.fromkeys("abcdef", (-1, 1))).levels[1:]]
    )
    assert (signs.T @ signs == 8 * np.eye(6)).all()
    assert not signs.sum(axis=0).any()


def test_effects_share_out_the_variance():
    assert total_effects(np.add.outer([0.0, 3], [0, 1])) == pytest.approx([0.9, 0.1])


def test_an_interval_counts_replicates_and_keeps_each_run_s_doubt():
    spread = pooled(np.array([[[value, value, value] for value in (10.0, 11, 12)]] * 50))
    assert (spread.value, spread.high, spread.count) == (11, pytest.approx(11 + 4.303 / 3**0.5, abs=1e-3), 3)
    assert pooled(np.array([[[0, 0, 0.2]] * 4])).high == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("factors: {world.noise: [1, 2]}", "study.yaml:3: factors.world.noise: .*nearest valid name is 'noise_scale'"),
        ("factors:\n  world.noise_scale: [1, -2]", "study.yaml:4: .*at -2: .*greater than or equal to 0"),
        ("factors: {world.noise_scale: [0,5, 1,5]}", "decimal comma"),
        ("factors: {world.noise_scale: {range: [0, 1], log: true}}", "starts above zero"),
        ("factors: {method: [default, 'os:system']}", "never runs code"),
        ("factors: {seed: [1, 2]}", "replicates"),
        ("factors: {world.noise_scale: [1, 2]}\nmetrics: [good_held]", "lots.good_held"),
        ("factors: {a: {key: world.noise_scale, values: [1]}, world.noise_scale: [2]}", "the factor a sets"),
        ("retrain: false\nfactors: {teach.lots: [3, 4]}", "retrain: true"),
        ("design: sobol\nsamples: 100\nfactors: {world.noise_scale: [1, 2]}", "power of two, such as 128"),
        ("design: search\nfactors: {method: [paper, default]}", "numbers"),
        ("set: {duration_s: null}\nfactors: {world.noise_scale: [1]}", "runs until it is stopped"),
        ("replicates: 1000000\nfactors: {world.noise_scale: [1, 2]}", r"2,000,000 runs, which would take about \d+"),
        ("factors: {world.noise_scale: {range: [1, 2], steps: 1000000000}}", "3,000,000,000 runs"),
        ("version: 2\nfactors: {world.noise_scale: [1]}", "version"),
    ],
)
def test_a_wrong_study_is_refused_before_anything_is_made(written, text, message):
    with pytest.raises(hil.InputError, match=message):
        hil.study(written(text))
    assert not Path("runs").exists()


def test_another_study_s_folder_is_not_overwritten(written, model, no_plots):
    model(lambda values, seed: 0.1)
    hil.study(study := written("factors: {world.noise_scale: [1, 2]}"), out="a")
    before = Path("a/results.csv").read_bytes()
    Path("lots.yaml").write_text(SCENARIO.replace("count: 6", "count: 5"))
    with pytest.raises(hil.InputError, match="never overwritten"):
        hil.study(study, out="a")
    assert Path("a/results.csv").read_bytes() == before


def test_a_label_stays_text_in_the_table_and_the_page(written, model, no_plots):
    model(lambda values, seed: 0.1)
    result = hil.study(
        written("factors: {tester: {choices: {'=1+1': {}, '<script>': {settings.pellets: 1}}}}"), out="a"
    )
    assert rows_of("a")[0]["tester"] == "'=1+1"
    assert "<script>" not in result.report.read_text()


def test_a_named_method_replaces_the_factor(written, model, no_plots):
    jobs = model(lambda values, seed: 0.1)
    hil.study(written("replicates: 1\nfactors: {method: [paper, default], world.noise_scale: [1, 2]}"), method="paper")
    assert [job.method for job in jobs] == ["paper", "paper"]


def test_a_key_is_not_wiped_out_by_its_section(written, model, no_plots):
    jobs = model(lambda values, seed: 0.1)
    hil.study(written("factors: {world.tester.lag_s: [9], world.tester: [{holder_n_mm: 50}]}"))
    tester = jobs[0].loaded({}).fits[0].plan.world.tester
    assert (tester.lag_s, tester.holder_n_mm) == (9, 50)


def test_the_built_in_studies_load(scenario, command):
    assert len(hil.check(*built_in_studies())) == 4
    assert "run it with 'hil study'" in command("run", "belt-speed")[2]


def test_look_alikes_are_scored_apart(scenario, no_reports):
    changes = {"teach.samples": ["PE-white", "PP-white", "PE-red"], "duration_s": 48, "timeline.0.count": 8}
    (result,) = hil.run("granulate-looks", overrides=changes).scenarios
    assert [each.status for each in result.outcomes] == ["pass", "pass", "skipped"]
    assert [result.metrics[f"looks.{look}_error"].count for look in ("other", "same_colour")] == [4, 4]
