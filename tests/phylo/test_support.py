import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.trials.support import fiducial_edges
from pychem import InputError, catalog, gce, phylo
from pychem.phylo import Tree, support
from tests.phylo.test_tree import random_tree


def supported(n=25, error=0.25, redraws=60, **options):
    points = np.random.default_rng(0).normal(size=(n, 6))
    return phylo.supported_nj(
        points, error, names=[f"s{k}" for k in range(n)], redraws=redraws, rng=1, **{"backend": "python"} | options
    )


def by_split(tree):
    """Each split's support, through the length that `splits` reports."""
    return Tree(tree.edge, tree.support, tree.names).splits(-1)


@pytest.mark.parametrize("error", [0.25, None])
def test_support_and_consensus_are_apes(r_code, tmp_path, error):
    found = supported(error=error)
    (tmp_path / "all").write_text("\n".join(found.redrawn(k).to_newick() for k in range(60)))
    r_code(f'all <- ape::read.tree("{tmp_path}/all"); own <- ape::read.tree(text = "{found.tree.to_newick()}"); 0')
    counts, labels = r_code("ape::prop.clades(own, all, rooted = FALSE)[-1]"), r_code("as.numeric(own$node.label[-1])")
    np.testing.assert_allclose(np.fmax(counts, 0) / 60, labels, atol=1e-4)  # R has NA for none.
    theirs = Tree.from_newick(r_code("ape::write.tree(ape::consensus(all, p = 0.5 + 1e-9))")[0])
    assert found.consensus.robinson_foulds(theirs) == 0
    assert 25 < len(found.consensus.edge) < 47
    assert found.method == ("errors" if error else "elements")


@given(st.integers(3, 15), st.floats(0.01, 2), st.integers(1, 8))
def test_the_consensus_has_exactly_the_majoritys_splits(n, error, redraws):
    found = supported(n, error, redraws)
    shares = (
        pd.Series([split for k in range(redraws) for split in found.redrawn(k).splits(-1)]).value_counts() / redraws
    )
    assert by_split(found.consensus) == pytest.approx(shares[shares > 0.5].to_dict())
    assert by_split(found.tree) == pytest.approx({split: shares.get(split, 0) for split in found.tree.splits(-1)})


def test_robinson_foulds_is_apes_and_ete3s(r_code):
    a, b = supported().tree, supported().redrawn(0).root_at_midpoint()
    assert a.robinson_foulds(b) == a.to_ete3().robinson_foulds(b.to_ete3(), unrooted_trees=True)[0] > 0
    both = ", ".join(f'ape::unroot(ape::read.tree(text = "{tree.to_newick()}"))' for tree in (a, b))
    assert r_code(f"as.numeric(ape::dist.topo({both}))") == [a.robinson_foulds(b)]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_gaps_follow_rs_dist(r_code, distance):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20, 5))
    points[np.arange(0, 20, 2), rng.integers(5, size=10)] = np.nan
    values = ",".join(map(repr, points.ravel("F").tolist())).replace("nan", "NA")
    theirs = r_code(f'ape::nj(dist(matrix(c({values}), 20), "{distance}"))$edge.length')
    np.testing.assert_allclose(
        sorted(phylo.nj(points, distance=distance, gaps=True, backend="python").length), sorted(theirs)
    )


def test_the_weighted_distance_is_in_units_of_the_errors():
    tree = phylo.nj([[0], [5], [18]], distance="weighted", errors=[[3], [4], [3]], backend="python")
    assert tree.length[1:].sum() == pytest.approx(1)
    with pytest.raises(InputError, match="in common"):
        phylo.nj([[0, np.nan], [np.nan, 1], [1, 1]], gaps=True)


def test_both_engines_give_the_same_support(r):
    np.testing.assert_array_equal(
        supported(distance="weighted").tree.support, supported(distance="weighted", backend="r").tree.support
    )


