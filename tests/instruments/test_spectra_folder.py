import os
from itertools import count

import numpy as np
import pytest
from pytest import approx

import hil
from instruments.errors import InstrumentError
from instruments.files.watched_folder import WatchedFolder
from instruments.spectra_folder.driver import FolderSpectrometer, Software
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Surroundings
from tests.instruments import sample_files as files
from tests.support import in_plant, make_rig


def save(folder, number, text):
    (path := folder / f"scan{number}.txt").write_text(text)
    os.utime(path, (number, number))


class Program:
    """The instrument's own software and the person at it. The script's files appear one a second."""

    def __init__(self, folder, first, *script):
        self.folder, self.script, self.time_s, self.asked, self.saved = folder, list(script), 0.0, [], count(1)
        save(folder, 0, first)

    def now_s(self):
        return self.time_s

    def sleep(self, duration_s):
        if int(self.time_s + duration_s) > int(self.time_s) and self.script:
            save(self.folder, next(self.saved), self.script.pop(0))
        self.time_s += duration_s

    def ask(self, request):
        self.asked.append(request.text)

    def driver(self, **changed):
        folder = WatchedFolder(self.folder, "nir", self, 0.05, 0.2, 10, lambda name: True)
        return FolderSpectrometer(folder, self, Software(0.02, 65535, True, False, 1)._replace(**changed))


def level(counts, **options):
    return files.ocean_view(values=[counts] * 30, **options)


def test_a_file_that_may_have_begun_before_the_start_is_passed_over(tmp_path):
    driver = (program := Program(tmp_path, level(1), level(2), level(3.4), level(4))).driver()
    driver.start(0.02, 100)
    reading = driver.read()
    assert (reading.counts.tolist(), reading.integration_s, reading.averages) == ([3] * 30, 0.02, 10)
    assert program.asked == []
    driver.start(0.02, 1)
    with pytest.raises(InstrumentError, match="no export appeared within 10 s"):
        driver.read()


def test_another_exposure_is_asked_for_and_checked(tmp_path):
    driver = (program := Program(tmp_path, *[level(1)] * 3, *[level(2, time_s=1)] * 2)).driver()
    driver.start(1, 1)
    with pytest.raises(InstrumentError, match="exposed for 20 ms, not 1000 ms"):
        driver.read()
    driver.start(1, 1)
    assert driver.read().integration_s == 1
    assert program.asked == ["In the software of nir, set the integration time to 1000 ms."] * 2


REFUSED = {
    "already corrected, to absorbance": files.nirscan(),
    "already corrected, to a reference": level(1).replace("Scans", "Reference Spectrum Present: Yes\nScans"),
    "not a wavelength": level(1, mode="Raman Shifts"),
    "axis differs": files.ocean_view(files.AXIS[1:], files.VALUES[1:]),
    "it is from other": level(1, serial="other"),
    "reaches 70000 counts": level(70_000),
    "cut short": level(1)[:-40],
    "holds 2 spectra": files.rows(files.AXIS, files.VALUES, files.VALUES),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_cannot_give_a_right_result_is_refused(tmp_path, message):
    driver = Program(tmp_path, level(1), REFUSED[message]).driver(saved_by_hand=True)
    driver.start(0.02, 1)
    with pytest.raises(InstrumentError, match=f"nir.*scan1.txt.*{message}"):
        driver.read()


def test_a_file_that_does_not_say_what_it_holds_needs_the_users_word(tmp_path):
    with pytest.raises(InstrumentError, match="raw_counts: true"):
        Program(tmp_path, level(1)).driver(raw_counts=False).identify()


def test_the_station_gets_the_same_reflectance_through_files_as_directly(tmp_path):
    def scan(through_files):
        plant, rig = make_rig()
        nir, settings = rig.spectrometers["nir"], GranulateSettings(vis_range_nm=None)
        info, exposure = nir.identify(), {"integration_s": 0.02}

        class Person:
            def ask(self, request):
                exposure.update(request.details)

        def software():
            """Its reflectance is against a stale reference, and must be ignored."""
            for number in count():
                time_s = exposure["integration_s"]
                reading = yield nir.expose(time_s, round(2 / time_s))
                save(tmp_path, number, files.avantes(info.wavelength_nm, reading.counts, [5] * 9999, time_s))

        def work():
            plant.sleep(3)
            rig.frame.load_sample("PE-white", 0)
            folder = WatchedFolder(tmp_path, "nir", plant, 0.05, 0.2, 10, lambda name: True)
            driver = FolderSpectrometer(folder, Person(), Software(0.02, info.full_scale_counts, False, False, 1))
            roles = {"nir": driver if through_files else nir, "lamp": rig.lamp, "stage": rig.stage}
            scanner = Scanner(Surroundings(roles, plant, Person(), lambda *said: None, lambda *done: None), settings)
            scans = [scanner.scan() for _ in range(6)]
            assert not any(each.fault for each in scans)
            return np.mean([each.spectrum.reflectance[0] for each in scans], axis=0)

        if through_files:
            plant.env.process(software())
        return in_plant(plant, work)

    assert scan(True) == approx(scan(False), rel=0.05, abs=0.01)


def test_a_bench_file_names_the_driver(tmp_path):
    (tmp_path / "saved").mkdir()
    (bench := tmp_path / "bench.yaml").write_text(
        "station: granulate\nroles:\n  vis: absent\n  lamp: manual\n  stage: manual\n  nir: {driver: spectra-folder, "
        "address: saved, integration_s: 0.1, full_scale_counts: 65535, quiet_s: 0.05, pattern: '*.TXT'}\n"
    )
    assert "save one spectrum" in str(hil.doctor(bench))
    save(tmp_path / "saved", 1, files.avantes())
    (tmp_path / "saved" / "notes.doc").write_text("newer, and no spectrum")
    assert "12U1, 30 pixels from 900 to 1204 nm" in str(hil.doctor(bench))
