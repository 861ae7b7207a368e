import pickle

import ete3
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from pychem import InputError, catalog, phylo, plot
from pychem.phylo import Tree


def random_tree(n, seed, names=None):
    return phylo.nj(np.random.default_rng(seed).normal(size=(n, 4)), names=names, backend="python")


def test_the_most_even_edge_its_purity_and_the_paths_to_it():
    tree = Tree.from_newick("((a:1,b:2):1,c:3,((d:1,e:1):2,f:5):4);")
    assert tree.bipartition().side.tolist() == [False] * 3 + [True] * 3
    assert tree.purity(list("xxyyyy")) == pytest.approx((2 / 3 + 1) / 2)
    assert tree.purity(pd.Series(list("yyyxxx"), index=list("fedcba"))) == 1
    assert tree.path_lengths().tolist() == [4, 5, 5, 5, 5, 7]


@pytest.mark.parametrize("lengths", [(1, 5), (5, 1)])
def test_a_two_way_root_is_only_a_mark_on_an_edge(lengths):
    assert Tree.from_newick("((a:1,b:1):{},(c:2,d:2):{});".format(*lengths)).path_lengths().tolist() == [
        4,
        4,
        5,
        5,
    ]


def test_of_equally_even_edges_the_longest_is_taken():
    assert Tree.from_newick("((a:1,b:1):1,(c:1,d:1):2,e:1);").bipartition().side.tolist() == [0, 0, 1, 1, 0]


@given(st.integers(4, 40), st.integers(0, 999))
def test_the_bipartition_and_paths_agree_with_ete3(n, seed):
    tree = random_tree(n, seed)
    root, cut = tree.to_ete3(), tree.bipartition()
    assert min(cut.side.sum(), (~cut.side).sum()) == max(min(len(node), n - len(node)) for node in root.traverse())
    paths = tree.path_lengths()
    a, b = cut.side.argmax(), cut.side.argmin()
    assert paths[a] + paths[b] == pytest.approx(root.get_distance(str(a), str(b)))


@given(st.integers(3, 30), st.integers(0, 999), st.integers(0, 999))
def test_rerooting_keeps_every_split(n, seed, again):
    tree = random_tree(n, seed)
    once = tree.root_on_edge(seed % len(tree.edge), 0.01)
    twice = once.root_on_edge(again % len(once.edge), 0.02)
    assert len(twice.edge) == 2 * n - 2
    assert twice.splits() == pytest.approx(tree.splits())


def test_many_trees_have_the_purities_of_each():
    rng = np.random.default_rng(0)
    origins = rng.integers(2, size=(9, 30))
    trees = phylo.nj_many(rng.normal(size=(9, 30, 3)) + origins[..., None], backend="python")
    assert trees.purity(origins).tolist() == [tree.purity(each) for tree, each in zip(trees, origins, strict=True)]


@pytest.mark.parametrize(
    ("origins", "cause"), [([1, 2], "one label per tip"), ([1, np.nan, 2], "missing"), ({"0": 1}, "lacks 2")]
)
def test_bad_origins_are_refused(origins, cause):
    with pytest.raises(InputError, match=cause):
        random_tree(3, 0).purity(origins)


def test_a_data_frames_index_names_the_tips(backend):
    frame = pd.DataFrame(np.eye(3), index=["HD 1", "α Cen", "x'); quit()"])
    assert phylo.nj(frame, backend=backend).names == tuple(frame.index)


@given(st.lists(st.text(), min_size=3, max_size=12, unique=True), st.integers(0, 999))
def test_any_names_survive_newick_and_ete3(names, seed):
    tree = random_tree(len(names), seed, names)
    for copy in (Tree.from_newick(tree.to_newick()), Tree.from_ete3(tree.to_ete3())):
        assert sorted(copy.names) == sorted(names)
        assert copy.splits() == tree.splits()
        assert copy.to_newick() == tree.to_newick()


def test_newick_as_other_programs_write_it():
    tree = Tree.from_newick("\ufeff[&U] (\r\n HD_1 : 1e-1 ,(\"b c\":2[x],'it''s', HIP 7 )0.95:3\n)root;\n")
    assert tree.to_newick() == "(HD_1:0.1,('b c':2.0,'it''s','HIP 7')0.95:3.0)root;"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(a,b)",
        "(a,b;",
        "(a,b));",
        "a,b;",
        "(a:x,b);",
        "('a,b);",
        "(a,b);(c,d);",
        "a;",
        "(a(b),c);",
        "(a:,b);",
    ],
)
def test_broken_newick_is_refused(text):
    with pytest.raises(InputError):
        Tree.from_newick(text)


