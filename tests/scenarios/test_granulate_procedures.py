from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.granulate.analysis import GaugeError
from instruments.errors import InstrumentError
from scenarios.granulate.procedures.exposure import optimal_integration_s
from scenarios.granulate.procedures.pattern import scan_pattern
from scenarios.granulate.procedures.residue import WINDOW_SCANS, ResidueWatch
from scenarios.granulate.settings import GranulateSettings
from scenarios.referencing import filling
from tests.support import with_scanner

STILL = {
    "lamp": {"drift_k": 0, "cold_deficit_k": 0},
    "nir": {"temperature_drift_k": 0},
    "difficulty": dict.fromkeys(["shadow", "glint", "height_mm", "pellet_variation", "fibre_ripple_pct"], 0),
}


def scan_of(material, fault="mended", **options):
    def work(scanner, rig, _):
        rig.frame.feed({material: 100})
        rig.inject(fault)
        return scanner.scan()

    return with_scanner(work, **options)


def test_the_optimiser_is_the_papers():
    assert optimal_integration_s(0.1, 0.25, 5) == pytest.approx(0.38)
    assert optimal_integration_s(0.1, 0.01, 5) == optimal_integration_s(0.1, 0, 5) == 5


@given(st.floats(0.1, 60), st.floats(0.002, 5))
def test_exposures_fill_the_scan_and_none_is_too_long(duration_s, longest_s):
    exposure = filling(duration_s, longest_s, 0.001)
    assert exposure.integration_s * exposure.averages == pytest.approx(duration_s)
    assert exposure.integration_s <= longest_s * (1 + 1e-6)


def test_the_spot_stays_in_the_frame_and_crosses_all_of_it():
    points_mm = np.array(list(islice(scan_pattern((100, 100)), 200)))
    assert 105 <= points_mm.min() < 115
    assert 185 < points_mm.max() <= 195


def test_black_is_exposed_longer_until_it_is_as_bright_as_the_reference():
    for material in ("ABS-white", "ABS-black"):
        nir = scan_of(material, world=STILL, settings={"averages": 10}).spectrum.of_sensor("nir")
        assert 0.8 < nir.reflectance.max() * nir.exposure_ratio[0, 0] <= 0.96


def test_reflectance_does_not_depend_on_exposure_or_dark_current():
    warm = STILL | {"nir": {"temperature_drift_k": 0, "temperature_c": 40}}
    usual = scan_of("PET-grey", world=STILL).spectrum.reflectance
    other = scan_of("PET-grey", world=warm, settings={"white_level": 0.8}).spectrum.reflectance
    np.testing.assert_allclose(other, usual, rtol=0.003)


@pytest.mark.parametrize(("fault", "flag"), [("lamp_out", "dark"), ("nir_blocked", "dark"), ("mended", "")])
def test_a_dark_scan_is_flagged(fault, flag):
    assert scan_of("ABS-black", fault).fault == flag


def test_a_saturated_scan_is_flagged_and_the_next_is_exposed_anew():
    def work(scanner, rig, _):
        rig.frame.feed({"ABS-black": 100})
        scanner.scan()
        rig.frame.feed({"PE-white": 100})
        return [scanner.scan().fault for _ in range(2)]

    assert with_scanner(work) == ["saturated", ""]


@pytest.mark.parametrize(
    ("world", "cause"),
    [({"vis": {"throughput": 0}}, "vis: the white reference is dark"), ({"nir": {"throughput": 500}}, "saturates")],
)
def test_a_bad_reference_is_an_error(world, cause):
    with pytest.raises(InstrumentError, match=cause):
        scan_of("PE-white", world=world)


def watched(shares, error=None, is_new_material=True):
    watch = ResidueWatch(error or GaugeError(0.001, 0.005), GranulateSettings())
    for share in shares:
        watch.add(share, is_new_material)
    return watch


def test_clean_needs_a_full_window_of_the_new_material_with_little_residue():
    assert watched([0.004] * WINDOW_SCANS).is_clean
    assert not watched([0.004] * (WINDOW_SCANS - 1)).is_clean
    assert not watched([0.02] * 200).is_clean
    assert not watched([0] * 200, is_new_material=False).is_clean


def test_clean_is_taken_back_when_the_residue_returns():
    assert not watched([0] * WINDOW_SCANS + [0.03] * WINDOW_SCANS).is_clean


def test_a_gauge_that_is_too_rough_is_refused_and_never_says_clean():
    watch = watched([0] * 200, GaugeError(0.01, 0.005))
    assert watch.is_refused
    assert not watch.is_clean


def test_residue_is_found_only_above_the_gauges_lasting_error():
    assert watched([0.005] * 20).is_found
    assert not watched([0.002] * 1000).is_found
