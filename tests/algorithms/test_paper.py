import jax
import numpy as np
import pytest
from flax import nnx
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.stats import zscore

from algorithms.granulate import cnn, cnn_training
from algorithms.granulate.paper import PaperFusion
from algorithms.granulate.simulator import Mixtures, as_exposed, mix
from algorithms.granulate.validator import best_threshold, squared_residuals


def test_the_simulator_is_equations_3_to_5(library):
    first, second, share = library.spectra[:1], library.spectra[-1:], 0.3
    sensor = library.spectra.axis.sensor_index
    t_1, t_2 = first.exposure_ratio[0, sensor], second.exposure_ratio[0, sensor]
    s_1, s_2 = first.reflectance[0] * t_1, second.reflectance[0] * t_2  # over the reference's counts
    t_c = share * t_1 + (1 - share) * t_2
    expected = np.log10(1 / (t_c / t_1 * s_1)) * share + np.log10(1 / (t_c / t_2 * s_2)) * (1 - share)
    np.testing.assert_allclose(as_exposed(mix(first, second, np.array([share])))[0], expected, atol=1e-5)


@given(st.floats(0, 1), st.integers(0, 249), st.integers(0, 249))
def test_the_order_of_the_components_does_not_matter(library, share, i, j):
    first, second = library.spectra[i : i + 1], library.spectra[j : j + 1]
    forwards, backwards = mix(first, second, np.array([share])), mix(second, first, np.array([1 - share]))
    np.testing.assert_allclose(as_exposed(forwards), as_exposed(backwards), atol=1e-5)


def test_mixtures_are_drawn_from_their_own_pair(library):
    pairs = library.all_pairs()
    mixtures = Mixtures.draw(library, pairs, 50, np.random.default_rng(0))
    np.testing.assert_array_equal(library.material[mixtures.rows], pairs[mixtures.pair])


@pytest.mark.parametrize(("points", "flattened"), [(428, 7 * 256), (100, 6 * 256)])
def test_the_network_is_table_1(points, flattened):
    network = nnx.eval_shape(lambda: cnn.Network(points, 300, nnx.Rngs(0)))
    kernels = [layer.kernel.shape for layer in (*network.filters, network.hidden, network.output)]
    assert kernels == [(10, 1, 32), (10, 32, 64), (10, 64, 128), (10, 128, 256), (flattened, 256), (256, 300)]


def test_the_fast_convolution_is_flaxs():
    layer = nnx.Conv(3, 4, 10, bias_init=nnx.initializers.normal(), rngs=nnx.Rngs(0))
    x = jax.random.normal(jax.random.key(0), (2, 17, 3))
    np.testing.assert_allclose(cnn.convolve(layer, x), layer(x), atol=1e-5)


@given(st.integers(0, 1000))
def test_the_validator_is_scipys_bounded_least_squares(seed):
    x, a, b = np.random.default_rng(seed).normal(size=(3, 1, 30)).astype(np.float32)
    left = squared_residuals(x, a, b, np.zeros(30, int))
    expected = lsq_linear(np.column_stack([a[0] - a.mean(), b[0] - b.mean()]), zscore(x[0]), (0, np.inf), method="bvls")
    assert left[0] == pytest.approx(2 * expected.cost, rel=1e-4)


def test_the_threshold_separates_wrong_pairs():
    assert 0.3 < best_threshold(np.array([0.1, 2, 0.3, 5]), np.array([False, True, False, True])) < 2


def test_the_fusion_learns_is_cached_and_restores(library):
    nir, fractions = library[library.material < 3].of_sensor("nir"), []
    schedule = cnn_training.Schedule(epochs=4, learning_rate=0.002, one_cycle=True, batch_size=32)
    fusion = PaperFusion(schedule, 100, progress=fractions.append).fit(nir)
    test = Mixtures.draw(nir, fusion.pairs_, 50, np.random.default_rng(1))
    truth, analysis = fusion.pairs_[test.pair], fusion.analyse(test.spectra())
    assert (np.sort(np.column_stack([analysis.major, analysis.minor])) == truth).all(axis=1).mean() > 0.75
    assert np.abs(fusion.share_given_pair(test.spectra(), *truth.T[::-1]) - (1 - test.first_share)).mean() < 0.03
    assert fractions[-1] == 1

    fractions.clear()
    for again in (
        PaperFusion(schedule, 100, progress=fractions.append).fit(nir),
        PaperFusion(schedule, 100).restore(nir, fusion.to_arrays()),
    ):
        assert again.predict(test.spectra()) == fusion.predict(test.spectra())
    assert not fractions
