import csv
import io
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from pytest import approx

from instruments.errors import InputError
from instruments.files.spectra import read_spectra
from instruments.files.text import read_text
from tests.instruments import sample_files as files
from tests.instruments.sample_files import AXIS, SAMPLE, VALUES, rows

DOUBLED = [2 * value for value in VALUES]


@pytest.fixture
def read(tmp_path):
    """Under a name that tells nothing of the format."""

    def read(content, name="a.dat", **options):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_spectra(path, **options)

    return read


def test_the_vendors_files_match_their_manifest(measured):
    folder = measured / "vendor-files"
    manifest = list(csv.DictReader((folder / "manifest.csv").read_text().splitlines()))
    assert len(manifest) == 17
    for row in manifest:
        spectra, ends = read_spectra(folder / row["file"]), [float(row["x_first"]), float(row["x_last"])]
        first = spectra.values[0][:: 1 if ends[0] < ends[1] else -1]
        assert spectra.values.shape == (int(row["spectra"]), int(row["points"])), row["file"]
        assert spectra.axis[[0, -1]] == approx(sorted(ends), abs=1e-3), row["file"]
        assert first[len(first) // 2] == approx(float(row["y_mid"]), rel=1e-5), row["file"]


SPECTRA_SUITE = "Fichier SpectraSuite\n+++\nNombre de pixels du spectre traité: 30\n>>>>>Début<<<<<\n"
JAZ = "Jaz Data File\n>>>>>Begin Processed Spectral Data<<<<<\nW\tD\tR\tS\tP\n"
AVASOFT_7 = "12U1-\nData measured with spectrometer name: 12U1\0\0\nWave   ;Dark ;Ref ;Sample ;Absorbance\n"


@pytest.mark.parametrize(
    ("content", "unit", "quantity"),
    [
        (rows(AXIS, VALUES), "", ""),
        (rows(AXIS[::-1], VALUES[::-1], separator="   "), "", ""),
        (rows(AXIS, VALUES, separator=" ", mark=","), "", ""),
        (rows(AXIS, VALUES, separator=", ").replace("\n", "\r"), "", ""),
        ("Pellet 7\n\nWellenlänge [nm];%R\n" + rows(AXIS, VALUES, separator=";", mark=","), "nm", "reflectance"),
        (
            "Wavelength (µm)\tlog(1/R)\n" + "".join(f"{x / 1000}\t{y}\n" for x, y in zip(AXIS, VALUES, strict=True)),
            "nm",
            "absorbance",
        ),
        ("Raman shift (cm⁻¹),Counts\n" + rows(AXIS, VALUES, separator=",") + "\nSaved by X\n", "1/cm", "raman"),
        ("wavenumber\tintensity\n" + rows(AXIS, VALUES), "1/cm", ""),
        ("Wavelength\tTransmittance\nnm\t%\n" + rows(AXIS, VALUES), "nm", "transmittance"),
        ("Counts\tPixel\tnm\tNote\n" + rows(VALUES, range(30), AXIS).replace("\n", "\tgood\n"), "nm", "counts"),
        ("File\tx.sp\nXUNITS\tNANOMETERS\nYUNITS\tABSORBANCE\nXYDATA\n" + rows(AXIS, VALUES), "nm", "absorbance"),
        (files.ocean_view(), "nm", ""),
        (files.ocean_view(mode="Raman Shifts").encode("utf-16"), "1/cm", "raman"),
        ((SPECTRA_SUITE + rows(AXIS, VALUES, mark=",") + ">>>>>Fin<<<<<").encode("latin-1"), "", ""),
        (JAZ + rows(AXIS, SAMPLE, SAMPLE, SAMPLE, VALUES), "nm", ""),
        (files.avantes(), "nm", "reflectance"),
        (files.avantes(name="Scope Corrected for Dark", unit="counts"), "nm", "counts"),
        (
            AVASOFT_7 + "[nm];[counts];[counts];[counts];[A.U.]\n" + rows(AXIS, *[SAMPLE] * 3, VALUES, separator=";"),
            "nm",
            "absorbance",
        ),
        (files.wasatch("Absorbance"), "nm", "absorbance"),
        (files.wasatch("Reflectance/Transmission"), "nm", ""),
        (files.nirscan() + "***End of Scan Data***\n", "nm", "absorbance"),
        (files.nirscan().replace(",", ";").replace(".", ","), "nm", "absorbance"),
        (
            files.workbook(
                notes=[["Measured on Monday"]],
                data=[[], [None, "nm", "%T"], *([None, *each] for each in zip(AXIS, VALUES, strict=True))],
            ),
            "nm",
            "transmittance",
        ),
    ],
    ids=range(23),
)
def test_one_spectrum(read, content, unit, quantity):
    spectra = read(content)
    assert (spectra.ids, spectra.unit, spectra.quantity) == (["a.dat"], unit, quantity)
    assert (spectra.axis.tolist(), spectra.values.tolist()) == (AXIS, [VALUES])


def across(*table, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in table)


WIDE = [["id", *AXIS], ["a", *VALUES], ["b", *DOUBLED]]


@pytest.mark.parametrize(
    ("content", "unit"),
    [
        (across(*WIDE), ""),
        (across(*WIDE, separator=" "), ""),
        (across(*WIDE, separator="   "), ""),
        (across(["", *AXIS], *WIDE[1:]), ""),
        (across(["Wavelength (nm)", *AXIS], *WIDE[1:]), "nm"),
        (across(["id", *(f"{point / 1000} µm" for point in AXIS)], *WIDE[1:]), "nm"),
        (across(["id", *(f"{point} cm-1" for point in AXIS)], *WIDE[1:]), "1/cm"),
        (across(['"id"', *(f'"X{point}"' for point in AXIS)], ['"a"', *VALUES], ['"b"', *DOUBLED]), ""),
        (across(["id", *(f'"{point:,}"' for point in AXIS)], *WIDE[1:], ["Total", *SAMPLE]), ""),
        (across(*(row[1:] + row[:1] for row in WIDE)), ""),
        (across(*zip(*WIDE, strict=True), separator=";"), ""),
        ("nm\ta\tb\n" + rows(AXIS, VALUES, DOUBLED), "nm"),
        ("nm\ta\tnm\tb\n" + rows(AXIS, VALUES, AXIS, DOUBLED), "nm"),
        (files.workbook(data=[["Pellets"], [], *WIDE]), ""),
        (files.workbook(one=WIDE[:2], two=WIDE[::2]), ""),
    ],
    ids=range(15),
)
def test_several_spectra(read, content, unit):
    spectra = read(content)
    assert (spectra.ids, spectra.unit) == (["a", "b"], unit)
    assert (spectra.axis.tolist(), spectra.values.tolist()) == (AXIS, [VALUES, DOUBLED])


@pytest.mark.parametrize(
    "content",
    [
        across(AXIS, VALUES, DOUBLED, VALUES),
        rows(AXIS, VALUES, DOUBLED, VALUES),
        "Filename-->,x,y,z\nInt.time[ms]-->,5,5,5\nNrOfAverages-->,2,2,2\nWavelength [nm],,,\n"
        + rows(AXIS, VALUES, DOUBLED, VALUES, separator=","),
    ],
    ids=["bare rows", "bare columns", "Avantes"],
)
def test_several_spectra_with_no_ids(read, content):
    spectra = read(content)
    assert (spectra.axis.tolist(), spectra.values.tolist()) == (AXIS, [VALUES, DOUBLED, VALUES])
    assert spectra.ids == ["a.dat#1", "a.dat#2", "a.dat#3"]


def test_a_time_series_of_oceanview_goes_by_its_times(read):
    table = across(["", "", *AXIS], ["10:00:01", 17, *VALUES], ["10:00:02", 18, *DOUBLED], separator="\t")
    spectra = read(files.ocean_view([], []) + table)
    assert (spectra.ids, spectra.unit, spectra.values.tolist()) == (["10:00:01", "10:00:02"], "nm", [VALUES, DOUBLED])


def test_the_rows_of_enlighten_get_their_axis_from_its_calibration(read):
    spectra = read(files.wasatch_rows())
    assert (spectra.quantity, spectra.values.tolist()) == ("raman", [[5, 6, 7, 8, 9], [9, 8, 7, 6, 5]])
    assert spectra.axis[[0, -1]] == approx([833.333, 3333.333], abs=1e-3)
    with pytest.raises(InputError, match="dat:6: the row is cut short"):
        read(files.wasatch_rows()[:-5])


@pytest.mark.parametrize(("line", "encoding"), [("光谱仪: 积分时间\n", "gbk"), ("Время интегрирования: 5\n", "cp1251")])
def test_a_header_in_another_script_does_not_stop_the_numbers(read, line, encoding):
    assert read((line * 12 + files.ocean_view()).encode(encoding)).values.tolist() == [VALUES]


def test_a_table_on_its_side_keeps_its_labels_even_if_they_look_like_an_axis(read):
    spectra = read("id\tw\tx\ty\tz\nGroup\t1\t2\t3\t4\n" + rows(AXIS, VALUES, DOUBLED, VALUES, VALUES))
    assert spectra.labels == {"id": list("wxyz"), "group": list("1234")}
    assert read("nm\t1\t2\t3\t4\n" + rows(AXIS, *[VALUES] * 4)).ids == list("1234")
    assert read(across(["id", *AXIS], *([number, *VALUES] for number in (7, 8, 9)))).values.shape == (3, 30)


def test_what_the_exports_tell_of_the_measurement(read):
    raman = read(files.wasatch())
    assert (raman.unit, raman.quantity, raman.axis[0]) == ("1/cm", "raman", approx(1627.742))
    for spectra, expected in ((raman, ("WP-1", 0.2, None)), (read(files.avantes()), ("12U1", 0.1, 4))):
        said = spectra.acquisition
        assert (said.serial_number, said.integration_s, said.averages) == expected
        assert said.counts == approx(SAMPLE)


@pytest.mark.parametrize(
    "data",
    [
        "1 10 20 20 20 -10\n6 -5 0 5 10 130",
        "1+10+20+20+20-10\n6-5+0+5+1E+01+130",
        "1A0B0B0B0a0\n6e@EA0A30",
        "1A0B0Ua0\n6e@EA0A30",
        "1A0J0%Tl0\n5a0NVJ20\n10A30",
        "1A0J0%Tl0N\n6eNUJ20\n11@",
    ],
    ids=["plain", "packed", "squeezed", "repeats", "differences", "closing zero"],
)
def test_jcamp_in_each_form(read, data):
    spectra = read(files.jcamp(data))
    assert spectra.axis.tolist() == list(range(1, 11))
    assert spectra.values.tolist() == [[5, 10, 10, 10, -5, -2.5, 0, 2.5, 5, 65]]
    assert (spectra.unit, spectra.quantity) == ("1/cm", "absorbance")


def test_jcamp_pairs_blocks_and_units(read):
    block = files.jcamp("1.1,2; 1.2,?\n1.3, 6", 3, "MICROMETERS", form="XYPOINTS= (XY..XY)")
    spectra = read(f"##TITLE= all\n##DATA TYPE= LINK\n{block}{block}##END=")
    assert (spectra.ids, spectra.axis.tolist()) == (["a.dat#1", "a.dat#2"], [1100, 1200, 1300])
    np.testing.assert_array_equal(spectra.values, [[1, np.nan, 3]] * 2)
    assert read(files.jcamp("1A0s", 9, kind="RAMAN SPECTRUM")).quantity == "raman"


def test_the_blocks_of_spectrasuite_are_counts_whatever_they_claim(measured):
    spectra = read_spectra(measured / "vendor-files" / "ocean_spectrasuite.jdx")
    assert (spectra.quantity, spectra.labels["block"]) == ("counts", ["sample", "dark", "reference"])


OLD_SPC = struct.pack("<BBhfffBB", 0, 0x4D, 16, 4, 900, 930, 3, 129).ljust(256, b"\0")


@pytest.mark.parametrize(
    "content",
    [
        files.spc([(0, [1, -2, 3.5, 4])]),
        files.spc([(0, [1, -2, 3.5, 4])], order=">"),
        files.spc([(0, [2, -4, 7, 8])], exponent=31, kind="i4"),
        files.spc([(0, [2, -4, 7, 8])], exponent=15, kind="i2", flags=1),
        files.spc([(30, [4, -8, 14, 16]), (31, [2, -4, 7, 8])], exponent=0, kind="i4", flags=4),
        files.spc([(0, [4, 3.5, -2, 1])], flags=128, x_type=2, axis=np.float32([0.93, 0.92, 0.91, 0.9]).tobytes()),
        OLD_SPC + struct.pack("<" + "hH" * 4, 1, 0, -2, 0, 3, 2**15, 4, 0),
    ],
    ids=["floats", "big-endian", "32 bits", "16 bits", "several", "stored axis", "old"],
)
def test_spc_in_each_form(read, content):
    spectra = read(content)
    assert (spectra.axis.tolist(), spectra.unit, spectra.quantity) == ([900, 910, 920, 930], "nm", "reflectance")
    assert spectra.values.tolist() == [[1, -2, 3.5, 4]] * len(spectra.ids)


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"xl/workbook.xml": "", **members}.items():
            archive.writestr(name, content)
    return data.getvalue()


