import json

import ete3
import numpy as np
import pandas as pd
import pytest

from benchmarks.trials.referee import mock
from pychem import InputError, catalog, gce, inference, phylo, stats
from pychem.report import trees as report
from pychem.studies import trees


def test_the_solar_twins_from_the_files_as_published(command, shared, r_code, tmp_path):
    folder = shared / "data/abundances"
    for name in ("table_abunds.txt", "final_abundances_w_ncapture.csv"):
        assert (
            command(
                "tree",
                folder / name,
                "--join",
                folder / "final_ages_combination.csv",
                "--root",
                "age",
                "--no-verdict",
                "-o",
                tmp_path,
            )[0]
            == 0
        )
        assert pd.read_csv(tmp_path / "stars.csv")["age"].count() == 79
        for tree in ("tree.nwk", "consensus.nwk"):
            root = ete3.Tree(str(tmp_path / tree))
            assert [len(root)] == [79] == r_code(f'ape::Ntip(ape::read.tree("{tmp_path / tree}"))')
            assert (
                0 <= min(node.support for node in root.traverse()) < max(node.support for node in root.traverse()) <= 1
            )


def test_the_harps_stars_are_steps_in_metallicity_and_their_purity_is_chance(command, shared, tmp_path):
    file = shared / "data/abundances/DelgadoMena20172019.fits"
    status, output, _ = command("tree", file, "--origin", "pop", "--redraws", 50, "--no-verdict", "-o", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (status, summary["stars"], summary["support_in_figures"]) == (0, 1059, "transfer")
    assert "only steps in metallicity" in output
    assert "do not recover pop" in output
    assert summary["origins"]["purity"] == pytest.approx(summary["origins"]["chance"]["purity"], abs=0.02)
    assert summary["transfer_at_least"]["0.5"] > 10 * summary["support_at_least"]["0.5"]
    assert {"ra", "Teff", "[Mg I/H]", "e_[Mg I/Fe]"} < set(pd.read_csv(tmp_path / "stars.csv"))
    assert set(summary["files"]) <= {*report.FILES, "report.html"}


def test_a_false_trend_is_named_and_detrending_removes_it(command, tmp_path):
    table = mock(150, np.random.default_rng(0), trend=0.2).to_pandas()
    table.to_csv(tmp_path / "stars.csv", index=False)
    flags = "tree", tmp_path / "stars.csv", "--over", "Fe", "--redraws", 10, "--no-verdict", "-o", tmp_path / "out"
    assert "Caution: the branches follow Teff" in command(*flags)[1]
    assert "Caution" not in command(*flags, "--detrend", "Teff,logg")[1]
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["detrending"]["before"]["systematics"]["Teff"]["explains"]
    assert summary["systematics"]["Teff"]["variance_between"] < 0.1
    assert "branch_before_detrending" in pd.read_csv(tmp_path / "out/stars.csv")


@pytest.mark.parametrize("elements", ["Fe,Mg,Ca,Ti,Ba", "Fe,O,Co,Zn,Sc"])
def test_sculptor_stacked_with_fornax_keeps_both_or_says_not(command, shared, tmp_path, elements):
    files = (shared / "data/abundances" / name for name in ("hill19_sculptor.fits", "letarte10_fornax.fits"))
    output = command(
        "tree", *files, "--origin", "source", "--elements", elements, "--redraws", 5, "--no-verdict", "-o", tmp_path
    )[1]
    kept = "Mg" in elements
    assert pd.read_csv(tmp_path / "stars.csv")["source"].nunique() == 1 + kept
    assert (output.count("removed every star of letarte10"), "purity" in output) == (not kept, kept)


def test_a_condition_that_empties_an_origin_says_so(command, tmp_path):
    table = mock(40, np.random.default_rng(0), alpha=1).to_pandas().rename(columns={"origin": "kind"})
    table.to_csv(tmp_path / "stars.csv", index=False)
    flags = "--origin", "kind", "--where", "[Mg/Fe] < 0.5", "--redraws", 5, "--no-verdict", "-o", tmp_path / "out"
    assert "removed every star of 1 (20 stars)" in command("tree", tmp_path / "stars.csv", *flags)[1]


def test_any_ratio_is_an_element_and_an_emptied_origin_is_named():
    table = mock(40, np.random.default_rng(0)).to_pandas()
    table.loc[table.index[1::2], ["[Si/Fe]", "[Mn/Fe]"]] = np.nan
    study = trees.run(
        catalog.read(table), elements="Fe,[Si/Mg],[Mn/Mg]", origin="origin", redraws=5, verdict=False, rng=0
    )
    np.testing.assert_allclose(study.to_pandas()["[Si/Mg]"], (table["[Si/Fe]"] - table["[Mg/Fe]"])[::2])
    said = " ".join(report.findings(study))
    assert said.count("removed every star of 1") == 1
    assert "purity" not in said


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"redraws": 10**9}, "redraws must be"),
        ({"k": 41}, "k must be"),
        ({"root": "age"}, "no age"),
        ({"root": "middle"}, "root must be"),
        ({"outgroup": "Vega"}, "not among the stars"),
        ({"origin": "galaxy"}, "galaxy"),
        ({"detrend": "vsini"}, "vsini"),
        ({"distance": "weighted"}, "needs errors"),
    ],
)
def test_refusals_come_before_any_tree(monkeypatch, keywords, cause):
    monkeypatch.setattr(stats, "nj_of_points", None)
    monkeypatch.setattr(inference, "count_histories", None)
    with pytest.raises(InputError, match=cause):
        trees.run(mock(40, np.random.default_rng(0)), **keywords)


