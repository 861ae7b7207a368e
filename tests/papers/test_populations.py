import json

import numpy as np
import pandas as pd
import pytest

from pychem import catalog, populations
from pychem.studies import populations as study


def cluster(command, folder, *arguments):
    status, _, errors = command("cluster", *arguments, "-o", folder)
    assert status == 0, errors
    return json.loads((folder / "summary.json").read_text()), pd.read_csv(folder / "groups.csv")


def test_the_red_clump(command, shared, tmp_path):
    summary, groups = cluster(command, tmp_path, shared / "data/apogee/rc_dr14_27238.fits")
    assert np.round(summary["cumulative_variance"][1:3], 3).tolist() == [0.462, 0.531]
    assert groups["group"].value_counts().to_dict() == {1: 2340, 2: 24_898}
    assert (summary["histories"]["verdict"], summary["histories"]["count"]) == ("several", 2)
    assert all(group["stable"] for group in summary["groups"])
    assert 0.9 < (groups["probability"] >= 0.9).mean() < 1
    assert summary["paper"]["gap_k"] == groups["paper_group"].max() == study.PAPER.gap_k
    assert [group["stars"] for group in summary["paper"]["groups"] if group["repeats"]] == [2340]
    assert [sizes[0] for sizes in summary["two_groups_embedded"].values()] == [2240, 2522]
    assert "Skipped. The tests and figures of age" in (tmp_path / "report.html").read_text()


def test_the_harps_stars_form_two_groups_and_the_papers_ten_follow_teff(shared):
    result = study.run(catalog.read(shared / "data/abundances/DelgadoMena20172019.fits"), verdict=False, rng=0)
    assert result.k == 2
    assert (result.stars["pop"][result.groups == 1] == "thin").mean() < 0.1
    assert not any(each.explains for each in result.review.systematics)
    assert "Teff" in [each.name for each in result.paper_review.systematics if each.explains]


@pytest.mark.parametrize("flags", [[], ["--require-age"]])
def test_the_kepler_stars_hold_three_ages(command, shared, tmp_path, flags):
    summary, _ = cluster(
        command, tmp_path, shared / "data/apogee/rc_dr14_kepler_ages.csv", "-k", 3, "--redraws", 5, *flags
    )
    assert (summary["distinct_ages"]["k"], summary["distinct_ages"]["stars"]) == (3, 1217)


def test_a_metal_poor_sample_is_not_cut_away(shared):
    result = study.run(catalog.read(shared / "data/abundances/kirby11.txt"), redraws=5, verdict=False, rng=0)
    assert len(result.stars) == 1220
    assert "was not made" in result.stars.notes[-1]


def test_without_a_file_it_says_that_the_stars_are_simulated(command, tmp_path):
    assert "simulated" in cluster(command, tmp_path, "--redraws", 5)[0]["inputs"]["source"]


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_the_smallest_tables_still_get_a_report(command, tmp_path, columns):
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 0.1, (3, 4)), columns=["ba_h", "eu_h", "y_h", "sr_h"])
    table.iloc[:, :columns].to_csv(tmp_path / "stars.csv", index=False)
    assert len(cluster(command, tmp_path / "out", tmp_path / "stars.csv")[1]) == 3


def test_both_engines_give_the_same_study(r):
    ours, theirs = (
        study.run(study.mock_disc(300, rng=0), redraws=20, verdict=False, rng=1, backend=backend)
        for backend in ("python", "r")
    )
    pd.testing.assert_frame_equal(ours.to_pandas(), theirs.to_pandas())
    np.testing.assert_array_equal(ours.paper.ages.draws, theirs.paper.ages.draws)


def test_a_cut_has_a_group_for_every_star_given():
    stars = catalog.read(pd.DataFrame({"fe_h": [0, 0.1, np.nan, 1, 1.1, 1.2], "age": [9, 8, 5, 1, 2, 3]}))
    hierarchy = populations.ward(stars, backend="python")
    assert hierarchy.cut(2).tolist() == [2, 2, 0, 1, 1, 1]
    assert hierarchy.cut(2, order_by=stars["age"]).tolist() == [1, 1, 0, 2, 2, 2]