@given(st.text("(),:;'\"[]a1 ", max_size=14))
def test_the_newick_reader_reads_or_refuses_anything(text):
    try:
        tree = Tree.from_newick(text)
    except InputError:
        return
    assert Tree.from_newick(tree.to_newick()).names == tree.names


def test_a_caterpillar_of_10000_tips_works_everywhere():
    n = 10_000
    position = np.cumsum(np.random.default_rng(0).uniform(0.5, 1, n))
    tree = phylo.nj(position[:, None], backend="python")
    assert tree.purity(np.arange(n) < n / 2) == 1
    np.testing.assert_allclose(tree.path_lengths(), abs(position - position[4999:5001].mean()), atol=1e-8)
    splits = tree.splits()
    assert len(splits) == 2 * n - 3
    for copy in (
        Tree.from_newick(tree.to_newick()),
        Tree.from_ete3(tree.to_ete3()),
        pickle.loads(pickle.dumps(tree)),
    ):
        assert copy.splits() == splits
    assert len(tree.to_pandas()) == 2 * n - 3
    assert len(plot.tree(tree, position).collections[0].get_offsets()) == n


def by_tips(tree):
    """Each inner split's support, by the names on the side without X."""
    names = sorted(tree.names)
    shares = Tree(tree.edge, tree.support, tree.names).splits(-1)
    sides = {split: {name for k, name in enumerate(names) if split >> k & 1} for split in shares}
    return {
        "".join(sorted(set(names) - side if "X" in side else side)): shares[split]
        for split, side in sides.items()
        if 1 < len(side) < len(names) - 1
    }


SUPPORTED = "((C:1,D:1){}:1,(A:1,(B:1,X:9){}:1){}:1,E:1);"


@pytest.mark.parametrize("figures", [(0.1, 0.3, 0.2), (10, 30, 20)])
@pytest.mark.parametrize("through_ete3", [False, True])
@pytest.mark.parametrize("first_root", ["X", "C", "B"])
def test_support_that_was_read_stays_on_its_split(figures, through_ete3, first_root):
    text = SUPPORTED.format(*figures)
    tree = Tree.from_ete3(ete3.Tree(text)) if through_ete3 else Tree.from_newick(text)
    rooted = tree.root_on_edge(0, 0.5).root_by_outgroup(first_root).root_by_outgroup("X")
    for copy in (rooted, Tree.from_newick(rooted.to_newick()), Tree.from_ete3(rooted.to_ete3())):
        assert by_tips(copy) == pytest.approx({"CD": 0.1, "CDE": 0.2, "ACDE": 0.3})


@pytest.mark.parametrize("text", ["((A:1,B:1)0.4:1,(C:1,X:1):1);", "((A:1,B:1):1,(C:1,X:1)0.4:1);"])
def test_either_half_of_a_rooted_edge_may_carry_its_support(text):
    for tree in (Tree.from_newick(text), Tree.from_ete3(ete3.Tree(text))):
        for tip in "AX":
            assert by_tips(Tree.from_newick(tree.root_by_outgroup(tip).to_newick())) == {"AB": 0.4}


def test_pairs_of_figures_move_with_their_splits_and_names_stay_with_their_nodes():
    tree = Tree.from_newick(SUPPORTED.format("disc", "70/95", "80/99")).root_by_outgroup("X")
    assert tree.to_newick() == "(X:4.5,((((C:1.0,D:1.0)disc:1.0,E:1.0)80/99:1.0,A:1.0)70/95:1.0,B:1.0):4.5);"


def test_a_matrix_of_distances_is_not_taken_for_points():
    points = np.random.default_rng(0).normal(size=(9, 4))
    distances = squareform(pdist(points))
    assert phylo.nj(distances, backend="python").splits() == pytest.approx(random_tree(9, 0).splits())
    for refused in (
        lambda: phylo.nj(np.tril(distances)),
        lambda: phylo.nj(distances, distance="manhattan"),
        lambda: phylo.nj_many([distances]),
        lambda: phylo.supported_nj(distances, 0.1),
    ):
        with pytest.raises(InputError, match="distances"):
            refused()


def test_a_catalogue_gives_a_tree_with_a_distinct_tip_for_every_star():
    iron, alpha = np.array([0, -0.1, -1, -1.2]), np.array([0, 0.1, np.nan, 0.4])
    stars = catalog.read({"id": ["a#2", "a", "a", "b"], "fe_h": iron, "mg_fe": alpha})
    tree = phylo.nj(stars, backend="python")
    assert tree.names == ("a#2", "a", "a#3", "b")
    expected = phylo.nj(np.column_stack([iron, iron + alpha]), gaps=True, backend="python")
    np.testing.assert_allclose(tree.length, expected.length)
