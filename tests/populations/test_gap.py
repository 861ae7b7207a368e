import numpy as np
import pytest

from pychem import InputError, stats


def correlated(n, rng):
    return rng.normal(size=(n, 1)) + rng.normal(0, 0.3, (n, 5))


def test_only_the_papers_box_finds_groups_in_one_correlated_gaussian():
    x = correlated(300, np.random.default_rng(0))
    assert stats.gap_statistic(x, references=np.int64(10), rng=0).k == 1
    assert stats.gap_statistic(x, space="original", rng=0).k > 1


def test_the_default_references_are_clusgaps(r_code):
    x = correlated(60, np.random.default_rng(0))
    theirs = r_code(f"""
        set.seed(1)
        groups <- function(x, k) list(cluster = cutree(hclust(dist(x), "ward.D2"), k))
        x <- matrix(c({", ".join(map(str, x.T.ravel()))}), 60)
        cluster::clusGap(x, groups, 3, 200, d.power = 2, verbose = FALSE)$Tab[, "gap"]
    """)
    # Each is a mean over 200 references that scatter by 0.1.
    np.testing.assert_allclose(stats.gap_statistic(x, k_max=3, references=200, rng=0).gap, theirs, atol=0.03)


def test_smaller_references_give_the_same_curve():
    x = correlated(3000, np.random.default_rng(0))
    whole, part = (stats.gap_statistic(x, k_max=4, reference_rows=rows, rng=0) for rows in (None, 1000))
    np.testing.assert_allclose(part.gap, whole.gap, atol=0.05)


def test_smaller_references_give_about_the_same_error():
    x = np.random.default_rng(0).normal(size=(1800, 10))
    whole, part = (stats.gap_statistic(x, k_max=1, references=40, reference_rows=rows, rng=0) for rows in (None, 200))
    np.testing.assert_allclose(part.error, whole.error, rtol=0.4)  # They scatter three times as much.


def test_an_unknown_space_is_refused():
    with pytest.raises(InputError, match="pca"):
        stats.gap_statistic(np.eye(4), space="box")
