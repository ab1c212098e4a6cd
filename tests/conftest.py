from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadlines, because the first example of a JAX test compiles.
settings.register_profile(
    "polytwin", deadline=None, derandomize=True, max_examples=40, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("polytwin")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYTWIN_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("POLYTWIN_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def measured():
    """The folder of measured data sets, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the measured data sets are not in ../shared/data")
    return folder
