"""From a table to the stars that a verdict rests on."""

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord

from pychem import InputError, mergers, nbody
from pychem.mergers.evidence import Gauge
from pychem.mergers.sample import prepare

KING = nbody.Cluster(5, 8000).sample(0)
X, V = KING.positions[:, :2], KING.velocities[:, :2] / KING.velocities.std()
MAGNITUDES = np.random.default_rng(5).uniform(15, 20, len(X))


def measured(members):
    gauge = Gauge(sample := prepare(members))
    return dict(zip(gauge.names, gauge.features(sample.places, sample.motions), strict=True))


@pytest.mark.parametrize(
    ("column", "members"),
    [
        ([0.99] * 500 + [0.1] * 99 + [99.9], 500),
        ([0.99] * 500 + [0.1] * 99 + [9.99], 500),
        ([0.99] * 200 + [99.9] * 400, 200),
        ([0.99] * 500 + [37.0, -1.0], 500),
        ([99.9] * 500 + [95.0] * 50 + [0.3, 0.95, 999], 550),
        ([99] * 500 + [0] * 100, 500),
        ([True] * 500 + [False] * 100, 500),
    ],
)
def test_a_stray_value_does_not_make_probabilities_percentages(column, members):
    found = mergers.read_members(pd.DataFrame({"x": X[: len(column), 0], "y": X[: len(column), 1], "Pmem": column}))
    assert len(found.positions) == members == len(column) - sum(cut.removed for cut in found.cuts)


@pytest.mark.parametrize(
    "names",
    [
        "pmra pmdec pmra_error pmdec_error pmra_pmdec_corr phot_g_mean_mag",
        "pmRA pmDE e_pmRA e_pmDE pmRApmDEcor Gmag",
        "pmra pmdec pmrae pmdece pmcorr g_mag",
    ],
)
def test_the_columns_of_gaia_tables_are_found(names):
    table = pd.DataFrame([[1, 2, 0.1, 0.2, 0.3, 17]] * 3, columns=names.split())
    table = table.assign(ra=[10, 10.0001, 10.0002], dec=0.0, RUWE=[1, 1, 2], snr=[9, 1, 9])
    found = mergers.read_members(table, where="snr > 5")
    assert found.to_pandas().iloc[0, 2:].tolist() == pytest.approx([1, 2, 0.1, 0.2, 0.3, 17])
    assert found.has_motion.tolist() == [True, False]
    without_errors = mergers.read_members(table.drop(columns=names.split()[2]))
    assert without_errors.motions is None and "were not used" in " ".join(without_errors.notes)


def test_a_fast_cluster_near_the_pole_and_across_ra_zero_keeps_its_own_shape_and_motions():
    centre = SkyCoord(0 * u.deg, -80 * u.deg, 5 * u.kpc)
    towards, north = (SkyCoord(0 * u.deg, dec * u.deg).cartesian.xyz.value for dec in (-80, 10))
    axes = np.array([[0, 1, 0], north, towards])
    x = centre.cartesian.xyz + KING.positions @ axes * 10 * u.pc
    v = (KING.velocities * 5 + [300, -200, 490]) @ axes * u.km / u.s
    sky = SkyCoord(*x.T, **dict(zip(("v_x", "v_y", "v_z"), v.T, strict=True)), representation_type="cartesian")
    sky.representation_type, sky.differential_type = "spherical", "sphericalcoslat"
    table = {"ra": sky.ra.deg, "dec": sky.dec.deg, "pmra": sky.pm_ra_cosdec.value, "pmdec": sky.pm_dec.value}
    # The cluster's depth spreads its own motion by a tenth of the dispersion, which only a distance would undo.
    found = measured(mergers.read_members(pd.DataFrame(table).assign(e_pmra=0.0, e_pmdec=0.0)))
    assert found == pytest.approx(measured(mergers.Members("flat", X, motions=V)), abs=0.035)


