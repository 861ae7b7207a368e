import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from pychem.stats.neighbours import nearest_points


@given(
    st.integers(21, 500),
    st.sampled_from([1, 2, 3, 19, 64, 65, 700]),
    st.sampled_from([0, 30, 1e3, 1e8]),
    st.integers(1, 20),
    st.integers(0, 999),
)
def test_the_screen_loses_no_neighbour(n, dimensions, far, count, seed):
    """Two far rows on opposite sides stretch the integers to their limits, and coarsen the rest."""
    x = np.random.default_rng(seed).normal(size=(n, dimensions))
    x[:2] += [[far], [-far]]
    distances = cdist(x, x) + np.diag(np.full(n, np.inf))
    rows, found = nearest_points(x, count)
    np.testing.assert_allclose(found, np.sort(distances)[:, :count], rtol=1e-12, atol=1e-14)
    np.testing.assert_allclose(found, np.take_along_axis(distances, rows, axis=1), rtol=1e-12, atol=1e-14)
