import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.polynomial import polyval

from twin.granulate.detectors import NIR22, VIS29
from twin.physics import rheology
from twin.physics.bands import band_sum
from twin.physics.detector import collected_e_s, dark_current_e_s, digitise, line_shape
from twin.physics.drift import Drift, Drifts
from twin.physics.layers import among_neighbours, fresnel_reflectance, kubelka_munk, over, pellet
from twin.physics.radiation import planck_photons

per_cm = st.floats(0, 2000)
thickness_cm = st.floats(0.01, 1)
indices = st.floats(1.3, 1.7)


@given(per_cm, per_cm, thickness_cm, indices)
def test_a_pellet_makes_no_light(absorption, scattering, thickness, index):
    reflectance, transmittance = pellet(absorption, scattering, thickness, index)
    assert min(reflectance, transmittance) >= 0
    assert fresnel_reflectance(index) + reflectance + transmittance <= 1 + 1e-9


@given(per_cm, thickness_cm, indices, st.floats(0, 0.9))
def test_without_absorption_no_light_is_lost(scattering, thickness, index, recaptured):
    inner, transmittance = pellet(0.0, scattering, thickness, index)
    reflectance = inner + fresnel_reflectance(index)
    assert reflectance + transmittance == pytest.approx(1)
    assert among_neighbours(over(reflectance, transmittance, 1.0), recaptured) == pytest.approx(1)


@given(st.floats(0.1, 50), st.floats(0.1, 50))
def test_a_thick_slab_obeys_the_remission_function(absorption, scattering):
    reflectance, _ = kubelka_munk(absorption, scattering, 1000.0)
    assert (1 - reflectance) ** 2 / (2 * reflectance) == pytest.approx(absorption / scattering)


@given(st.floats(0, 20), st.floats(0, 200), thickness_cm)
def test_two_slabs_are_one_of_twice_the_thickness(absorption, scattering, thickness):
    reflectance, transmittance = kubelka_munk(absorption, scattering, thickness)
    doubled, _ = kubelka_munk(absorption, scattering, 2 * thickness)
    assert over(reflectance, transmittance, reflectance) == pytest.approx(doubled)


def test_a_clear_slab_obeys_beer_and_lambert():
    assert kubelka_munk(2.0, 0.0, 0.5) == pytest.approx((0, np.exp(-1)))


@pytest.mark.parametrize("lorentz_fraction", [0, 0.15, 1])
def test_a_band_has_its_height_and_width(lorentz_fraction):
    assert band_sum(np.array([1180.0, 1200, 1220]), [(1200, 40, 2)], lorentz_fraction) == pytest.approx([1, 2, 1])


def test_the_photon_peak_obeys_wien():
    wavelength_nm = np.arange(500.0, 3000)
    assert wavelength_nm[planck_photons(wavelength_nm, 2800).argmax()] == pytest.approx(3.6697e6 / 2800, abs=1)


@pytest.mark.parametrize(("detector", "span_nm", "fwhm_below_nm"), [(VIS29, (148, 1161), 10), (NIR22, (877, 1902), 16)])
def test_the_spectrometers_have_the_papers_range_and_resolution(detector, span_nm, fwhm_below_nm):
    assert detector.wavelength_nm[[0, -1]] == pytest.approx(span_nm, abs=0.1)
    grid_nm = np.arange(300, 2000, 0.1)
    weights = line_shape(detector, grid_nm)[1][detector.pixel_count // 2]
    assert 0.8 * fwhm_below_nm < 0.1 * (weights > weights.max() / 2).sum() < fwhm_below_nm


@pytest.mark.parametrize("detector", [VIS29, NIR22])
def test_noise_is_shot_plus_read_and_averages_down(detector):
    def noise_counts(filled, exposures):
        charge_e = np.full((exposures, 20_000), filled * detector.full_well_e)
        return digitise(detector, charge_e, np.full(20_000, 1000.0), 1, np.random.default_rng(0)).std()

    shot_counts = np.sqrt(0.9 * detector.full_well_e) * 65535 / detector.full_well_e
    assert noise_counts(0, 1) == pytest.approx(detector.read_noise_counts, rel=0.03)
    assert noise_counts(0.9, 1) == pytest.approx(np.hypot(shot_counts, detector.read_noise_counts), rel=0.03)
    assert noise_counts(0.9, 4) == pytest.approx(noise_counts(0.9, 1) / 2, rel=0.03)
    assert 0.9 * 65535 / noise_counts(0.9, 1) > 5000


def test_one_clipped_exposure_lowers_the_mean():
    def mean_counts(*filled):
        return digitise(VIS29, np.array(filled)[:, None] * VIS29.full_well_e, np.zeros(1), 0, np.random.default_rng(0))

    assert mean_counts(0.1, 1.5) < 0.7 * mean_counts(0.8, 0.8)


def test_dark_current_doubles():
    assert dark_current_e_s(NIR22, 33) == pytest.approx(2 * dark_current_e_s(NIR22, 25))


def test_glass_reflects_four_per_cent():
    assert fresnel_reflectance(1.5) == pytest.approx(0.04)


def test_stray_light_spreads_a_share_of_the_mean_over_every_pixel():
    grid_nm = np.arange(800.0, 2000)
    collected = collected_e_s(NIR22, line_shape(NIR22, grid_nm), 1e6 * (abs(grid_nm - 1200) < 50))
    assert collected[[0, -1]] == pytest.approx(NIR22.stray_light / (1 + NIR22.stray_light) * collected.mean())


@pytest.mark.parametrize("detector", [VIS29, NIR22])
def test_the_devices_own_coefficients_undo_its_nonlinearity(detector):
    filled = np.linspace(0.1, 0.9, 9)
    counts = digitise(detector, filled[None] * detector.full_well_e, np.zeros(9), 0, np.random.default_rng(0))
    assert counts[-1] < 0.99 * 0.9 * 65535
    assert counts / polyval(counts, detector.nonlinearity) == pytest.approx(filled * 65535, rel=1e-4)


def test_drift_has_unit_variance_and_is_smooth():
    drift = Drift(np.random.default_rng(0), 100, 10_000)
    times_s = np.random.default_rng(1).uniform(0, 1e7, 2000)
    now, soon = (np.array([drift.at(time_s + later_s) for time_s in times_s]) for later_s in (0, 1))
    assert now.std() == pytest.approx(1, abs=0.05)
    assert np.abs(soon - now).max() < 0.05


def test_drifts_together_are_what_each_is_alone():
    drifts = [Drift(np.random.default_rng(seed), 100, 10_000) for seed in range(3)]
    assert Drifts(drifts).at(1234.5) == pytest.approx([drift.at(1234.5) for drift in drifts], abs=1e-12)


def test_a_newtonian_liquid_obeys_poiseuille_in_a_pipe_and_a_slit(monkeypatch):
    monkeypatch.setattr(rheology, "FLOW_INDEX", 1)
    assert rheology.pipe_pressure_pa(2, 3, 0.5, 7) == pytest.approx(8 * 2 * 3 * 7 / (np.pi * 0.5**4))
    assert rheology.slit_pressure_pa(2, 3, 5, 0.5, 7) == pytest.approx(12 * 2 * 3 * 7 / (5 * 0.5**3))