def without_last_lines(text):
    return "".join(text.splitlines(keepends=True)[:-5])


BAD = {
    "a.dat:1: the file is empty": "",
    "a.dat:2: the file is cut short in its last number": across(WIDE[0], ["a", *["0.125"] * 30])[:-2],
    "a.dat:33: the file is cut short: its header announces 30 points, and 25 follow": without_last_lines(
        files.ocean_view()
    ),
    "announces 30 points, and 25": without_last_lines(files.nirscan()),
    "announces 40 points, and 30": files.wasatch(pixels=40),
    "a.dat:37: the file is cut short in its last number": files.avantes()[:-3],
    "a.dat:37: this row has 3 cells, but the others have 5; the file is cut short": files.avantes()[:-18] + "\n",
    "a.dat:11: the file is cut short: the block from line 1 has no ##END": files.jcamp("1A0s")[:-7],
    "##NPOINTS announces 10 points, but the data hold 9": files.jcamp("1A0s"),
    "a.dat:12: the data are damaged": files.jcamp("1A0J0%Tl0\n5a1NVJ20"),
    "a.dat:11: the data hold more points": files.jcamp("1A0s99999999999"),
    "more points than the limit": files.jcamp("1A0s99999999999", 10**12),
    "byte 556: the file is cut short in spectrum 1": files.spc([(0, [1, 2, 3, 4])])[:-4],
    "the workbook is damaged or cut short": files.workbook(data=WIDE)[:-100],
    r"a.dat:3: column 900: 'x' is not a number \(sheet 'two'\)": files.workbook(
        one=WIDE, two=[*WIDE[:2], ["b", "x", *VALUES[1:]]]
    ),
    "more than the limit of 10,000,000 cells": zipped(sheet='<sheetData><c r="A1"/><c r="XFD1048576"/></sheetData>'),
    "##XUNITS: the axis has the unknown unit 'HZ'": files.jcamp("1A0s", 9, "HZ"),
    "unknown unit 'eV'": "Energy (eV)\ty\n" + rows(AXIS, VALUES),
    "unknown unit 'THz'": "id,1 THz,2 THz,3 THz\na,1,2,3\n",
    "unknown unit 'Pixels'": files.ocean_view(mode="Pixels"),
    "unknown unit 'minutes'": files.spc([(0, [1, 2, 3, 4])], x_type=5),
    "more than one unit": "id,1 nm,2 nm,3 µm\na,1,2,3\n",
    "the quantity is ambiguous, since it holds absorbance and reflectance": "nm\tAbs\t%R\n"
    + rows(AXIS, VALUES, DOUBLED),
    "column quantity: the quantity is ambiguous": "id,quantity,1,2,3\na,raman,1,2,3\nb,counts,1,2,3\n",
    "a.dat:2: column 900: '1,200' may have a decimal mark": 'id,900,910,920\na,"1,200",987,"1,300"\n',
    "the rows have 4 cells, but the header has 2": "nm,Abs\n" + rows(AXIS, VALUES, separator=",", mark=","),
    "a.dat:2: column 2: 'x' is not a number": rows(AXIS, VALUES).replace(f"{VALUES[1]:.3f}", "x"),
    "a.dat:1: column 1: '9O0.000' is not a number": rows(AXIS, VALUES).replace("900.", "9O0."),
    "the axis turns back": rows(AXIS * 2, VALUES * 2),
    "turns back from 420 to 400": "material,source,nm,n,k\n"
    + across(*[["PE", "x", 400 + 10 * (i % 3), 1.5, 0.1] for i in range(6)]),
    "this is a picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_named_with_its_cause(read, message):
    with pytest.raises(InputError, match=message) as raised:
        read(BAD[message])
    assert "a.dat" in str(raised.value)


def test_a_zip_bomb_is_not_unpacked(read, monkeypatch):
    monkeypatch.setattr("instruments.files.workbook.MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(InputError, match="unpacked, it is larger than the limit of 1 MB"):
        read(zipped(sheet="0" * 2 * 10**6))


def test_a_quantity_can_be_chosen(read):
    spectra = read("nm\tAbs\t%R\n" + rows(AXIS, VALUES, DOUBLED), quantity="reflectance")
    assert (spectra.values.tolist(), spectra.quantity, spectra.is_percent) == ([DOUBLED], "reflectance", True)


def test_a_table_lists_files(read, tmp_path):
    read(files.avantes(), "one.txt")
    read("nm\t%R\t%R\n" + rows([905, 1000, 1300], [0, 95, 395], [7, 7, 7]), "two.txt")
    spectra = read("File;Label;x;y;z;w;v\none.txt;PE;1;2;3;4;5\n.\\two.txt;PP;1;2;3;4;5\n")
    assert (spectra.ids, spectra.lines) == (["one.txt", ".\\two.txt#1", ".\\two.txt#2"], [2, 3, 3])
    assert (spectra.labels["label"], spectra.unit, spectra.quantity) == (["PE", "PP", "PP"], "nm", "reflectance")
    assert spectra.axis.tolist() == AXIS[1:]
    assert spectra.values == approx(np.array([VALUES[1:], np.array(AXIS[1:]) - 905, [7] * 29]))

    read(files.nirscan(), "absorbance.txt")
    read(rows([1, 2, 3], VALUES), "far.txt")
    read(rows(AXIS, np.array(VALUES) / 100), "fractions.txt")
    for name, message in {
        "on.txt": "a.dat:3: no such file .*'one.txt'",
        "a.dat": "this is a list of files",
        "absorbance.txt": "the quantity is ambiguous",
        "far.txt": "too little in common",
        "fractions.txt": "look like fractions",
    }.items():
        with pytest.raises(InputError, match=message):
            read(f"file\none.txt\n{name}\n")


@pytest.mark.parametrize("word", ["grün", "25 °C", "µm", "Café", "Größe"])
@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
def test_one_accent_among_numbers_is_kept(read, tmp_path, word, encoding):
    text = across(*WIDE, [word, *VALUES])
    assert read(text.encode(encoding)).ids[-1] == word
    assert read_text(tmp_path / "a.dat", 1) == text


def test_utf_8_is_believed_where_windows_would_read_it_too(tmp_path):
    text = "name: noise\nquestion: Do more pellets make up for a noisier tester?\n" * 4 + f"label: {'跌酵互给' * 7}\n"
    (tmp_path / "a.yaml").write_text(text, "utf-8")
    assert read_text(tmp_path / "a.yaml", 1) == text


def test_a_large_table_is_streamed_and_its_late_rows_are_placed(read, tmp_path):
    text = across(WIDE[0], *[WIDE[1]] * 30_000, ["grün", "", *VALUES[1:]])
    (tmp_path / "large.csv").write_text(text, "cp1252")
    tracemalloc.start()
    spectra = read_spectra(tmp_path / "large.csv")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 4 * spectra.values.nbytes
    assert (spectra.ids[-1], spectra.lines[-1], np.isnan(spectra.values).sum()) == ("grün", 30_002, 1)
    with pytest.raises(InputError, match="dat:30002: column 900: 'x'"):
        read(text.replace("grün,", "grün,x"))