def test_ratios_that_share_iron_share_its_draw():
    stars = catalog.read(
        pd.DataFrame({"fe_h": [0.0], "e_fe_h": 0.3, "mg_fe": 0.0, "e_mg_fe": 0.1, "o_fe": 0.0, "e_o_fe": 0.2})
    )
    draws = stars.abundances(over="H").redraw(50_000, np.random.default_rng(0))[:, 0]
    np.testing.assert_allclose(np.cov(draws.T), 0.09 + np.diag([0, 0.01, 0.04]), atol=0.003)


@pytest.mark.parametrize("error", [0.01, 0.05, 0.15])
def test_strong_splits_are_in_the_noise_free_tree(error):
    edges = fiducial_edges(100, error, samples=25, redraws=100, rng=np.random.default_rng(0))
    exact, transfer = (edges.loc[edges[kind] >= 0.95, "likeness"] for kind in ("support", "transfer"))
    assert 20 < len(exact) < len(transfer)
    assert (exact == 1).mean() >= 0.95
    assert transfer.mean() >= 0.95


@given(st.integers(3, 30), st.integers(0, 999))
def test_the_midpoint_is_equally_far_from_two_tips_on_its_two_sides(n, seed):
    rooted = random_tree(n, seed).root_at_midpoint()
    order, _, end = rooted.tip_ranges()
    depth = rooted.depths()[order]
    assert depth[: end[0]].max() == pytest.approx(depth[end[0] :].max())


@given(st.integers(4, 14), st.integers(0, 999))
def test_rooting_by_age_finds_the_best_edge(n, seed):
    tree, ages = random_tree(n, seed), np.append(np.random.default_rng(seed).random(n - 1), np.nan)

    def trend(rooted):
        return np.corrcoef(rooted.depths()[: n - 1], ages[:-1])[0, 1]

    assert trend(tree.root_by_age(ages)) == pytest.approx(
        min(trend(tree.root_on_edge(row, length / 2)) for row, length in enumerate(tree.length))
    )


def test_support_stays_with_its_split_through_rooting_and_collapsing():
    tree = supported().tree
    rooted = tree.root_by_outgroup(["s3"])
    assert rooted.edge[0].tolist() == [25, 3]
    strong = rooted.collapse(0.6)
    assert strong.splits(-1).keys() == {split for split, share in by_split(tree).items() if share >= 0.6}
    np.testing.assert_allclose(strong.depths()[:25], rooted.depths()[:25])


def test_three_histories_in_unequal_shares_are_cut_apart():
    tracks = gce.evolve({eta: gce.MW_FID.replace(eta=eta) for eta in (0.3, 2.5, 9)})
    stars = gce.mock_stars(tracks, 300, shares={0.3: 1, 2.5: 3, 9: 6}, errors=0.02, rng=0)
    tree = phylo.nj(stars.abundances(over="H").values, backend="python")
    assert phylo.purity(tree.cut(3), stars["origin"]) > 0.9 > tree.purity(stars["origin"])
    assert tree.separation(stars["origin"]) > 0.9 > 0.5 > tree.separation(np.arange(300) % 3)
    assert sorted(tree.cut(300)) == list(range(1, 301))


def test_large_trees_get_fewer_redraws_and_only_the_threads_that_memory_allows(monkeypatch):
    assert [support.default_redraws(n) for n in (4, 3000, 10_000, 27_238, 50_000)] == [1000, 1000, 90, 12, 10]
    monkeypatch.setattr(support, "thread_count", lambda: 64)
    monkeypatch.setattr(support, "free_memory", lambda: 16e9)
    assert [support.tree_threads(n) for n in (1000, 27_238, 50_000)] == [64, 4, 1]
    np.testing.assert_array_equal(*(with_workers(count, monkeypatch).tree.transfer for count in (1, 3)))


def with_workers(count, monkeypatch):
    monkeypatch.setattr(support, "tree_threads", lambda n: count)
    return supported(redraws=300)
