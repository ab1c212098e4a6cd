import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import in_plant, make_melt_rig
from twin.materials.coefficients import WAVELENGTH_NM
from twin.materials.constituents import constituents, melt_constants
from twin.melt.cell import FAR_WALL_REFLECTANCE, NIR_PHOTONS_S, RAMAN_GRID_NM, WINDOW_REFLECTANCE
from twin.melt.transport import VOID, FlowPath, add, shares
from twin.melt.world import ExtruderWorld
from twin.physics.rheology import FLOW_INDEX, Rheology, pipe_pressure_pa

STILL = {"morphology": 0, "flow_noise_pct": 0, "ripple_pct": 0}


def running(feed, temperature_c=210, **world):
    plant, rig = make_melt_rig(**{"extruder": {"feeder_error_pct": 0}, **world})
    rig.extruder.heaters.set_temperatures([temperature_c] * 4)
    rig.lamp.switch(True)
    rig.laser.switch_on(0.4)
    plant.env.run(1800)
    rig.feed(feed)
    rig.extruder.screw.run(50)
    plant.env.run(2700)
    return plant, rig


def blend(pp_pct, pp="PP-EP548R", ps="PS-158K"):
    return {pp: pp_pct, ps: 100 - pp_pct}


def share_over_time(plant, rig, name, duration_s):
    history = []
    for _ in range(duration_s):
        plant.env.run(plant.env.now + 1)
        history.append(shares(rig.extruder.path.mixed).get(name, 0))
    return np.array(history)


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", "c", VOID]), st.floats(1e-5, 0.2)), min_size=1, max_size=200),
    st.floats(0.01, 5),
)
def test_each_materials_mass_is_conserved(pushes, wall_exchange):
    path, fed, left = FlowPath(ExtruderWorld(wall_exchange=wall_exchange)), Counter(), {}
    fed.update(path.held())
    for name, mass_kg in pushes:
        fed[name] += mass_kg
        add(left, path.push({name: mass_kg}, lambda masses: 1 + 5 * masses.get("a", 0) / sum(masses.values())))
    add(left, held := path.held())
    assert left == pytest.approx(dict(fed), abs=1e-12)
    assert min(held.values()) >= 0
    assert sum(held.values()) == pytest.approx(0.105, rel=1e-4)


@pytest.mark.parametrize(("hold_up_kg", "output_g_rev"), [(0.075, 1), (0.2, 2)])
def test_a_change_arrives_late_and_its_mean_residence_is_hold_up_over_throughput(hold_up_kg, output_g_rev):
    plant, rig = running({"PP-natural": 100}, extruder={"hold_up_kg": hold_up_kg, "output_g_rev": output_g_rev})
    rig.feed({"PP-white": 100})
    arrived, kg_s = share_over_time(plant, rig, "PP-white", 1500), output_g_rev / 1000 * 50 / 60
    assert (1 - arrived).sum() == pytest.approx((hold_up_kg + 0.03) / kg_s, abs=2.5)
    assert np.argmax(arrived > 0) == pytest.approx((0.7 * hold_up_kg + 0.03) / kg_s, abs=2)


def test_a_thin_melt_is_slow_to_purge_a_thick_one():
    def purge_s(old, new):
        plant, rig = running({old: 100})
        rig.feed({new: 100})
        return np.argmax(share_over_time(plant, rig, old, 900) < 0.02)

    assert purge_s("PP-7033N", "PP-HP741T") > 60 + purge_s("PP-HP741T", "PP-7033N")


def test_a_melt_flows_through_the_tester_at_its_own_index():
    melt = Rheology(21, 230, 2.16, 0.74, 42, 165)
    pressure_pa = pipe_pressure_pa(melt.consistency_pa_sn(230), 21 / 600 / 0.74e6, 1.0475e-3, 8e-3)
    assert pressure_pa == pytest.approx(296e3, rel=0.01)  # 2.16 kg on a piston of 9.55 mm


def test_die_pressure_follows_grade_heat_and_speed():
    def pressure_bar(grade, temperature_c=210, rpm=50):
        plant, rig = running({grade: 100}, temperature_c)
        rig.extruder.screw.run(rpm)
        plant.env.run(2710)
        return np.mean([rig.extruder.pressure_bar().value for _ in range(50)])

    usual = pressure_bar("PP-7033N")
    assert pressure_bar("PP-HP741T") / usual == pytest.approx((8 / 60) ** FLOW_INDEX, rel=0.03)
    assert pressure_bar("PP-7033N", rpm=100) / usual == pytest.approx(2**FLOW_INDEX, rel=0.02)
    assert pressure_bar("PP-7033N", 240) < 0.8 * usual


def test_the_twin_notices_a_screw_that_turns_cold():
    truths = []
    plant, rig = make_melt_rig(truth=lambda topic, data: truths.append((topic, data)))
    rig.feed(blend(50))
    rig.extruder.screw.run(50)
    plant.env.run(200)
    assert [data["what"] for topic, data in truths if topic == "violation"] == [
        "the screw turned in a cold barrel",
        "the pressure reached the rupture disc's",
    ]


