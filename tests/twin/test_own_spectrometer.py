"""The world's keys for a spectrometer of one's own, and the file that holds them."""

import numpy as np
import pytest

from instruments.errors import InputError
from instruments.files.document import Document
from instruments.streams import Streams
from twin.devices.spectrometer import Light, SpectrometerWorld, VirtualSpectrometer
from twin.granulate.detectors import NIR22
from twin.granulate.world import GranulateWorld
from twin.materials.coefficients import WAVELENGTH_NM
from twin.melt.world import MeltWorld
from twin.physics.detector import dark_current_e_s
from twin.plant import Plant

FILE = "version: 1\ncalibration_of: granulate\nworld:\n  nir: {fwhm_nm: 20, offset_counts: 900}\n  lamp:\n"


def exposed(photons_s, integration_s=0.1, **keys):
    plant, world = Plant(), SpectrometerWorld(temperature_drift_k=0, **keys)
    device = VirtualSpectrometer(
        plant, "A", NIR22, world, WAVELENGTH_NM, lambda start_s, count: Light(photons_s, np.ones(count)), Streams(0)
    )
    return device.identify(), plant.env.run(device.expose(integration_s, 1)).counts.astype(float)


def world_from(tmp_path, text, schema=GranulateWorld):
    (tmp_path / "scenario.yaml").write_text(text)
    document = Document(tmp_path / "scenario.yaml")
    return document.validate(schema, document.data)


@pytest.mark.parametrize("world", [GranulateWorld, MeltWorld])
def test_without_keys_the_spectrometers_are_the_stations_own(world):
    assert {role: world().detector(role) for role in world.DETECTORS} == world.DETECTORS


def test_a_line_falls_where_the_true_axis_puts_it_and_is_as_wide_as_asked():
    line = 2e9 * (WAVELENGTH_NM == 1300)
    keys = {"pixel_count": 601, "axis_nm": [1000, 1600], "axis_error_nm": 12, "fwhm_nm": 10, "noise_scale": 0}
    info, counts = exposed(line, **keys, stray_light=0, pixel_gain_spread=0)
    light = counts - exposed(0 * line, **keys)[1]
    assert info.wavelength_nm == pytest.approx(np.arange(1000, 1601))
    centre_nm = np.average(info.wavelength_nm, weights=light)
    assert centre_nm == pytest.approx(1288, abs=0.1)
    assert light.sum() / light.max() == pytest.approx(10 * 1.0645, rel=0.02)  # a Gaussian's area over its height


def test_more_pixels_keep_the_range():
    assert SpectrometerWorld(pixel_count=256).applied_to(NIR22).wavelength_nm[[0, -1]] == pytest.approx(
        NIR22.wavelength_nm[[0, -1]]
    )


def test_dark_current_holds_at_its_stated_temperature_and_does_not_swamp_a_small_well():
    cold = SpectrometerWorld(dark_current_e_s=500, dark_current_at_c=-5).applied_to(NIR22)
    assert dark_current_e_s(cold, -5) == pytest.approx(500)
    dark = np.zeros(len(WAVELENGTH_NM))
    assert exposed(dark, 1, full_well_e=1e6)[1].mean() == pytest.approx(exposed(dark, 1)[1].mean(), abs=5)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("axis_nm: [1700, 900]", "nir.axis_nm: the wavelength must rise"),
        ("axis_nm: [2100, 2500]", "nir.response: it misses the axis"),
        ("response: [[1500, 1], [1000, 1]]", "nir.response: the wavelengths must rise"),
        ("full_scale_counts: 4095", "nir.offset_counts: 2300 is over half of full scale"),
        ("nonlinearity: [1, 0.1]", "nir.nonlinearity: counts over linear counts"),
    ],
)
def test_keys_that_make_no_spectrometer_are_refused(tmp_path, keys, complaint):
    with pytest.raises(InputError, match=f"scenario.yaml:1: {complaint}"):
        world_from(tmp_path, f"nir: {{{keys}}}")


def test_a_world_starts_from_a_calibration_and_its_own_keys_win(tmp_path):
    (tmp_path / "mine.yaml").write_text(FILE)
    world = world_from(tmp_path, "Calibration: mine.yaml\nNIR: {FWHM_nm: 12, throughput: 2}")
    assert (world.nir.fwhm_nm, world.nir.offset_counts, world.nir.throughput) == (12, 900, 2)


@pytest.mark.parametrize(
    ("text", "schema", "complaint"),
    [
        (FILE, MeltWorld, "mine.yaml:2: calibration_of: this calibrates the granulate station"),
        (FILE.replace("20", "-1"), GranulateWorld, "mine.yaml:4: world.nir.fwhm_nm: should be greater than 0"),
        (FILE.replace("version: 1", "version: 2"), GranulateWorld, "mine.yaml:1: version"),
        (FILE + "  calibration: mine.yaml", GranulateWorld, "mine.yaml:6: .*cannot start from another"),
        (None, GranulateWorld, "scenario.yaml:1: calibration: no such file"),
    ],
)
def test_a_wrong_calibration_is_blamed_by_its_line(tmp_path, text, schema, complaint):
    if text:
        (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        world_from(tmp_path, "calibration: mine.yaml", schema)
