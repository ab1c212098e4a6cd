"""The conveyor's items, optics, belt and ejector."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from instruments.conveyor.layout import LANE_MM, LONGEST_ITEM_MM, Layout
from instruments.modbus.maps import Line
from instruments.streams import Streams
from tests.support import hex_bytes, in_plant
from twin.conveyor.belt import JET_COUPLING, THROW_M_S, THROW_PER_BELT_SPEED
from twin.conveyor.ejector import VirtualEjector
from twin.conveyor.imager import FULL_SCALE_ELECTRONS_MS, GAMMA, WHITE_LEVEL, Imager
from twin.conveyor.items import draw_item, draw_kinds
from twin.conveyor.lamps import MAP_PX, MAP_REACH, Lamps
from twin.conveyor.rig import ConveyorRig
from twin.conveyor.scene import Scene
from twin.conveyor.world import CameraWorld, ConveyorWorld, Difficulty, EjectorWorld, Mix
from twin.devices.drive import VirtualDrive
from twin.emulators.modbus import ModbusEmulator
from twin.emulators.waveshare import WaveshareModule
from twin.plant import Plant

LAYOUT = Layout()
SCENE = Scene(LAYOUT, (0.09,) * 3, Difficulty(), np.random.default_rng(0))
PRISTINE = Difficulty(dents=0, dirt=0, labelled_pct=0, tinted_pct=0, liquid_pct=0)


def look(kind, seed=0, difficulty=PRISTINE):
    return draw_item(np.random.default_rng(seed), kind, difficulty).look


def cylinder(kind):
    """Smooth, 100 mm wide, and in the middle of the belt."""
    straight = replace(look(kind), yaw_rad=0, across_mm=0)
    shape = replace(look("clear_pet").design.shape, squareness=2, depth=1, rib_depth_mm=0, waist=0, radius_mm=50)
    return SCENE.sprite(replace(straight, design=replace(straight.design, shape=shape)))


def make_rig(seed=0, **world):
    plant, truth = Plant(), []
    rig = ConveyorRig(plant, LAYOUT, ConveyorWorld(**world), Streams(seed), lambda *message: truth.append(message))
    return plant, rig, lambda topic: [data for name, data in truth if name == topic]


@given(st.integers(0, 1000))
def test_three_hundred_items_hold_the_stated_shares(seed):
    assert Counter(draw_kinds(np.random.default_rng(seed), Mix(), 300)) == dict(Mix())


@pytest.mark.parametrize("kinds", [("clear_pet", "clear_pp", "clear_ps", "clear_pvc"), ("opaque_pet", "opaque_hdpe")])
@pytest.mark.parametrize("seed", range(3))
def test_no_pixel_depends_on_the_polymer(kinds, seed):
    first, *others = (SCENE.radiance(0, [(SCENE.sprite(look(kind, seed, Difficulty())), 0)]) for kind in kinds)
    assert all(np.array_equal(first, other) for other in others)
    assert not np.allclose(first, SCENE.radiance(0, []))


@given(st.integers(0, 10_000), st.sampled_from(list(Mix.model_fields)))
def test_every_item_renders_and_stays_in_the_lane(seed, kind):
    own = look(kind, seed, Difficulty(dents=3, dirt=3))
    sprite = SCENE.sprite(own)
    rows, columns = (np.flatnonzero(sprite.covered.any(axis=axis)) for axis in (1, 0))
    across_mm = own.across_mm + (rows[[0, -1]] - len(sprite.covered) / 2) * LAYOUT.mm_per_px
    assert abs(across_mm).max() < LANE_MM / 2 + 20
    assert len(columns) * LAYOUT.mm_per_px == pytest.approx(own.extent_mm, abs=40)
    assert own.extent_mm < LONGEST_ITEM_MM
    assert SCENE.radiance(0, [(sprite, 0)]).min() >= 0


def test_the_belt_shows_through_a_clear_wall_faintly_through_a_natural_one_and_not_through_an_opaque_one():
    def share_through(kind):
        sprite = cylinder(kind)
        whole = [slice(0, side) for side in sprite.covered.shape]
        return np.median((sprite.over(1.0, *whole, 0) - sprite.over(0.0, *whole, 0))[sprite.covered == 1])

    clear, natural, opaque = map(share_through, ("clear_pet", "natural_hdpe", "opaque_hdpe"))
    assert 0.45 < clear < 0.91**2
    assert opaque < 0.03 < natural < 0.7 * clear


def test_the_lamps_and_the_hood_light_a_white_card_to_one():
    lamps = Lamps(60, 0.35, 0)
    normal_x, normal_y = np.meshgrid(*[np.linspace(-MAP_REACH, MAP_REACH, MAP_PX)] * 2)
    up_squared = 1 - normal_x**2 - normal_y**2
    weight = np.where(up_squared > 0.5, 4 * (2 * up_squared - 1), 0)
    irradiance = (lamps.mirror_maps[:MAP_PX] * weight).sum() * (2 * MAP_REACH / (MAP_PX - 1)) ** 2 / math.pi
    assert irradiance == pytest.approx(1, abs=0.01)
    assert lamps.diffuse(np.zeros(1), np.ones(1)) == pytest.approx(1)


def test_a_cylinder_mirrors_each_lamp_where_the_law_of_reflection_puts_it():
    across = SCENE.radiance(0, [(cylinder("clear_pet"), 0)])[:, 135:150, 1].mean(axis=1)
    expected_px = 50 * math.sin(math.atan(260 / 500) / 2) / LAYOUT.mm_per_px
    assert [119.5 - across[:120].argmax(), across[120:].argmax() + 0.5] == pytest.approx([expected_px] * 2, abs=1)


def picture(radiance, speed_mm_s=0, noise_scale=1, **camera):
    imager = Imager(LAYOUT, CameraWorld(**camera), noise_scale, np.random.default_rng(0))
    return (imager.picture(radiance.astype(np.float32), 1.0, speed_mm_s) / 255) ** GAMMA


@pytest.mark.parametrize(("noise_scale", "exposure_ms"), [(1, 0.2), (3, 1.5)])
def test_the_noise_is_the_root_of_the_electrons(noise_scale, exposure_ms):
    middle = picture(np.full((240, 320, 3), 0.5), 0, noise_scale, exposure_ms=exposure_ms)[100:140, 140:180]
    electrons = 0.5 * WHITE_LEVEL * FULL_SCALE_ELECTRONS_MS * exposure_ms
    assert middle.std() / middle.mean() == pytest.approx(noise_scale / math.sqrt(electrons), rel=0.12)


def test_motion_smears_an_edge_over_the_distance_moved():
    edge = np.zeros((240, 320, 3))
    edge[:, 160:] = 1
    row = picture(edge, 4000, 0, exposure_ms=8)[120, 130:190, 1]
    assert 1 / np.diff(row / row[-1])[22:36].mean() == pytest.approx(32 / LAYOUT.mm_per_px, rel=0.08)


def test_a_drive_counts_its_turns_through_its_ramps():
    plant = Plant()
    drive, summed = VirtualDrive(plant, lambda is_on: None), []

    def work():
        for speed_rpm, time_s in ((120, 2), (300, 15), (50, 12)):
            drive.run(speed_rpm)
            for _ in range(100 * time_s):
                plant.sleep(0.005)
                summed.append(drive.speed_rpm() / 6000)
                plant.sleep(0.005)

    in_plant(plant, work)
    assert drive.turns() == pytest.approx(sum(summed), rel=1e-6)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.floats(0.3, 5), st.floats(0, 90), st.floats(0, 10))
def test_every_item_ends_in_exactly_one_bin_whatever_the_valve_does(seed, speed_m_s, touching_pct, slip_pct):
    plant, rig, truth = make_rig(seed, belt={"touching_pct": touching_pct, "slip_pct": slip_pct, "gap_mm": 100})
    rng = np.random.default_rng(seed)

    def work():
        rig.drum.run(LAYOUT.drum_rpm(speed_m_s))
        rig.feed(15, None)
        while rig.belt.travel_mm() < 20_000:
            rig.ejector.open(rng.uniform(0.01, 0.1))
            plant.sleep(rng.exponential(0.3))

    in_plant(plant, work)
    assert sorted(data["item"] for data in truth("binned")) == list(range(15))


def test_the_stated_share_of_items_touch_and_the_sensor_sees_no_gap_between_them():
    plant, rig, truth = make_rig(belt={"touching_pct": 40})
    levels = []

    def work():
        rig.drum.run(LAYOUT.drum_rpm(1))
        rig.feed(100, None)
        while len(truth("binned")) < 100:
            levels.append(rig.sensor.is_blocked())

    in_plant(plant, work)
    touching = sum(data["touches"] for data in truth("laid"))
    assert 28 <= touching <= 52
    assert (np.diff(np.array(levels, int)) == 1).sum() == pytest.approx(100 - touching, abs=2)


def test_the_jet_starts_after_the_delay_and_the_reservoir_empties():
    plant, pushes = Plant(), []
    world = EjectorWorld(compressor_l_min=0)
    ejector = VirtualEjector(plant, world, lambda force_n, _: pushes.append((plant.now_s(), force_n)), lambda on: None)

    def work():
        ejector.open(1)
        plant.sleep(5)

    in_plant(plant, work)
    assert pushes[0] == pytest.approx((0.012, 9.9), rel=0.01)
    assert pushes[-1][0] == pytest.approx(1.01, abs=0.003)
    # Choked flow at 20 °C is 0.0404 p A / sqrt(T) in kg/s.
    per_s = 0.0404 * math.pi * 0.002**2 / math.sqrt(293) * 287 * 293 / 0.005
    assert ejector.pressure_bar() + 1.013 == pytest.approx(7.013 * math.exp(-per_s), rel=0.01)


def test_the_compressor_puts_back_its_litres_of_free_air():
    plant = Plant()
    ejector = VirtualEjector(plant, EjectorWorld(compressor_l_min=30), lambda *_: None, lambda is_on: None)
    ejector.open(1)
    plant.env.run(2)
    before_bar = ejector.pressure_bar()
    plant.env.run(8)
    assert ejector.pressure_bar() - before_bar == pytest.approx(3 / 5 * 1.013)  # three litres into five


def one_rider(speed_m_s):
    plant, rig, truth = make_rig(belt={"slip_pct": 5})
    rig.drum.run(LAYOUT.drum_rpm(speed_m_s))
    plant.env.run(60)
    rig.feed(1, None)
    plant.env.run(60.03)
    return plant, rig.belt, rig.belt.riders[0], truth


def test_slip_grows_with_the_root_of_the_speed():
    slow, fast = (1 - one_rider(speed_m_s)[2].grip for speed_m_s in (1, 4))
    assert fast == pytest.approx(2 * slow)
    assert slow > 0


@pytest.mark.parametrize(("margin", "lands_in"), [(0.95, "reject"), (1.05, "pet")])
def test_an_item_reaches_the_pet_bin_only_with_the_momentum_that_its_mass_needs(margin, lands_in):
    plant, belt, rider, truth = one_rider(1)
    plant.env.run(plant.env.now + (LAYOUT.nozzle_mm - rider.centre_mm(belt.travel_mm())) / rider.grip / 1000)
    needed_n_s = rider.offer.item.mass_g / 1000 * (THROW_M_S + THROW_PER_BELT_SPEED) / JET_COUPLING
    belt.push(margin * needed_n_s / 0.01, 0.01)
    plant.env.run(plant.env.now + 2)
    assert [data["bin"] for data in truth("binned")] == [lands_in]


def test_the_io_module_answers_the_vendors_frames():
    plant, rig, _ = make_rig()
    replies = []
    emulator = ModbusEmulator(plant, Line(), {1: WaveshareModule(rig.ejector, lambda: False)}, replies.append)

    def ask(text, wait_s=0.01):
        emulator.receive(hex_bytes(text))
        plant.sleep(wait_s)
        return replies.pop().hex(" ").upper()

    def work():
        assert ask("01 02 00 00 00 08 79 CC") == "01 02 01 00 A1 88"
        for frame, is_on in (("01 05 00 00 FF 00 8C 3A", True), ("01 05 00 00 00 00 CD CA", False)):
            assert ask(frame) == frame
            assert ask("01 01 00 00 00 08 3D CC").startswith(f"01 01 01 0{is_on:d}")
        assert ask("01 05 02 00 00 07 8D B0", 0.69) == "01 05 02 00 00 07 8D B0"
        assert rig.ejector.is_energised()
        plant.sleep(0.02)
        assert not rig.ejector.is_energised()
        assert ask("01 05 00 00 00 07 8C 08") == "01 85 03 02 91"

    in_plant(plant, work)
