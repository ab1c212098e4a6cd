"""hil train, hil predict and hil transfer, on generated and on measured spectra."""

import json
from pathlib import Path

import numpy as np
import pytest

import hil
from benchmarks.train import BASELINES, transferred_rmsep, write_table
from hil.new_files import write_new

AXIS_NM = np.arange(1000.0, 1600, 10)
SAMPLE = np.arange(60) // 3
SHARE = np.linspace(0.03, 0.97, 20)[SAMPLE].round(3)
NAMES = np.array(["PE", "<b>PP"])[SAMPLE % 2]


def spectra(share, axis_nm=AXIS_NM, sample=SAMPLE):
    rng = np.random.default_rng(0)
    bands = np.exp(-(((axis_nm - np.array([[1200], [1400], [1100], [1500]])) / 40) ** 2))
    heights = np.column_stack([share, 1 - share, rng.normal(0, 0.05, (60, 2))[sample]])
    return 0.8 - 0.4 * heights @ bands + rng.normal(0, 3e-4, (len(share), len(axis_nm)))


def write(name, values, axis=AXIS_NM, **labels):
    write_table(Path(name), {"id": [f"s{row}" for row in range(len(values))]} | labels, axis, values)
    return name


@pytest.fixture(autouse=True)
def _no_plots(scenario, monkeypatch, request):
    if "report" not in request.node.name:
        monkeypatch.setattr("hil.reports.page.image_url", lambda figure: "")


def test_classes_are_learnt_and_the_report_names_the_wrong_label(command):
    wrong = np.where(SAMPLE == 4, "<b>PP", NAMES)
    write("a.csv", spectra(SAMPLE % 2), polymer=wrong, pellet=[f"p{each}" for each in SAMPLE])
    arguments = "train", "a.csv", "--target", "Polymer", "--group", "pellet", "--out", "m", "--json"
    said = json.loads(command(*arguments)[1])
    assert said["cv"]["balanced_accuracy"] == pytest.approx((1 + 10 / 11) / 2)
    assert ([each["sample"] for each in said["suspects"]], said["warnings"]) == (["p4"], [])
    page = Path("m.html").read_text()
    assert "&lt;b&gt;PP" in page and "<b>PP" not in page and "p4" in page and "image/svg" in page
    answers = json.loads(command("predict", "m", "a.csv", "--json")[1])
    assert [(each["id"], each["value"]) for each in answers[:9]] == [(f"s{row}", NAMES[row]) for row in range(9)]
    Path("m").unlink()
    assert "m.html: it exists, and is never overwritten" in command(*arguments)[2]


def test_numbers_survive_blanks_and_another_axis_and_strangers_are_flagged():
    values, cells = spectra(SHARE), SHARE.astype(str)
    values[::2, :5], values[7, 30], values[9], values[:20, 40:48], cells[:3] = np.nan, np.nan, np.nan, np.nan, ""
    trained = hil.train(write("a.csv", values, share=cells, lot=SAMPLE), target="share", group="lot", out="m")
    assert (trained.rows, trained.left_out) == (56, 4)
    assert trained.rmse < 0.01
    assert "uses only 1050 to 1390, 1480 to 1590" in " ".join(trained.warnings)

    fine_nm = np.arange(990.0, 1620, 3)
    new = spectra(np.array([0.3, 0.6, 1.6, 0.5, 0.5]), fine_nm, np.arange(5))
    new[3] -= 0.3 * np.exp(-(((fine_nm - 1300) / 20) ** 2))
    new[4, 100:] = np.nan
    answers = hil.predict("m", write("b.csv", new, fine_nm))
    assert [each.value for each in answers[:2]] == pytest.approx([0.3, 0.6], abs=0.02)
    assert [each.outside for each in answers] == [False, False, True, True, True]
    assert "training values run from" in answers[2].reason
    assert answers[4].value is None
    with pytest.raises(hil.InputError, match=r"c.csv: on its axis of 2000 to 2590, no row has more than 0%"):
        hil.predict("m", write("c.csv", values, AXIS_NM + 1000))


@pytest.mark.parametrize(
    ("labels", "group", "groups", "warning"),
    [
        ({"sample": SAMPLE}, None, 20, "share the column 'sample' are tested together"),
        ({"id": [f"bag {row // 3}_{row % 3}" for row in range(60)]}, None, 20, "an id but for its last number"),
        ({"bag": SAMPLE}, "id", 60, "--group id lets them leak"),
        ({"colour": np.arange(60) % 6}, None, 60, "each row counts as a sample"),
    ],
)
def test_replicates_never_leak_silently(labels, group, groups, warning, caplog):
    write("a.csv", spectra(np.zeros(60)), polymer=NAMES, **labels)
    trained = hil.train("a.csv", target="polymer", group=group, out="m")
    assert trained.groups == groups
    assert warning in caplog.text
    assert ("better than guessing" in caplog.text) == (groups == 20)


@pytest.mark.parametrize(
    ("cells", "forced", "task"),
    [(SAMPLE % 3 + 1, None, "classes"), (SAMPLE % 3 * 25, None, "numbers"), (SAMPLE % 3 + 1, "numbers", "numbers")],
)
def test_codes_are_classes_unless_forced(cells, forced, task):
    write("a.csv", spectra(SAMPLE % 3 / 2), y=cells, group=SAMPLE)
    assert hil.train("a.csv", target="y", task=forced, out="m").task == task


