"""What `pychem cluster` says, writes and refuses."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from pychem import catalog, populations
from pychem.report.populations import figures, findings
from pychem.studies import populations as study


def table(n=240, trend=0.0):
    """Two populations in [Mg/Fe] and [Si/Fe]. With a trend, there are also false dwarfs and giants."""
    rng, thick = np.random.default_rng(0), np.arange(n) % 3 == 0
    hot = rng.random(n) < 0.5
    teff = 4500 + 1500 * hot + rng.normal(0, 100, n)
    columns = {"id": [f"s{k}" for k in range(n)], "ra": np.linspace(10, 20, n), "dec": -5.0, "teff": teff}
    offsets = {"fe_h": 0, "mg_fe": 0.3 * thick, "si_fe": 0.3 * thick, "ca_fe": trend * hot, "ni_fe": trend * hot}
    for name, offset in offsets.items():
        columns |= {name: offset + rng.normal(0, 0.03, n), f"e_{name}": 0.01}
    return pd.DataFrame(columns).assign(disc=np.where(thick, "thick", "thin"))


def run(stars, **options):
    return study.run(catalog.read(stars), redraws=10, verdict=False, rng=0, **options)


def test_the_tables_carry_the_stars_and_the_scores_their_chance_levels(command, tmp_path):
    stars = table()
    stars.to_csv(tmp_path / "stars.csv", index=False)
    stars[:6].to_csv(tmp_path / "new.csv", index=False)
    flags = ["--origin", "disc", "--elements", "Fe,Mg,[Si/Ca]", "--assign", tmp_path / "new.csv", "--redraws", 10]
    status, printed, errors = command("cluster", tmp_path / "stars.csv", "-o", tmp_path / "out", *flags)
    assert status == 0, errors
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    groups, assigned = (pd.read_csv(tmp_path / f"out/{name}.csv") for name in ("groups", "assigned"))
    assert printed.startswith(f"Histories: {summary['histories']['verdict']}.")
    assert "The stars form 2 groups: 80 and 160 stars" in printed
    assert summary["origins"]["adjusted_rand_index"] == 1
    assert abs(summary["origins"]["chance"]["adjusted_rand_index"]) < 0.02
    assert groups.columns[:4].tolist() == ["id", "row", "group", "probability"]
    np.testing.assert_allclose(groups[["ra", "[Si/Ca]"]].T, [stars["ra"], stars["si_fe"] - stars["ca_fe"]], atol=1e-7)
    assert assigned[["group", "ra"]].equals(groups[["group", "ra"]][:6])


def test_groups_that_follow_teff_are_named_first_and_go_with_detrending():
    stars = table(trend=0.4)
    before, after = run(stars), run(stars, detrend="Teff")
    assert (before.k, after.k) == (4, 2)
    assert findings(before)[0].startswith("Caution: the groups follow Teff")
    assert "Their number went from 4 to 2" in " ".join(findings(after))


def test_a_cut_that_empties_a_known_origin_says_so():
    stars = table()
    stars.loc[:9, ["disc", "ca_fe"]] = "halo", np.nan
    assert "halo (10 stars)" in findings(run(stars, origin="disc", elements="Fe,Mg,Ca"))[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--redraws", 1_000_000_000], "10,000"),
        (["-k", 101], "k must be"),
        (["--subsample", 5], "subsample"),
        (["--within", 1, -1], "lower and a higher"),
        (["--origin", "galaxy"], "galaxy"),
        (["--detrend", "logg"], "logg"),
        (["--assign", "new.csv"], "have no [Ca/Fe]"),
        (["--assign", "stars.csv", "--detrend", "Teff"], "detrending"),
    ],
)
def test_refusals_come_before_the_work(command, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(populations, "ward", lambda *_, **__: pytest.fail("The work began."))
    table().to_csv("stars.csv", index=False)
    table().drop(columns=["ca_fe", "e_ca_fe"]).to_csv("new.csv", index=False)
    status, _, errors = command("cluster", "stars.csv", "-o", "out", *flags)
    assert status != 0
    assert message in errors
    assert not (tmp_path / "out").exists()


def test_the_labels_of_small_groups_do_not_overprint():
    stars = table()
    stars.loc[:7, "ni_fe"] = np.arange(1, 9) ** 2 * 0.5
    stars.loc[:7, "ca_fe"] = np.arange(8, 0, -1) % 3 * 9.0
    result = run(stars, k=12, within=None)
    assert np.bincount(result.groups)[1:].min() == 1
    for figure in (figures.hierarchy(result, result.found), figures.all_planes(result, result.found)):
        figure.draw_without_rendering()
        boxes = [text.get_window_extent() for ax in figure.axes for text in ax.texts] or [
            ax.get_tightbbox() for ax in figure.axes
        ]
        assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
