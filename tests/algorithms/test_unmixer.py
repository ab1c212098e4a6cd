from dataclasses import replace
from functools import partial
from itertools import combinations

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.granulate.analysis import NO_MATERIAL
from algorithms.granulate.mixing_laws import LAWS, mixing_values
from algorithms.granulate.pair_tables import PairTables
from algorithms.granulate.search_tables import SearchTables
from algorithms.granulate.sighting import MOST_MINOR_SHARE, SHORTLIST, Sighting
from algorithms.granulate.simulator import mix
from algorithms.granulate.unmixer import PairUnmixer
from instruments.readings import Spectra
from tests.support import with_scanner

rows = st.integers(0, 249)


@pytest.fixture(scope="module")
def unmixer(library):
    return PairUnmixer().fit(library)


def fresh(feed, count=40):
    """Scans of lots that were not taught."""

    def work(scanner, rig, _):
        rig.frame.feed(feed)
        return Spectra.stack([scanner.scan().spectrum for _ in range(count)])

    return with_scanner(work)


@given(st.floats(0, 1), rows, rows)
def test_shares_sum_to_one(unmixer, library, share, i, j):
    spectrum = mix(library.spectra[i : i + 1], library.spectra[j : j + 1], np.array([share]))
    (shares,), analysis = unmixer.predict(spectrum), unmixer.analyse(spectrum)
    assert shares is None or (sum(shares.values()) == pytest.approx(1) and min(shares.values()) > 0)
    assert 0 < analysis.confidence[0] <= 1 + 1e-6


@given(st.floats(0.1, 0.9), rows, rows)
def test_the_order_of_a_given_pair_does_not_matter(unmixer, library, share, i, j):
    first, second = library.material[[i]], library.material[[j]]
    if first != second:
        spectrum = mix(library.spectra[i : i + 1], library.spectra[j : j + 1], np.array([share]))
        forwards = unmixer.share_given_pair(spectrum, first, second)
        assert forwards + unmixer.share_given_pair(spectrum, second, first) == pytest.approx(1, abs=1e-5)
        assert forwards == pytest.approx(share, abs=0.03)


def test_the_order_of_the_library_does_not_matter(unmixer, library):
    backwards = replace(
        library, names=library.names[::-1], material=4 - library.material, layer_kg_m2=library.layer_kg_m2[::-1]
    )
    spectra = fresh({"PE-red": 60, "PC-blue": 40}, 5)
    for ours, theirs in zip(unmixer.predict(spectra), PairUnmixer().fit(backwards).predict(spectra), strict=True):
        assert ours == pytest.approx(theirs, abs=0.002)


def test_a_pure_feed_is_one_material_with_a_detection_limit(unmixer):
    spectra = fresh({"PE-red": 100})
    assert unmixer.predict(spectra).count({"PE-red": 1.0}) >= 38
    assert 0 < np.median(unmixer.analyse(spectra).detection_limit) < 0.1


def test_shares_are_by_mass(unmixer, library):
    spectra, pair = fresh({"PE-white": 50, "PET-grey": 50}, 200), np.tile([[0], [4]], 200)
    by_mass = unmixer.share_given_pair(spectra, *pair)
    by_area = PairUnmixer().restore(replace(library, layer_kg_m2=np.ones(5)), unmixer.to_arrays())
    white_area = by_area.share_given_pair(spectra, *pair)
    white_kg, grey_kg = white_area * library.layer_kg_m2[0], (1 - white_area) * library.layer_kg_m2[4]
    assert np.median(np.abs(by_mass - white_kg / (white_kg + grey_kg))) < 1e-5
    assert by_mass.mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("feed", [{"PP-red": 100}, {"PS-blue": 100}, {"PE-red": 40, "PC-blue": 30, "PET-grey": 30}])
def test_what_is_not_in_the_library_is_rejected(unmixer, feed):
    assert unmixer.analyse(fresh(feed)).is_rejected.mean() > 0.9


def test_the_residue_gauge_reads_true_within_its_stated_error(unmixer):
    spectra, error = fresh({"PE-white": 100}, 45), unmixer.residue_error(1, 0)
    assert abs(unmixer.residue(spectra, None, 1, 0).mean()) < 3 * error.of_mean(45) < 0.01
    assert unmixer.residue(fresh({"PE-white": 95, "PE-red": 5}, 200), None, 1, 0).mean() == pytest.approx(
        0.05, rel=0.35
    )


@pytest.mark.parametrize(("points", "value"), [(3, np.nan), (3, np.inf), (slice(None), 0), (slice(328, None), 0.001)])
def test_a_nan_or_dark_spectrum_is_never_classified(unmixer, library, points, value):
    spectra = library.spectra[np.arange(3)]
    spectra.reflectance[1, points] = value
    assert [answer is None for answer in unmixer.predict(spectra)] == [False, True, False]
    assert unmixer.analyse(spectra).major[1] == NO_MATERIAL


def test_a_batch_gives_what_single_spectra_do(unmixer):
    spectra = fresh({"PE-red": 70, "PS-clear": 30}, 5)
    for row, answer in enumerate(unmixer.predict(spectra)):
        assert unmixer.predict(spectra[row : row + 1])[0] == pytest.approx(answer, abs=1e-3)


def test_many_batches_come_back_in_order(unmixer, library):
    spectra = library.spectra[np.tile(np.arange(250), 3)]
    assert (unmixer.analyse(spectra).major == np.tile(library.material, 3)).mean() > 0.99


@pytest.mark.parametrize("pairs", [list(combinations(range(5), 2)), [(0, 3), (3, 4)]])
@pytest.mark.parametrize("law", LAWS)
def test_the_shortlist_is_the_best_of_all_allowed_pairs(unmixer, library, pairs, law):
    stored = PairTables(*map(unmixer.to_arrays().get, PairTables._fields))
    tables = SearchTables.of(stored, np.array(pairs))
    logs = np.log(mix(library.spectra[::25], library.spectra[::-25], np.full(10, 0.3)).reflectance)
    offsets = ((mixing_values(law, logs) - stored.origin[law]) / stored.noise[law] @ stored.basis[law])[:, None]
    offsets = offsets.astype(float) - stored.means[law]
    alone = (np.einsum("mji,bmi->bmj", stored.rough_whitening[law], offsets) ** 2).sum(axis=2, keepdims=True)
    estimate = np.einsum("mji,bmi->bmj", stored.rough_gauge[law], offsets)
    share = estimate.clip(0, MOST_MINOR_SHARE)
    left = np.where(tables.allowed, alone - share * (2 * estimate - share) * stored.rough_length[law], np.inf)
    listed = left[np.arange(10)[:, None], *shortlist(tables, law, logs)]
    np.testing.assert_allclose(listed, np.sort(left.reshape(10, -1))[:, :SHORTLIST], rtol=1e-3)


@partial(jax.jit, static_argnums=1)
def shortlist(tables, law, logs):
    return Sighting.of(tables.laws[law], law, logs).shortlist(tables.allowed)
