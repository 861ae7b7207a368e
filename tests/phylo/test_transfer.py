import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, phylo
from pychem.phylo import Tree
from tests.phylo.test_support import by_split, supported


def sides(tree):
    """By (edge, name in sorted order): whether the tip lies below the edge."""
    order, first, end = tree.tip_ranges()
    place = order.argsort()[np.argsort(tree.names)]
    return ((first[:, None] <= place) & (place < end[:, None])).astype(float)


def plain_transfer_support(tree, others):
    """Lemoine et al.'s definition: every split against every split."""
    own, n = sides(tree), tree.n_tips
    differing = [own @ (1 - sides(other)).T + (1 - own) @ sides(other).T for other in others]
    nearest = np.mean([np.minimum(each, n - each).min(axis=1) for each in differing], axis=0)
    return 1 - nearest / np.maximum(np.minimum(own.sum(axis=1), n - own.sum(axis=1)) - 1, 1)


@given(st.integers(3, 30), st.floats(0.01, 2), st.integers(1, 4))
def test_transfer_support_is_the_plain_versions(n, error, redraws):
    found = supported(n, error, redraws)
    others = [found.redrawn(k) for k in range(redraws)]
    np.testing.assert_allclose(found.tree.transfer, plain_transfer_support(found.tree, others), atol=1e-12)
    assert (found.tree.transfer >= found.tree.support - 1e-12).all()
    # Rooted, with many-way forks, and with the tips in another order.
    tree, other = found.tree.root_at_midpoint(), Tree.from_newick(found.consensus.root_at_midpoint().to_newick())
    np.testing.assert_allclose(phylo.transfer_support(tree, [other]), plain_transfer_support(tree, [other]))
    np.testing.assert_allclose(phylo.transfer_support(tree, others), tree.transfer, atol=1e-12)


def test_a_tree_of_several_blocks_has_the_plain_versions_support_and_error():
    found = supported(1100, redraws=2)
    each = [plain_transfer_support(found.tree, [found.redrawn(k)]) for k in range(2)]
    np.testing.assert_allclose(found.tree.transfer, np.mean(each, axis=0), atol=1e-12)
    np.testing.assert_allclose(found.transfer_error, np.std(each, axis=0, ddof=1) / np.sqrt(2), atol=1e-7)


def test_transfer_support_is_phangorns(r_code, tmp_path):
    found = supported(40, redraws=20)
    (tmp_path / "all").write_text("\n".join(found.redrawn(k).to_newick() for k in range(20)))
    # phangorn 2.12 depends on the root, by up to a tip a tree. Rooted on the last tip, it meets the definition.
    theirs = r_code(f"""
        own <- ape::read.tree(text = "{found.tree.to_newick()}")
        rooted <- lapply(list(own, ape::read.tree("{tmp_path}/all")), ape::root, own$tip.label[40])
        ape::write.tree(suppressMessages(phangorn::transferBootstrap(rooted[[1]], rooted[[2]])))
    """)
    assert by_split(Tree.from_newick(theirs[0])) == pytest.approx(by_split(found.tree.by_transfer()))
    assert (found.tree.transfer - found.tree.support).max() > 0.3


def test_trees_of_other_tips_are_refused():
    with pytest.raises(InputError, match="same tips"):
        phylo.transfer_support(supported(5).tree, [supported(6).tree])


@pytest.mark.parametrize("redraws", [0, 10**9, 2.5])
def test_impossible_numbers_of_redraws_are_refused(redraws):
    with pytest.raises(InputError, match="redraws must be"):
        supported(redraws=redraws)
