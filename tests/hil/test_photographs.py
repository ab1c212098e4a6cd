"""hil train and hil predict, on a backbone with random weights."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from safetensors.numpy import save_file

import hil
from algorithms.conveyor.resnet import WIDTHS
from hil.own_data.sources import read_source
from instruments.files.pictures import read_picture
from tests.hil.test_conveyor import SCENARIO

ROWS = [(f"{colour}{n}.png", colour, f"{colour}-{n // 2}") for colour in ("red", "blue") for n in range(6)]
TABLE = "file,colour,lot\n" + "".join(",".join(row) + "\n" for row in ROWS)


def write_backbone(folder, seed=0):
    rng, weights = np.random.default_rng(seed), {}

    def add(convolution, norm, before, after, size):
        weights[f"{convolution}.weight"] = rng.normal(0, before**-0.5 / size, (after, before, size, size))
        for name, value in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            weights[f"{norm}.{name}"] = np.full(after, value)

    add("conv1", "bn1", 3, before := 8, 7)
    for stage, width in enumerate((width // 8 for width in WIDTHS), 1):
        add(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", before, width, 1)
        for block, number in np.ndindex(2, 2):
            add(f"layer{stage}.{block}.conv{number + 1}", f"layer{stage}.{block}.bn{number + 1}", before, width, 3)
            before = width
    Path(folder).mkdir()
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, f"{folder}/model.safetensors")


@pytest.fixture
def table(scenario):
    rng = np.random.default_rng(0)
    for name, colour, _ in ROWS:
        picture = rng.integers(100, size=(*rng.integers(20, 60, 2), 3), dtype=np.uint8)
        picture[..., 2 * (colour == "red")] += 150
        cv2.imwrite(name, picture)
    write_backbone("weights")
    (path := Path("photos.csv")).write_text(TABLE)
    return path


TRAIN = "train", "photos.csv", "--target", "Colour", "--backbone", "weights", "--out", "model"


def test_a_model_is_trained_applied_and_never_overwritten(table, command):
    status, output, _ = command(*TRAIN, "--group", "lot", "--json")
    assert (status, json.loads(output)["cv"]["balanced_accuracy"]) == (0, 1)
    assert json.loads(output)["cv"]["recall"]["red"]["count"] == 3
    answers = json.loads(command("predict", "model", "blue1.png", table, "--json")[1])
    assert [(each["id"], each["value"]) for each in answers] == [("blue1.png", "blue")] + [row[:2] for row in ROWS]
    assert "never overwritten" in command(*TRAIN)[2]
    write_backbone("other", seed=1)
    assert "not the weights of the backbone" in command("predict", "model", table, "--backbone", "other")[2]


def test_a_table_as_a_spreadsheet_saves_it_reads_the_same(table):
    clean = read_source(table)
    saved = "My bottles;;\r\n;;\r\n" + TABLE.replace(",", ";").replace("\n", "\r\n\r\n").replace("file", "FILE")
    table.write_text(saved.replace(";red;red-0", "; Red ;red-0").replace("blue0", ".\\blue0"), "utf-16")
    messy = read_source(table)
    assert messy.photographs == clean.photographs
    assert [name.casefold() for name in messy.column("colour", "")] == clean.column("colour", "")
    assert len(set(messy.column("colour", ""))) == 2


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("file,", "name,", "a table that lists files needs a column 'file'"),
        ("colour", "color", "unknown column 'Colour'; the nearest valid name is 'color'"),
        ("red3.png", "red33.png", "photos.csv:5: no such file 'red33.png'; the nearest valid name is 'red3.png'"),
        (",blue,blue-", ",blue,one,", "photos.csv:8: this row has 4 cells"),
        (",blue,", ",red,", "must hold 2 to 100 classes, and holds 1"),
        ("red3.png", "photos.csv", "photos.csv: not a JPEG, PNG"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_written(table, command, old, new, complaint):
    table.write_text(TABLE.replace(old, new))
    status, _, errors = command(*TRAIN)
    assert status == 2
    assert complaint in errors
    assert not Path("model").exists()


def test_a_blank_label_is_left_out_and_a_lone_one_is_named(table):
    table.write_text(TABLE.replace("red3.png,red", "red3.png,").replace("red5.png,red", "red5.png,rde"))
    trained = hil.train(table, target="colour", backbone="weights", out="model")
    assert (trained.rows, trained.left_out, list(trained.recalls)) == (11, 1, ["blue", "red"])
    assert "leaves them out: rde" in " ".join(trained.warnings)


def test_a_model_with_a_class_pet_sorts_on_the_belt(table, scenario, no_reports, caplog):
    scenario.write_text(SCENARIO)
    hil.train(table, target="colour", backbone="weights", out="colours")
    with pytest.raises(hil.InputError, match=r"sorts PET, which is not among the classes \(blue, red\)"):
        hil.run(scenario, method="colours")
    table.write_text(TABLE.replace(",red,", ",PET,"))
    hil.train(table, target="colour", backbone="weights", out="model")
    (result,) = hil.run(scenario, method="model").scenarios
    assert result.metrics["undecided"].value == 0
    assert result.models[0]["method"].endswith("model")
    assert "train it on photographs of this belt" in caplog.text


def test_a_cut_picture_and_a_huge_one_are_refused(table, monkeypatch):
    (cut := Path("cut.jpg")).write_bytes(cv2.imencode(".jpg", cv2.imread("red0.png"))[1].tobytes()[:-200])
    with pytest.raises(hil.InputError, match="damaged or cut short"):
        read_picture(cut)
    monkeypatch.setattr("instruments.files.pictures.MAX_MEGAPIXELS", 1e-4)
    with pytest.raises(hil.InputError, match="past the limit"):
        read_picture(Path("red0.png"))


def test_weights_of_another_network_are_refused(table, command):
    save_file({"conv1.weight": np.zeros(3)}, "weights/model.safetensors")
    assert "cannot be read as the weights of timm's ResNet-18" in command(*TRAIN)[2]


def test_the_backbone_sorts_on_the_belt_and_its_model_asks_for_it_again(table, scenario, no_reports):
    scenario.write_text(SCENARIO)
    (taught,) = hil.run(scenario, overrides=["settings.backbone=weights"]).scenarios
    assert taught.metrics["undecided"].value == 0
    assert "pretrained" in taught.models[0]["data"]
    (without,) = hil.run(scenario, method=taught.recording.with_name("conveyor.model")).scenarios
    assert (without.exit_status, "set settings.backbone" in without.reason) == (2, True)
