import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_t

from benchmarks.trials import groups as trials
from pychem import catalog, populations
from pychem.populations import mixture
from pychem.studies.referee.agreement import adjusted_rand


def test_the_fit_recovers_the_mixture_that_the_stars_were_drawn_from():
    rng, shape = np.random.default_rng(0), np.array([[1, 0.8], [0.8, 1]])
    second = rng.random(20_000) < 0.3
    points = multivariate_t(shape=shape, df=5).rvs(20_000, random_state=rng) + np.outer(second, [0, 3])
    likelihood, found = mixture.fit(points, (points[:, 1] > 1.5) * 1, 2)
    scatter = np.linalg.inv(found.whitening @ found.whitening.T)
    np.testing.assert_allclose(found.shares, [0.7, 0.3], atol=0.01)
    np.testing.assert_allclose(found.centres, [[0, 0], [0, 3]], atol=0.05)
    np.testing.assert_allclose(scatter, shape, atol=0.04)
    densities = found.shares @ [multivariate_t(centre, scatter, df=5).pdf(points) for centre in found.centres]
    assert likelihood - np.log(2 * np.pi) == pytest.approx(np.log(densities).mean())


@pytest.mark.parametrize("errors", [True, False])
def test_parallel_sequences_are_parted_where_ward_cuts_across_both(errors):
    rng, upper = np.random.default_rng(0), np.arange(300) < 100
    values = rng.normal(0, 0.3, 300) + rng.normal(0, 0.01, (3, 300)) + np.outer([0, 0.1, 0], upper)
    columns = dict(zip(trials.RATIOS, values, strict=False))
    stars = catalog.read(columns | {f"e_{name}": [0.005] * 300 for name in columns if errors})
    hierarchy = populations.ward(stars, backend="python")
    found = populations.find_groups(hierarchy, np.int64(2), method="mixture", redraws=3, rng=0)
    assert adjusted_rand(hierarchy.cut(2), upper) < 0.1
    assert adjusted_rand(found.groups, upper) == 1
    assert found.stable.all()


def test_it_beats_ward_on_the_labelled_real_samples(shared):
    rng = np.random.default_rng(0)
    rows = [{"sample": name} | trials.scores(*sample, rng) for name, *sample in trials.labelled_samples(rng)]
    mean = pd.DataFrame(rows).groupby("sample").mean().mean()
    assert mean["Mixture"] >= 0.60 > mean["Ward"] > mean["[Fe/H] alone"]