@pytest.mark.parametrize(
    ("labels", "options", "complaint"),
    [
        ({"y": ["<0.1", *SHARE[1:]]}, (), "a.csv:2: '<0.1' under 'y' is not a number"),
        ({"y": ["1,250", *range(900, 959)]}, (), "a.csv:2: '1,250' may have a decimal mark or a thousands"),
        ({"y": [""] * 60}, (), "every cell under 'y' is empty"),
        ({"y": [1.5] * 60}, (), "nothing to learn"),
        ({"y": NAMES, "g": ["", *SAMPLE[1:]]}, ("--group", "g"), "a.csv:2: the cell under 'g' is empty"),
        ({"y": NAMES}, ("--group", "y"), "it takes 3 different samples"),
        ({"y": ["PS"] * 3 + ["PE"] * 57, "g": SAMPLE}, ("--group", "g"), "a.csv:2: the class 'PS' needs two"),
        ({"y": NAMES}, ("--range", 10, 20), "the axis of a.csv is 1000 to 1590"),
        ({"z": NAMES}, (), "--target: unknown column 'y'"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, labels, options, complaint):
    write("a.csv", spectra(SHARE), **labels)
    status, _, errors = command("train", "a.csv", "--target", "y", "--out", "m", *options)
    assert (status, list(Path().glob("m*"))) == (2, [])
    assert complaint in errors


def test_listed_dma_exports_are_learnt_whatever_the_samples_size():
    rng, lines = np.random.default_rng(0), ["file,grade"]
    for number in range(13):
        at_c = np.arange(40 + rng.random(), 150, 0.7)
        soft = (at_c - 90 - 6 * (number % 2) - rng.normal(0, 0.5)) / 5
        columns = at_c, rng.uniform(1, 3) * (10 + 1000 / (1 + np.exp(soft))), 0.02 + np.exp(-(soft**2))
        np.savetxt(f"{number}.csv", np.transpose(columns), "%.5g", ",", header="T (C),E' (MPa),tan delta", comments="")
        lines.append(f"{number}.csv,{'AB'[number % 2]}")
    Path("a.csv").write_text("\n".join(lines[:-1]))
    assert hil.train("a.csv", target="grade", out="m").balanced_accuracy == 1
    assert [each.value for each in hil.predict("m", "12.csv", "a.csv")[:3]] == ["A", "A", "B"]


@pytest.mark.parametrize(
    ("brightness", "taught_in", "taught_scale"), [(1, "", 1), (0.03, "", 1), (0.03, "reflectance (%)", 100)]
)
def test_an_instruments_file_is_put_in_the_models_units(brightness, taught_in, taught_scale):
    """A black sample's per cent are as low as a fraction, so only the file can tell."""
    values = brightness * spectra(SHARE)
    table = write("a.csv", taught_scale * values, y=SHARE, group=SAMPLE, quantity=[taught_in] * 60)
    hil.train(table, target="y", out="m")
    columns = np.transpose([AXIS_NM, 100 * values[30]])
    np.savetxt("scan.csv", columns, "%.6g", ",", header="Wavelength (nm),Reflectance (%)", comments="")
    (answer,) = hil.predict("m", "scan.csv")
    assert (answer.value, answer.outside) == (pytest.approx(SHARE[30], abs=0.005), False)


def test_ctrl_c_leaves_no_model_without_its_report():
    class Interrupted(dict):
        def items(self):
            yield from super().items()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_new(Interrupted({Path("m"): b"weights"}))
    assert not Path("m").exists()


def test_a_transfer_mends_a_second_instrument(command):
    first = spectra(SHARE)
    second = 100 * (first * np.linspace(0.8, 1.3, 60) + 0.05 * np.sin(AXIS_NM / 50))
    hil.train(write("a.csv", first, y=SHARE, group=SAMPLE), target="y", out="m")
    tables = "--from", write("b.csv", first[::8]), "--to", write("c.csv", second[::8])
    assert json.loads(command("transfer", "m", *tables, "--out", "n", "--json")[1])["standards"] == 8
    before, after = ([each.value for each in hil.predict(name, write("d.csv", second))] - SHARE for name in "mn")
    assert np.abs(after).max() < 0.03 < np.abs(before).max()
    write("c.csv", second[:2])
    assert "have 2 standards in common" in command("transfer", "m", *tables, "--out", "o")[2]


@pytest.mark.parametrize("name", ["usgs", "slopp", "tablets-nir"])
def test_a_measured_baseline_is_matched(measured, name):
    baseline = BASELINES[name]
    trained = hil.train(baseline.write(measured, Path("a.csv")), target="target", group="group", out="m")
    assert baseline.is_matched_by(trained.figure.value)


def test_the_two_doubtful_nist_labels_come_first(measured):
    table = measured / "nist-polyolefin-pellets/pellets.csv"
    trained = hil.train(table, target="family", group="group", out="m")
    assert {each.sample for each in trained.suspects[:2]} == {"S0035HDPE", "S0084HDPE"}


def test_the_corn_model_moves_to_another_instrument(measured):
    assert transferred_rmsep(measured, Path(), ["mp5"], [slice(None, None, 6)])["mp5"][1] <= 0.19
