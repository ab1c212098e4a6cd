import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from instruments.errors import InstrumentError
from instruments.granulate.layout import WHITE_TILE_CENTRE_MM
from instruments.readings import Spectra
from instruments.streams import Streams
from tests.support import in_plant, make_rig, with_scanner
from twin.granulate.bed import Filling, bed_reflectance
from twin.granulate.stock import ComputedStock
from twin.granulate.world import Difficulty
from twin.materials.catalogue import load_catalogue

NAMES = sorted(load_catalogue())


def white_counts(exposures_s, role="nir", wait_s=0, **world):
    plant, rig = make_rig(**world)

    def work():
        rig.stage.move_to(*WHITE_TILE_CENTRE_MM, 50)
        rig.stage.wait_until_idle()
        rig.lamp.switch(True)
        plant.sleep(wait_s)
        readings = []
        for exposure_s in exposures_s:
            rig.spectrometers[role].start(exposure_s, 1)
            readings.append(rig.spectrometers[role].read().counts.astype(int))
        return np.array(readings)

    return in_plant(plant, work)


def scans_of(feed, count=60, **options):
    def work(scanner, rig, _):
        rig.frame.feed(feed)
        return Spectra.stack([scanner.scan().spectrum for _ in range(count)])

    return with_scanner(work, **options)


@settings(max_examples=15)
@given(st.floats(0.001, 0.03), st.floats(1.1, 3), st.sampled_from(["vis", "nir"]))
def test_counts_rise_with_exposure_until_they_saturate(first_s, factor, role):
    counts = white_counts([first_s, first_s * factor, 5, 10], role, noise_scale=0)
    assert (np.diff(counts, axis=0) >= 0).all()
    assert counts[0].max() < counts[1].max()
    assert counts[2].max() == counts[3].max() == 65535


def test_the_lamp_warms_up():
    cold, warm = (white_counts([0.03], "vis", wait_s).max() for wait_s in (0, 600))
    assert 1.02 < warm / cold < 1.1


def test_one_sensors_noise_leaves_the_other_as_it_was():
    usual, noisy = scans_of({"PE-red": 100}, 1), scans_of({"PE-red": 100}, 1, world={"vis": {"noise_scale": 3}})
    assert not np.allclose(usual.of_sensor("vis").reflectance, noisy.of_sensor("vis").reflectance, atol=1e-4)
    np.testing.assert_array_equal(white_counts([0.01]), white_counts([0.01], vis={"noise_scale": 3}))


@settings(max_examples=15)
@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3), st.integers(0, 100))
def test_a_bed_returns_less_light_than_falls_on_it(names, seed):
    stock, rng = ComputedStock(load_catalogue(), Difficulty(), Streams(seed)), np.random.default_rng(seed)
    filling = Filling([stock.delivery(name, 0) for name in names], is_measured=False)
    top, bottom = rng.dirichlet(np.ones(len(filling.surface)), 2)
    reflectance = bed_reflectance(filling, top, bottom, slice(None)) + top @ filling.surface
    assert ((reflectance > 0) & (reflectance < 1)).all()


def test_the_order_of_a_feeds_components_does_not_matter():
    forwards, backwards = scans_of({"PE-red": 30, "PC-blue": 70}, 3), scans_of({"PC-blue": 70, "PE-red": 30}, 3)
    np.testing.assert_array_equal(forwards.reflectance, backwards.reflectance)


def test_a_physical_mixture_is_no_sum_of_absorbances_and_scatters_with_its_pellets():
    white, black, mixed = (
        scans_of(feed).reflectance.mean(axis=1)
        for feed in ({"ABS-white": 100}, {"ABS-black": 100}, {"ABS-white": 50, "ABS-black": 50})
    )
    assert 1.3 * np.sqrt(white.mean() * black.mean()) < mixed.mean() < (white.mean() + black.mean()) / 2
    assert mixed.std() / mixed.mean() > 1.4 * white.std() / white.mean()


@pytest.mark.parametrize(("material", "shows"), [("PC-clear", True), ("PC-ABS-dark-grey", False)])
def test_steel_shows_through_clear_pellets_only(material, shows, monkeypatch):
    def reflectance():
        lot = ComputedStock(load_catalogue(), Difficulty(), Streams(0)).sample(material, 0)
        even = np.full(len(lot.reflectance), 1 / len(lot.reflectance))
        return bed_reflectance(Filling([lot], is_measured=False), even, even, slice(100, 300)).mean()

    on_steel = reflectance()
    monkeypatch.setattr("twin.granulate.bed.STEEL", np.zeros(830))
    assert (reflectance() < 0.92 * on_steel) == shows


def test_the_stage_takes_time_and_has_limits():
    plant, rig = make_rig()

    def work():
        rig.stage.move_to(250, 150, 20)
        plant.sleep(2.55)
        halfway = rig.stage.position_mm()
        rig.stage.wait_until_idle()
        return halfway

    assert in_plant(plant, work) == pytest.approx((200, 150))
    assert plant.now_s() == pytest.approx(100 / 20 + 20 / 200)
    with pytest.raises(InstrumentError, match="outside the travel"):
        rig.stage.move_to(301, 0, 20)
