import numpy as np
import pytest

from pychem import catalog, populations, stats


def dated(seed, ages):
    rng = np.random.default_rng(seed)
    iron = rng.normal(0, 0.3, 400)
    age = np.where(rng.random(400) < 0.3, np.nan, ages(iron, rng))
    stars = catalog.read({"fe_h": iron, "mg_fe": -0.3 * iron + rng.normal(0, 0.01, 400), "age": age})
    return populations.ward(stars, backend="python")


@pytest.mark.parametrize(("seed", "scatter"), [*enumerate([0.01, 0.05, 0.1, 0.2, 3])])
def test_the_count_is_that_of_testing_each_cut_in_turn(seed, scatter):
    hierarchy = dated(seed, lambda iron, rng: 4 * np.exp(-iron + scatter * rng.uniform(-1, 1, 400)))
    age = hierarchy.stars["age"]
    usable, k = age >= 0.1, 1
    while True:
        groups = hierarchy.cut(k + 1)[usable]
        if len(set(groups)) <= k or not stats.dunnett(np.log10(age[usable]), groups, backend="python").distinct.all():
            break
        k += 1
    assert populations.distinct_ages(hierarchy).k == k


def test_stars_of_one_age_are_one_group():
    assert populations.distinct_ages(dated(0, lambda *_: 4.57)).k == 1
