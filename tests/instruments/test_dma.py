"""DMA exports as instruments and people save them, and the folder that they appear in."""

import numpy as np
import pytest

from instruments.dma.driver import WatchedFolderTester
from instruments.dma.ramp import Ramp
from instruments.errors import InputError, InstrumentError, SampleError
from instruments.files.dma_export import read_sweep

AT_C, STORAGE_MPA, TAN_DELTA = np.array([45, 45.25, 45.5]), np.array([2000.5, 1500, 12.25]), np.array([0.02, 0.5, 1.25])


def rows(*columns, separator=",", end="\n"):
    return "".join(separator.join(f"{value:.7g}" for value in row) + end for row in np.transpose(columns))


PLAIN = "T,E_stor,E_loss\nC, MPa, MPa\n" + rows(AT_C, STORAGE_MPA, STORAGE_MPA * TAN_DELTA)
LAYOUTS = {
    "plain": PLAIN.encode(),
    "utf-16 with a title": ("Lot 7, first pellet\r\n\r\n" + PLAIN.replace("\n", "\r\n\r\n")).encode("utf-16"),
    "cut last line": (PLAIN + "45.75,11.5,1").encode(),
    "aligned": (
        "   t   Ts   F   f   G'   G\"   tan_delta\n   [s]   [°C]   [N]   [Hz]   [MPa]   [MPa]   []\n"
        + rows([0, 1, 2], AT_C, [1, 5, 9], [55] * 3, STORAGE_MPA, STORAGE_MPA * TAN_DELTA, TAN_DELTA, separator="   ")
        + "]1[lot 7 0.1-100"
    ).encode("latin-1"),
    "decimal commas": (
        "TEMPERATURE (°C);Storage Modulus (GPa);Tan(delta)\n"
        + rows(AT_C, STORAGE_MPA / 1000, TAN_DELTA, separator=";").replace(".", ",")
    ).encode("cp1252"),
    "stiffness and phase": (
        "Temp./K\tStiffness [N/m]\tPhase [°]\n".replace("Stiffness", "Storage stiffness")
        + rows(AT_C + 273.15, STORAGE_MPA * 1e4, np.degrees(np.arctan(TAN_DELTA)), separator="\t")
    ).encode(),
    "quoted": ('"Temp (°F)","E\' (Pa)","tan δ"\n' + rows(AT_C * 1.8 + 32, STORAGE_MPA * 1e6, TAN_DELTA)).encode(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_sweep(tmp_path, layout):
    (path := tmp_path / "sweep.txt").write_bytes(LAYOUTS[layout])
    sweep = read_sweep(path, 10)
    read = np.array([sweep.temperature_c, sweep.storage_n_mm, np.tan(sweep.phase_rad)])
    assert read == pytest.approx(np.array([AT_C, 10 * STORAGE_MPA, TAN_DELTA]), rel=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("C, MPa, MPa\n", "", r"sweep.csv:1: column E_stor has no unit"),
        ("C, MPa", "C, psi", r"column E_stor has the unit 'psi'"),
        ("1500", "15O0", r"sweep.csv:4: column E_stor: '15O0' is not a number"),
        ("E_loss", "force", r"no column of loss modulus, tan delta or phase"),
        ("T,", "t,", r"no column of temperature"),
        ("E_stor", "x", r"found no header with a storage modulus"),
        (PLAIN[28:], "", r"no rows below the header"),
    ],
)
def test_a_bad_export_is_named_with_its_cause(tmp_path, old, new, complaint):
    (path := tmp_path / "sweep.csv").write_text(PLAIN.replace(old, new))
    with pytest.raises(InputError, match=complaint):
        read_sweep(path, 10)


def test_a_thousands_separator_is_not_taken_for_a_decimal_comma(tmp_path):
    (path := tmp_path / "sweep.txt").write_text("T (C)\tE' (MPa)\ttan delta\n45\t2,000\t0.1\n46\t950.5\t0.2\n")
    assert read_sweep(path, 1).storage_n_mm.tolist() == [2000, 950.5]


def test_every_real_frequency_sweep_is_refused_by_name(measured):
    patterns = "mettler_isotherms/*/*.txt", "ps_melt_pyrheo/*.csv", "pyvisco/freq_user_raw.csv", "pyvisco/*master.csv"
    paths = [path for pattern in patterns for path in (measured / "dma").glob(pattern)]
    assert len(paths) == 43
    for path in paths:
        with pytest.raises(InputError, match=f"{path.name}:1: this is a frequency sweep"):
            read_sweep(path, 10)


def test_one_frequency_of_each_real_isotherm_reads_as_a_temperature_sweep(measured, tmp_path):
    exports = [
        (measured / f"dma/mettler_isotherms/a/T{at}.txt").read_bytes().splitlines(True) for at in range(0, 110, 5)
    ]
    picked = [line for lines in exports for line in lines if b" 5.623" in line[42:57] and b"e+01" in line[42:57]]
    (path := tmp_path / "joined.txt").write_bytes(b"".join([*exports[0][:2], *picked, exports[0][-1]]))
    sweep = read_sweep(path, 1)
    assert (len(sweep), sweep.frequency_hz) == (22, pytest.approx(56.2, abs=0.1))
    assert sweep.temperature_c[sweep.phase_rad.argmax()] == pytest.approx(98, abs=1)
    assert np.tan(sweep.phase_rad.max()) == pytest.approx(1.01, abs=0.01)


class Instrument:
    """A clock, an operator, and a DMA that appends pieces to files at given times."""

    def __init__(self, folder, *writes):
        self.folder, self.writes, self.time_s, self.asked = folder, list(writes), 0.0, []

    def now_s(self):
        return self.time_s

    def sleep(self, duration_s):
        self.time_s += duration_s
        while self.writes and self.writes[0][0] <= self.time_s:
            _, name, data = self.writes.pop(0)
            with (self.folder / name).open("ab") as file:
                file.write(data)

    def ask(self, request):
        self.asked.append(request)

    def started(self):
        tester = WatchedFolderTester(self.folder, self, self, shape_mm=10, quiet_s=90, wait_s=3600)
        tester.start(Ramp())
        return tester


@pytest.mark.parametrize(("layout", "wait_s"), [("aligned", 5), ("plain", 90)])
def test_a_file_that_comes_a_few_bytes_at_a_time_is_read_only_once_it_is_complete(tmp_path, layout, wait_s):
    data = LAYOUTS[layout].removesuffix(b"1[lot 7 0.1-100")
    (tmp_path / "old.txt").write_text("from yesterday")
    writes = [(600 + 10 * at, "new.TXT", data[at : at + 3]) for at in range(0, len(data), 3)]
    instrument = Instrument(tmp_path, (100, "~lock.txt", b"x"), (200, "new.bin", b"x"), *writes)
    tester = instrument.started()
    assert str(tmp_path) in instrument.asked[0].text
    assert (len(tester.read()), tester.read()) == (3, None)
    assert instrument.time_s == writes[-1][0] + wait_s
    tester.stop()
    assert len(instrument.asked) == 1


def test_a_frequency_sweep_costs_only_its_pellet_and_one_name_may_be_written_again(tmp_path):
    instrument = Instrument(tmp_path, (60, "out.csv", b"f,E_stor,E_loss\nHz,MPa,MPa\n1,5,1\n10,6,1\n"))
    tester = instrument.started()
    with pytest.raises(SampleError, match="frequency sweep"):
        tester.read()
    tester.start(Ramp())
    (tmp_path / "out.csv").write_text(PLAIN)
    assert len(tester.read()) == 3
    tester.start(Ramp())
    instrument.writes = [
        (instrument.time_s + 20, "out.csv", b"\n"),
        (instrument.time_s + 900, "next.csv", PLAIN.encode()),
    ]
    assert len(tester.read()) == 3
    assert not instrument.writes


@pytest.mark.parametrize(
    ("writes", "complaint"),
    [
        ([], "no export appeared within 3600 s"),
        ([(60, "a.csv", b""), (60, "b.csv", b"")], "a.csv and b.csv both appeared"),
        ([(60 * minute, "a.csv", b"1,2,3\n") for minute in range(1, 99)], "still growing"),
    ],
)
def test_a_folder_that_misbehaves_is_an_error_and_the_operator_is_told_to_stop(tmp_path, writes, complaint):
    tester = (instrument := Instrument(tmp_path, *writes)).started()
    with pytest.raises(InstrumentError, match=complaint):
        tester.read()
    tester.stop()
    assert instrument.asked[-1].kind == "stop"
