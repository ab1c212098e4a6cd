"""The suites that CI holds to."""

import pytest
import yaml

import hil
from hil.suites import built_in_suites
from tests.support import assert_units


@pytest.fixture(scope="module")
def melt_model(tmp_path_factory):
    """The melt faults all teach alike, which on the wire takes longer than the fault."""
    (result,) = hil.run("modbus-echo", bench="twin", out=tmp_path_factory.mktemp("taught")).scenarios
    return result.recording.with_name("melt.model")


@pytest.mark.parametrize("path", built_in_suites()["faults"], ids=lambda path: path.stem)
def test_each_fault_ends_in_a_recovery_or_a_named_error(scenario, no_reports, melt_model, path):
    is_melt = yaml.safe_load(path.read_bytes())["station"] == "melt"
    (result,) = hil.run(path, method=melt_model if is_melt else None).scenarios
    assert (result.header["bench"], {each.status for each in result.outcomes}) == ("wire", {"pass"}), (
        result.reason,
        result.outcomes,
    )


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"timeline.1.wire_fault": "mended"}, "fail"),
        ({"expect.0.error": "another error"}, "error"),
        ({"expect.0.within_s": 0.1}, "fail"),
        ({"expect.1": {"error": "link failed"}}, "error"),  # nothing expects the stage to be unsafe
    ],
)
def test_a_check_on_an_error_can_fail(scenario, no_reports, change, verdict):
    assert hil.run("grbl-unplugged", overrides=change).verdict == verdict


def test_a_wire_fault_is_skipped_on_the_twin(scenario, no_reports):
    (result,) = hil.run("obp-silent", bench="twin").scenarios
    assert (result.outcomes[0].status, result.header["stations"][0]["skipped_steps"][0]["why"]) == (
        "skipped",
        "vis is not on an emulated wire",
    )


@pytest.mark.parametrize("path", built_in_suites()["smoke"], ids=lambda path: path.stem)
def test_smoke_passes_on_the_wire(scenario, no_reports, path):
    """`make test` ends by running it on the twin."""
    (result,) = hil.run(path, bench="wire").scenarios
    assert result.verdict == "pass"
    assert_units(result.figures)
