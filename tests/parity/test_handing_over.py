import numpy as np
import pandas as pd

from pychem import phylo, stats
from tests.parity.cases import points

NAMES = ["α Cen", "", 'a"); quit("no', *map(str, range(7))]


def test_results_open_in_r_as_its_own_objects(r_code, tmp_path):
    x = points("continuous", 10)[:, :3]
    tree, components = stats.hclust(x, backend="python"), stats.prcomp(x, scale=True, backend="python")
    joined = phylo.supported_nj(x, 0.3, names=NAMES, redraws=20, rng=0, backend="python").tree
    tree.to_rds(tmp_path / "h", NAMES)
    components.to_rds(tmp_path / "p", "abc")
    joined.to_rds(tmp_path / "t")
    assert r_code(f'cutree(readRDS("{tmp_path}/h"), 3)') == tree.cutree(3).tolist()
    np.testing.assert_allclose(
        r_code(f'c(predict(readRDS("{tmp_path}/p"), data.frame(c = 3, b = 2, a = 1)))'), components.transform([1, 2, 3])
    )
    assert r_code(f'readRDS("{tmp_path}/t")$tip.label') == NAMES == r_code(f'readRDS("{tmp_path}/h")$labels')
    np.testing.assert_allclose(r_code(f'ape::node.depth.edgelength(readRDS("{tmp_path}/t"))'), joined.depths())


def test_crosscheck_on_its_own_cases_and_on_a_published_table(r, command, shared, tmp_path):
    for file in ([], [shared / "data/abundances/Bensby_et_al_2014_stellab.txt"]):
        status, output, _ = command("crosscheck", *file, "-o", tmp_path / "table.csv")
        assert status == 0, output
        assert pd.read_csv(tmp_path / "table.csv")["method"].nunique() == 8


def test_crosscheck_never_overwrites_its_input(command, tmp_path):
    stars, ages, text = tmp_path / "stars.csv", tmp_path / "ages.csv", "id,[Fe/H],[Mg/Fe]\na,0,0.1\n"
    for file in (stars, ages):
        file.write_text(text)
    (tmp_path / "link.csv").hardlink_to(stars)
    for output in (stars, ages, tmp_path / "link.csv"):
        status, *printed = command("crosscheck", stars, "--join", ages, "-o", output)
        assert (bool(status), output.read_text()) == (True, text)
        assert "overwrite" in "".join(printed) + str(status)