@pytest.mark.parametrize(
    "flags", ["--over fe --distance manhattan --color [Mg/Fe]", "--outgroup MOCK9 -k 3 --color origin"]
)
def test_awkward_names_stay_text_everywhere(command, tmp_path, flags):
    names = ["=1+1", "<script>", "a'b\"c", "(x,y):z;", r"$\bad$", "twin", "twin"]
    table = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 12, rng=0).to_pandas()
    table.loc[:6, "id"], table["origin"] = names, np.resize(names, 12)
    table.to_csv(tmp_path / "stars.csv", index=False)
    status, output, _ = command(
        "tree",
        tmp_path / "stars.csv",
        *flags.split(),
        "--origin",
        "origin",
        "--redraws",
        20,
        "--no-verdict",
        "-o",
        tmp_path / "out",
    )
    assert (status, "bootstrap samples of the elements" in output) == (0, True)
    assert set(phylo.Tree.from_newick((tmp_path / "out/tree.nwk").read_text()).names) > {*names, "twin#2"}
    assert "<script>" not in (tmp_path / "out/report.html").read_text()
    assert pd.read_csv(tmp_path / "out/stars.csv")["id"][0] == "'=1+1"


@pytest.mark.parametrize(("models", "verdict"), [({"one": gce.DWARF_FID}, "one"), (gce.FIDUCIALS, "several")])
def test_the_verdict_comes_first(command, tmp_path, models, verdict):
    table = gce.mock_stars(gce.evolve(models), 100, errors=0.05, rng=0).to_pandas()
    table.assign(snr=np.where(table["origin"] == table["origin"][0], 50, 200)).to_csv(
        tmp_path / "stars.csv", index=False
    )
    output = command("tree", tmp_path / "stars.csv", "--redraws", 20, "-o", tmp_path / "out")[1]
    summary, several = json.loads((tmp_path / "out/summary.json").read_text()), verdict == "several"
    assert output.startswith(f"Histories: {verdict}.")
    assert summary["histories"]["verdict"] == verdict
    assert set(summary["files"]) <= {*report.FILES, "report.html"}
    assert ("history" in pd.read_csv(tmp_path / "out/stars.csv")) == several
    assert output.count("histories follow S/N") == several