def nir_light(feed, temperature_c=210, **difficulty):
    plant, rig = running(feed, temperature_c, difficulty=STILL | difficulty)
    return rig.cell.nir_light(plant.now_s() - 1, 1).photons_s / rig.lamp.photons(WAVELENGTH_NM, plant.now_s() - 1)


def test_scattering_peaks_in_the_middle_and_differs_by_grade():
    def band_depth(feed):
        light = np.interp([1290, 1395], WAVELENGTH_NM, nir_light(feed))
        return math.log(light[0] / light[1])

    middle = band_depth(blend(50))
    assert middle < 0.6 * (band_depth(blend(99)) + band_depth(blend(1))) / 2  # droplets shorten the path
    assert abs(band_depth(blend(50, "PP-7033N", "PS-PG33")) / middle - 1) > 0.1


def test_heat_moves_a_nir_band_and_flattens_it():
    def centre_and_height(temperature_c):
        near = (WAVELENGTH_NM > 1120) & (WAVELENGTH_NM < 1170)
        band = -np.log(nir_light({"PS-158K": 100}, temperature_c=temperature_c)[near])
        band -= band.min()
        return band**3 @ WAVELENGTH_NM[near] / (band**3).sum(), band.max()

    (cool_nm, cool), (hot_nm, hot) = centre_and_height(170), centre_and_height(270)
    assert hot_nm - cool_nm == pytest.approx(0.8, abs=0.3)
    assert hot < 0.97 * cool


def raman_light(feed, shifts_per_cm):
    plant, rig = running(feed, difficulty=STILL)
    return np.interp(
        shifts_per_cm, 1e7 / 785 - 1e7 / RAMAN_GRID_NM, rig.cell.raman_light(plant.now_s() - 1, 1).photons_s
    )


@pytest.mark.parametrize(
    ("grade", "bands_per_cm"),
    [("PP-EP548R", [1454, 1324, 1150, 967, 832]), ("PS-158K", [1447, 1185, 1154, 789, 1028, 998])],
)
def test_the_raman_bands_are_those_of_the_papers_table(grade, bands_per_cm):
    offsets = np.arange(-10, 11)
    light = raman_light({grade: 100}, np.add.outer(bands_per_cm, offsets))
    assert np.abs(offsets[light.argmax(axis=1)]).max() <= 3


def test_turbidity_makes_raman_non_linear_and_grades_fluoresce_differently():
    pure, half = (np.subtract(*raman_light(feed, [998, 940])) for feed in ({"PS-158K": 100}, blend(50)))
    assert half < 0.35 * pure
    assert raman_light({"PP-HP741T": 100}, 700) > 2 * raman_light({"PP-7033N": 100}, 700)


def test_raman_light_is_in_proportion_to_the_lasers_power():
    plant, rig = running(blend(50), difficulty=STILL)

    def light_per_w(power_w):
        rig.laser.switch_on(power_w)
        return rig.cell.raman_light(plant.now_s() - 1, 1).photons_s.sum() / power_w

    assert light_per_w(0.1) == pytest.approx(light_per_w(0.4), rel=0.01)


def test_a_clear_blend_absorbs_as_its_melts_do_by_volume_and_not_by_mass():
    def absorbance(feed):
        reflectance = nir_light(feed, turbidity_per_cm=0) / NIR_PHOTONS_S - WINDOW_REFLECTANCE
        return -np.log(np.interp([1145, 1215], WAVELENGTH_NM, reflectance) / FAR_WALL_REFLECTANCE)

    pp, ps, half = map(absorbance, ({"PP-EP548R": 100}, {"PS-158K": 100}, blend(50)))
    pp_g_cm3, ps_g_cm3 = (melt_constants()[name].density_g_cm3 for name in ("PP", "PS"))
    assert (half - ps) / (pp - ps) == pytest.approx([ps_g_cm3 / (pp_g_cm3 + ps_g_cm3)] * 2, abs=0.01)


def test_a_feeder_steps_and_drifts_by_the_stated_points():
    plant, rig = running(blend(70))
    rig.inject("feeder", by_pct=-5, rate_pct_h=6)
    drifted_s = 1200 - ExtruderWorld().residence_s(50)
    assert 100 * share_over_time(plant, rig, "PP-EP548R", 1200)[-1] == pytest.approx(65 + drifted_s / 600, abs=0.05)


def test_cosmic_rays_strike_at_their_rate():
    plant, rig = make_melt_rig()
    raman = rig.spectrometers["raman"]
    counts = np.array(in_plant(plant, lambda: [plant.wait(raman.expose(2, 1)).counts for _ in range(1000)]))
    assert ((counts - np.median(counts, axis=0)).max(axis=1) > 50).mean() == pytest.approx(0.06, abs=0.025)


def test_the_laser_stays_dark_after_its_interlock_closes_until_it_is_restarted():
    _, rig = running(blend(50))
    rig.inject("interlock_open")
    rig.laser.switch_on(0.4)
    rig.inject("mended")
    assert rig.laser.power_w() == 0
    rig.laser.switch_on(0.4)
    assert rig.laser.power_w() > 0


def test_every_polymer_can_be_melted():
    assert melt_constants().keys() == constituents().polymers.keys()
