"""Viscoelasticity, the grades and the tester."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from instruments.dma.ramp import Ramp
from instruments.readings import Sweep
from instruments.streams import Streams
from scenarios.dma import table_1
from tests.support import in_plant
from twin.dma.specimen import FRAME_N_MM, Specimen
from twin.dma.stock import grades, polymers
from twin.dma.store import Store
from twin.dma.tester import VirtualTester
from twin.dma.world import DmaWorld
from twin.physics.viscoelasticity import arrhenius_log10_shift, crystallised_share, relaxation, wlf_log10_shift
from twin.plant import Plant

GRADES = grades(DmaWorld())
QUIET = DmaWorld(noise_scale=0, difficulty={"mismoulded_pct": 0})
RAMP_C = np.arange(45, 335, 0.1)


def ramped(polymer, frequency_hz=55):
    return polymer.modulus_mpa((RAMP_C - 45) * 60 / 70, RAMP_C, frequency_hz)


def peak_c(polymer, frequency_hz=55):
    return RAMP_C[np.angle(ramped(polymer, frequency_hz))[polymer.tg_c + 40 > RAMP_C].argmax()]


def test_the_groups_and_grades_are_those_of_table_1():
    counts = Counter(grade.group for grade in GRADES.values())
    assert list(counts.items()) == list(zip(table_1.SAMPLES, (5, 3, 2, 5, 7, 3, 1, 2, 1, 1, 6), strict=True))
    assert sum(sizes.sum() for group, count in counts.items() for sizes in table_1.lot_sizes(group, count)) == 1205


def test_the_narrowest_spectrum_is_a_maxwell_element():
    omega_tau = np.geomspace(0.01, 100, 9)
    assert relaxation(np.log10(omega_tau), 1) == pytest.approx((omega_tau**2 + 1j * omega_tau) / (1 + omega_tau**2))


@pytest.mark.parametrize("group", ["PS", "PP", "PA6"])
def test_the_loss_follows_from_the_storage_by_kramers_and_kronig(group):
    polymer, steps = polymers()[group], np.arange(-6000, 6000) * 0.005 + 0.0025
    at_c = np.full(len(steps), 110.0)
    storage = polymer.modulus_mpa(0 * at_c, at_c, 55 * np.exp(steps)).real
    loss = polymer.modulus_mpa(np.zeros(1), at_c[:1], 55).imag
    assert (storage / np.sinh(steps)).sum() * 0.005 / math.pi == pytest.approx(loss, rel=1e-3)


@given(st.sampled_from(list(GRADES)), st.floats(0.1, 200))
def test_every_grade_stores_and_loses_energy_and_ends_soft(name, frequency_hz):
    modulus = ramped(GRADES[name].polymer, frequency_hz)
    assert modulus.real.min() > 0 < modulus.imag.min()
    assert abs(modulus[-1]) < 0.02 * abs(modulus[0])


def test_the_shifts_have_their_textbook_values_and_wlf_has_no_pole():
    assert wlf_log10_shift(np.array([150.0]), 100, 17.44, 51.6) == pytest.approx(-17.44 * 50 / 101.6)
    assert arrhenius_log10_shift(np.array([126.85]), 26.85, 100) == pytest.approx(-4.353, abs=0.001)
    slopes = np.diff(wlf_log10_shift(np.arange(-50, 200, 0.01), 100, 17.44, 51.6))
    assert slopes.max() < 0
    assert abs(np.diff(slopes) / slopes[1:]).max() < 1e-3


def test_at_the_fastest_temperature_half_has_crystallised_after_the_half_time():
    time_s = np.linspace(0, 20, 201)
    assert crystallised_share(time_s, np.full(201, 175.0), 175, 65, 20)[-1] == pytest.approx(0.5)


def test_quenched_pet_softens_recovers_and_melts():
    storage = ramped(GRADES["PET-bottle"].polymer).real
    at = {temperature_c: storage[(temperature_c - 45) * 10] for temperature_c in (50, 125, 190, 270)}
    assert at[50] > 10 * at[190] > 50 * at[125] > at[270]


def test_water_lowers_a_polyamides_transition_by_over_ten_kelvin_for_the_first_per_cent():
    dry, damp = (polymers()["PA66"].model_copy(update={"water_pct": pct}) for pct in (0, 1))
    assert 12 < peak_c(dry) - peak_c(damp) < 20


def test_ps_and_pc_match_the_measured_data(measured):
    ps, pc = polymers()["PS"], polymers()["PC"]
    assert peak_c(ps, 5) == pytest.approx(107.8, abs=0.2)
    curves = [
        np.loadtxt(measured / f"dma/ps_melt_pyrheo/oscillation_ps{at}_data.csv", skiprows=1)[::-1] for at in (130, 160)
    ]
    (cold_omega, cold_pa, _), (hot_omega, hot_pa, _) = (np.log10(curve.T) for curve in curves)
    shift = np.diff(wlf_log10_shift(np.array([130.0, 160]), ps.tg_c, ps.wlf_c1, ps.wlf_c2_k))
    assert np.interp(hot_omega[-8:] + shift, cold_omega, cold_pa) == pytest.approx(hot_pa[-8:], abs=0.02)
    log_omega, log_pa, at_c = np.loadtxt(measured / "dma/pc_tts/pc_storage_modulus.csv", delimiter=",", skiprows=1).T
    assert np.log10(pc.modulus_mpa(0 * at_c, at_c, 10**log_omega / 2 / math.pi).real) + 6 == pytest.approx(
        log_pa, abs=0.08
    )


def test_lag_delays_the_peak_and_the_holder_is_what_is_left():
    def sweep(lag_s):
        return Specimen(polymers()["PC"], 10, 400, lag_s, 0, 0.5).sweep(Ramp(), QUIET, np.random.default_rng(0))

    prompt, late = sweep(0), sweep(6)
    assert late.temperature_c[late.phase_rad.argmax()] - prompt.temperature_c[
        prompt.phase_rad.argmax()
    ] == pytest.approx(7, abs=0.5)
    assert late.storage_n_mm[-1] == pytest.approx(400 * (1 - 0.0003 * 290), rel=0.02)


def test_twice_the_mass_adds_twice_the_stiffness_to_the_holders_and_lags_more():
    def moulded(mass_mg):
        world = DmaWorld(noise_scale=0, difficulty={"mismoulded_pct": 0}, tester={"mass_mg": (mass_mg, mass_mg)})
        specimen = Specimen.mould(polymers()["PC"], world, rng := np.random.default_rng(0))
        storage_n_mm = specimen.sweep(Ramp(), world, rng).storage_n_mm[0]
        return 1 / (1 / storage_n_mm - 1 / FRAME_N_MM) - specimen.holder_n_mm, specimen.lag_s

    assert np.divide(moulded(30), moulded(15)) == pytest.approx([2, math.sqrt(2)], rel=0.005)


def test_a_contaminated_lot_gives_the_stated_share_of_foreign_pellets():
    drawn = []
    store = Store(DmaWorld(), Streams(0), lambda topic, data: drawn.append(data["grade"]))
    store.receive("lot", "PP-homo", contaminant="PS-general", share=0.3)
    for _ in range(500):
        store.take_pellet("lot")
    assert drawn.count("PS-general") / 500 == pytest.approx(0.3, abs=0.05)


def test_the_tester_streams_a_quarter_of_a_kelvin_apart_and_can_be_stopped():
    plant, heater = Plant(), []
    tester = VirtualTester(plant, DmaWorld(), Streams(0), lambda topic, data: heater.append(data.get("is_on")))
    tester.pellet = polymers()["PP"]

    def work():
        tester.start(Ramp())
        pieces = [(piece, plant.now_s()) for piece in iter(tester.read, None)]
        tester.start(Ramp())
        tester.read()
        assert heater[-1] is True
        tester.stop()
        plant.sleep(1000)
        return zip(*pieces, strict=True)

    pieces, times_s = in_plant(plant, work)
    assert np.diff(Sweep.join(pieces).temperature_c).mean() == pytest.approx(0.25, rel=0.01)
    assert (pieces[-1].temperature_c[-1] - pieces[0].temperature_c[-1]) / (times_s[-1] - times_s[0]) == pytest.approx(
        70 / 60, rel=0.01
    )
    assert [is_on for is_on in heater if is_on is not None] == [True, False] * 4
