import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

from pychem import InputError, catalog, gce


def test_mock_stars_follow_their_shares_errors_and_cut_off():
    tracks = gce.evolve(gce.FIDUCIALS)
    options = {"shares": {"mw-fid": 9, "dwarf-fid": 1}, "quench": {"dwarf-fid": 3}, "errors": {"mg": 0.2, "default": 0}}
    stars = gce.mock_stars(tracks, 20_000, sampling="survivors", rng=0, **options)
    host, track = stars.where(stars["origin"] == "mw-fid"), tracks["mw-fid"]
    assert (len(host), stars["age"][len(host) :].min()) == (18_000, pytest.approx(9, abs=0.01))
    assert host["age"].mean() == pytest.approx(np.average(track.age, weights=track.survivors), abs=0.1)
    host = host.where(host["age"] < 11.8)  # Before that, the rows of the track are too far apart to join by lines.
    scatter = [
        np.std(host[f"[{name}/H]"] - np.interp(12 - host["age"], track.time, track.ratio(name))) for name in ("Mg", "O")
    ]
    assert scatter == pytest.approx([0.2, 0], abs=0.005)
    pd.testing.assert_frame_equal(
        catalog.read(stars.to_pandas()).abundances().to_pandas(), stars.abundances().to_pandas()
    )


@pytest.mark.parametrize("scheme", ["converged", "flexce"])
def test_stars_of_one_track_are_born_at_any_time(scheme):
    track = gce.evolve(gce.Model(gas_mass=0), elements="O Fe", end_time=0.6, scheme=scheme)
    stars = gce.mock_stars(track, np.int64(3000), rng=0)
    assert len(np.unique(stars["[Fe/H]"])) == 3000
    born = 0.6 - stars["age"]
    assert kstest(born[born > 0.06], "uniform", (0.06, 0.54)).pvalue > 0.01
    assert np.all(np.diff(stars["[Fe/H]"][np.argsort(born)]) > 0)


def test_ages_count_from_when_each_history_began():
    tracks = gce.evolve({"old": gce.DWARF_FID.replace(end_time=4, start_age=13), "disc": gce.MW_FID}, elements="Fe")
    assert not tracks["old"].sfr[tracks.time > 4.03].any()
    stars = gce.mock_stars(tracks, 4000, rng=0).to_pandas().groupby("origin")["age"].agg(["min", "max"])
    np.testing.assert_allclose(stars.loc[["old", "disc"]], [[9, 13], [0, 12]], atol=0.05)


def test_ratios_share_irons_error_as_the_catalogue_describes():
    track = gce.evolve(gce.MW_FID, elements="Mg Si Fe")
    true, seen = (
        gce.mock_stars(track, 20_000, rng=1, **errors).abundances(over="H")
        for errors in ({}, {"errors": {"Mg": 0.03, "Si": 0.06}, "iron_error": 0.1})
    )
    assert true.labels == seen.labels
    described = np.diag(seen.own_error[0] ** 2) + seen.iron_error[0] ** 2 * np.outer(seen.iron_share, seen.iron_share)
    np.testing.assert_allclose(np.cov((seen.values - true.values).T), described, atol=4e-4)
    assert described[0, 1] == pytest.approx(0.01)


def test_what_is_not_a_track_is_refused():
    with pytest.raises(InputError, match="evolve returns"):
        gce.mock_stars(gce.MW_FID, 10)
