"""The number of groups, and the valleys behind it."""

import numpy as np
import pytest

from benchmarks.trials import groups as trials
from pychem import InputError, catalog, populations
from pychem.populations.valley import LEVEL, valley_p_value
from pychem.studies.referee.agreement import adjusted_rand

SHAPES = [name for name in trials.SINGLE if name != "Three quarters of a circle"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_single_population_is_one_group(shape):
    rng = np.random.default_rng(0)
    assert sum(trials.find(trials.SINGLE[shape](250, rng), rng).k == 1 for _ in range(3)) >= 2


def test_an_even_line_shows_a_valley_no_more_often_than_the_level_says():
    """Of the distributions that have no valley, the flat one comes closest to having one."""
    rng = np.random.default_rng(0)
    lines = rng.uniform(size=(100, 200, 2)) * [1, 0.05]
    assert sum(valley_p_value(line, line[:, 0] > 0.5, rng) <= LEVEL for line in lines) <= 9


@pytest.mark.parametrize("shares", [(1, 1), (9, 1), (3, 3, 2, 1, 1), (1,) * 12])
def test_separate_groups_are_all_found(shares):
    rng = np.random.default_rng(0)
    found = trials.find(trials.blobs(shares, 14, 360, rng), rng)
    assert sorted(found.to_pandas()["stars"]) == sorted(360 * share // sum(shares) for share in shares)
    assert found.stable.all()


def test_a_small_group_is_found_although_ward_first_slices_a_long_one():
    rng = np.random.default_rng(0)
    apart = np.arange(800) < 40
    along = np.where(apart, 0.3 + rng.normal(0, 0.03, 800), rng.normal(0, 0.3, 800))
    values = rng.normal(0, 0.02, (6, 800)) + [along] * np.array([[1]] * 5 + [[0]]) + np.outer([0] * 5 + [0.3], apart)
    hierarchy = populations.ward(catalog.read(dict(zip(trials.RATIOS, values, strict=False))), backend="python")
    assert adjusted_rand(hierarchy.cut(2), apart) < 0.1
    assert adjusted_rand(populations.find_groups(hierarchy, redraws=20, rng=0).groups, apart) == 1


def test_a_far_outlier_is_no_group_and_hides_none():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.03, (3, 200)) + 0.3 * (np.arange(200) < 80)
    values[:, -1] = [-5, -5, 5]  # A [Fe/H] of +5 would be dropped on reading.
    hierarchy = populations.ward(catalog.read(dict(zip(trials.RATIOS, values, strict=False))), backend="python")
    assert np.bincount(hierarchy.cut(2)).tolist() == [0, 199, 1]
    found = populations.find_groups(hierarchy, redraws=20, rng=0)
    assert adjusted_rand(found.groups[:-1], np.arange(199) < 80) == 1


def test_separate_groups_that_their_errors_would_mix_are_one():
    iron = np.random.default_rng(0).normal(0, 0.02, 200) + 0.3 * (np.arange(200) < 100)
    counts = [trials.find(catalog.read({"[Fe/H]": iron, "e_[Fe/H]": [error] * 200}), 0).k for error in (0.02, 0.4)]
    assert counts == [2, 1]


def test_a_subsample_gives_every_star_its_probability():
    stars = trials.blobs((4, 1), 5, 1500, np.random.default_rng(0))
    whole, part = (
        populations.find_groups(populations.ward(stars, subsample=size, backend="python"), redraws=20, rng=0)
        for size in (None, 400)
    )
    np.testing.assert_array_equal(whole.groups, part.groups)
    np.testing.assert_allclose(whole.jaccard, part.jaccard, atol=0.05)
    assert np.corrcoef(whole.probability, part.probability)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"method": "kmeans"}, "ward"),
        ({"redraws": 10**9}, "10,000"),
        ({"order_by": "age"}, "order_by"),
    ],
)
def test_bad_requests_are_refused(options, message):
    hierarchy = populations.ward(catalog.read({"[Fe/H]": [0, 0.1, 0.3, 0.7]}), backend="python")
    with pytest.raises(InputError, match=message):
        populations.find_groups(hierarchy, **options)