def test_rotation_and_anisotropy_are_recovered_through_correlated_and_understated_errors():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200_000, 2))
    outward = x / np.hypot(*x.T)[:, np.newaxis]
    radial, tangential = rng.normal([[0], [0.4]], [[1.2], [0.6]], (2, len(x)))
    errors, (a, b) = rng.uniform(0.1, 1.5, (len(x), 1)) * [1, 0.7], rng.normal(size=(2, len(x)))
    v = radial[:, np.newaxis] * outward + tangential[:, np.newaxis] * outward[:, ::-1] * [1, -1]
    v += 1.2 * errors * np.column_stack([a, 0.6 * a + 0.8 * b]) + 30 + 0.5 * x
    found = list(measured(mergers.Members("a", x, motions=v, errors=errors, correlations=0.6)).values())
    squares = 1.2**2, 0.6**2 + 0.4**2
    assert found[:2] == pytest.approx([0.4 / np.mean(squares) ** 0.5] * 2, abs=0.01)
    assert found[2:6] == pytest.approx([np.subtract(*squares) / sum(squares)] * 4, abs=0.03)


def test_the_outline_of_the_field_is_not_taken_for_the_shape_of_the_cluster():
    strip = X[(X[:, 1] > -1) & (X[:, 1] < 1.4)]
    assert mergers.ellipticity(strip)[-1] > 0.15 > 0.05 > measured(mergers.Members("a", strip))["ellipticity"]


def test_stars_that_agree_are_seldom_cut():
    rng, cut = np.random.default_rng(1), 0
    for _ in range(40):
        rows, errors = rng.choice(len(X), 1500, replace=False), 10 ** (0.25 * (MAGNITUDES[:1500] - 19))
        v = V[rows] + errors[:, np.newaxis] * rng.normal(size=(1500, 2))
        sample = prepare(mergers.Members("a", X[rows], motions=v, errors=errors, magnitudes=MAGNITUDES[:1500]))
        cut += bool(sample.limits or sample.problem)
    assert cut <= 2


def test_faint_stars_lost_on_two_sides_are_cut_or_the_verdict_withheld():
    def with_losses(chance):
        kept = (np.abs(X[:, 0]) > np.abs(X[:, 1])) | (np.random.default_rng(6).random(len(X)) > chance)
        return prepare(mergers.Members("a", X[kept], magnitudes=MAGNITUDES[kept]))

    cut = with_losses(0.8 * (MAGNITUDES > 18))
    assert 17.5 < dict(cut.limits)["shape"] < 18.5 and "were cut" in cut.notes[0] and not cut.problem
    assert "at every cut in magnitude" in with_losses(1 - np.exp(-0.8 * (MAGNITUDES - 15))).problem


def test_motions_of_faint_stars_with_hidden_errors_are_cut():
    v = V + 1.5 * (MAGNITUDES > 18)[:, np.newaxis] * np.random.default_rng(6).normal(size=V.shape)
    sample = prepare(mergers.Members("a", X, motions=v, errors=0.1, magnitudes=MAGNITUDES))
    assert 17.5 < dict(sample.limits)["motions"] < 18.5 and len(sample.places) > 7500 > 5500 > sample.n_motions


def test_motions_that_are_all_error_are_not_used():
    sample = prepare(mergers.Members("a", X, motions=V + 30 * np.random.default_rng(6).normal(size=V.shape), errors=30))
    assert not sample.n_motions and "were not used" in sample.notes[-1]


@pytest.mark.parametrize(
    ("positions", "cause"),
    [
        (X[:50], "too few"),
        (np.random.default_rng(0).random((2000, 2)), "outside"),
        (np.ones((200, 2)), "one place"),
        (X[:, [0, 0]], "one line"),
    ],
)
def test_there_is_no_verdict_without_grounds(positions, cause):
    verdict = mergers.classify(mergers.Members("x", positions))
    assert cause in verdict.withheld and verdict.merger_like is verdict.probability is None


@pytest.mark.parametrize("options", [{"positions": KING.positions}, {"motions": V[:9]}, {"errors": [1, 2, 3]}])
def test_arrays_of_the_wrong_shape_are_refused(options):
    with pytest.raises(InputError, match="must have"):
        mergers.Members("a", **{"positions": X} | options)


def test_m2_is_cut_in_magnitude_and_ngc_288_is_not(shared):
    m2, ngc288 = (mergers.read_members(shared / "data/clusters" / name) for name in ("NGC_7089_M_2.txt", "NGC_288.txt"))
    assert (len(m2.positions), len(ngc288.positions)) == (8863, 10_591)
    assert "shape" in dict(prepare(m2).limits) and "shape" not in dict(prepare(ngc288).limits)
