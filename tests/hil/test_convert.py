import numpy as np
import pytest

import hil
from instruments.files.spectra import read_spectra
from tests.instruments import sample_files as files


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same(one, other):
    for key in ("ids", "labels", "unit", "quantity", "is_percent"):
        assert getattr(one, key) == getattr(other, key), (one.path, key)
    np.testing.assert_array_equal(one.axis, other.axis)
    np.testing.assert_array_equal(one.values, other.values)


def test_each_vendors_file_reads_back_the_same(measured):
    paths = [each for each in (measured / "vendor-files").iterdir() if each.name not in ("SOURCE.md", "manifest.csv")]
    assert len(paths) == 17
    for path in paths:
        assert_same(read_spectra(path), read_spectra(hil.convert(path, out=f"{path.name}.csv")))


def test_labels_stay_text_and_read_back_the_same(tmp_path):
    (table := tmp_path / "in.txt").write_text(
        'id;=note;quantity;-1,5 cm-1;2 cm-1;3 cm-1\n=1+1;"a;""b""\nc";raman;1e-7;;0,1234567890123\n'
        "@grün;-5;raman;1;2;3\n"
    )
    assert_same(read_spectra(table), read_spectra(out := hil.convert(table, out="out.csv")))
    text = out.read_text("utf-8-sig")
    assert text.startswith("id,'=note,axis_unit,quantity,-1.5,2,3\n'=1+1,")
    assert text.endswith("\n'@grün,-5,1/cm,raman,1.0,2.0,3.0\n")


def test_files_are_joined_and_told_apart(command, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "scan.txt").write_text(files.avantes())
    assert command("convert", "a/scan.txt", "b/scan.txt", "--out", "new/out.csv") == (0, "new/out.csv\n", "")
    spectra = read_spectra(tmp_path / "new/out.csv")
    assert (spectra.ids, spectra.quantity, spectra.is_percent) == (["a/scan.txt", "b/scan.txt"], "reflectance", True)
    assert spectra.values.tolist() == [files.VALUES] * 2


def test_the_user_says_what_the_file_does_not(tmp_path):
    (tmp_path / "in.txt").write_text("1.1 5\n1.2 6\n1.3 7\n")
    spectra = read_spectra(hil.convert("in.txt", out="out.csv", unit="um", quantity="Absorbance"))
    assert (spectra.axis.tolist(), spectra.unit, spectra.quantity) == ([1100, 1200, 1300], "nm", "absorbance")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.csv --out in.csv", "never overwritten"),
        ("in.csv --out out.xlsx", "must end in .csv"),
        ("in.csv --out in.csv/out.csv", "--out in.csv/out.csv: "),
        ("in.csv absent.txt --out out.csv", "no such file 'absent.txt'"),
        ("in.csv --out out.csv --unit eV", "--unit: the axis has the unknown unit 'eV'"),
        ("in.csv --out out.csv --quantity ramen", "the nearest valid name is 'raman'"),
        ("in.csv --out out.csv --quantity counts", "the file says that its quantity is absorbance"),
    ],
)
def test_bad_input_writes_nothing(command, tmp_path, arguments, message):
    (tmp_path / "in.csv").write_text(files.nirscan())
    status, _, errors = command("convert", *arguments.split())
    assert (status, message in errors) == (2, True), errors
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("in.csv", files.nirscan())]
