"""Verdicts from a small library. benchmarks/trials/mergers.py measures those from the whole one."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pychem import InputError, mergers, nbody, report
from pychem.mergers import imitation, priors, probability
from pychem.mergers.sample import prepare

SIZE = 32


@pytest.fixture(scope="module", autouse=True)
def small():
    runs = mergers.library_runs(SIZE, n_stars=400)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imitation, "MOCKS_OF_A_KIND", 160)
        patch.setattr(mergers, "library_runs", lambda size: runs[:size])
        yield mergers.library(runs, age=1)


def king(n=3000, flat=1.0, rotation=0.0, seed=0):
    stars = nbody.Cluster(5, n, rotation=rotation).sample(seed)
    motions = stars.velocities[:, :2] + np.random.default_rng(seed + 1).normal(0, 0.1, (n, 2))
    return mergers.Members("king", stars.positions[:, :2] * [1, flat], motions=motions, errors=0.1)


def radial(members):
    """With orbits that are more radial farther out, as violent relaxation leaves them."""
    place = members.positions @ [1, 1j]
    own = members.motions @ [1, 1j] * np.conj(place) / abs(place)
    motion = (own.real + 1j * own.imag / np.sqrt(1 + (abs(place) / 1.4) ** 2)) * place / abs(place)
    return replace(members, motions=np.column_stack([motion.real, motion.imag]), errors=0.0)


def test_the_library_is_always_the_same_and_follows_its_priors():
    runs = priors.library_runs()
    assert runs[:8] == priors.library_runs(8)
    assert pd.Series([run.kind for run in runs]).value_counts().tolist() == [200, 100, 100]
    # Stored runs are found by their settings, so a change to these would orphan users' libraries.
    assert (runs[0].impact, runs[0].forces[0].jacobi_radius, runs[0].start, runs[0].interval) == (
        1.627,
        11.15,
        21.5,
        1.43,
    )
    radii = [run.forces[0].jacobi_radius for run in runs]
    assert (min(radii), max(radii)) == pytest.approx((4, 20), rel=0.02)
    assert np.ptp([run.relaxation_time for run in runs]) < 0.5


def test_a_flat_rotating_king_model_is_no_merger_and_radial_orbits_are_more_like_one(small):
    spinning, falling = (mergers.classify(each, small, rng=0) for each in (king(flat=0.9, rotation=1), radial(king())))
    assert not spinning.merger_like and falling.against["king"] > spinning.against["king"] + 0.2
    assert set(spinning.mocks.n_stars) == {len(spinning.stars)}
    assert falling.error_rates["against_king"] < 0.25


def test_positions_alone_err_more_and_leave_a_round_cluster_undecided(small):
    with_motions, alone = (mergers.classify(king(), small, features=each, rng=0) for each in ("motions", "ellipticity"))
    assert alone.error_rates["against_king"] > with_motions.error_rates["against_king"] + 0.05
    assert (alone.answer, alone.merger_like, alone.features) == ("undecided", None, "ellipticity")


def test_where_the_kinds_are_alike_the_probability_is_even_and_the_error_that_of_guessing():
    rng = np.random.default_rng(0)
    kind = np.tile(["merger", "king", "merger", "collapse"], 25).repeat(6)
    # Each run has a place of its own, which a test on snapshots would take for skill.
    x = rng.normal(size=(100, 4)).repeat(6, axis=0) + rng.normal(0, 0.1, (600, 4))
    mocks = mergers.Mocks(np.arange(100).repeat(6).astype(str), kind, x[:, 0], x[:, 0], dict(enumerate(x.T)))
    odds = probability.learn(mocks, rng.normal(size=(200, 4)), "python")
    assert np.mean(np.abs(probability.combined(odds.queries) - 0.5) < 0.3) > 0.95
    assert probability.error_rates(mocks, odds.unseen)["all"] > 0.35


def test_the_probability_is_that_of_bayes_rule_where_that_is_known():
    rng, centres = np.random.default_rng(0), {"merger": [0, 0], "king": [2, 0], "collapse": [0, 1.5]}
    kind = np.repeat(list(centres), 1000)
    x, queries = rng.normal([centres[each] for each in kind]), rng.normal(0.5, 1, (300, 2))
    mocks = mergers.Mocks(np.arange(len(x)).astype(str), kind, x[:, 0], x[:, 0], dict(enumerate(x.T)))
    merger, *rivals = (np.exp(-((queries - each) ** 2).sum(axis=1) / 2) for each in centres.values())
    found = probability.combined(probability.learn(mocks, queries, "python").queries)
    assert np.abs(found - merger / (merger + np.mean(rivals, axis=0))).mean() < 0.04


def test_mocks_have_the_field_the_crowding_and_the_errors_of_the_cluster(small):
    members, rng = king(12_000), np.random.default_rng(5)
    radius = np.hypot(*members.positions.T)
    kept = (rng.random(len(radius)) < radius**2) & (radius < 3)
    errors = 0.3 / radius[kept]
    motions = members.motions[kept] + errors[:, np.newaxis] * rng.normal(size=(kept.sum(), 2))
    sample = prepare(mergers.Members("a", members.positions[kept], motions=motions, errors=errors))
    observer = imitation.Observer(sample, rng)
    seen = np.array([observer.see(pool, imitation.directions(1, rng)[0], rng) for pool in small.pools])
    radii = np.linalg.norm(seen[:, 0], axis=2)
    quantiles = np.quantile(radii / np.median(radii, axis=1, keepdims=True), [0.25, 1], axis=1).mean(axis=1)
    assert quantiles == pytest.approx(np.quantile(sample.radii, [0.25, 1]), rel=0.05)
    for part in (slice(300), slice(-1000, None)):
        assert seen[:, 1, part].std() == pytest.approx(sample.motions[part].std(), rel=0.12)


def test_king_models_are_also_seen_spinning_as_fast_as_they_can(small):
    pool = next(each for each in small.pools if each.kind == "king")
    before, after = (np.cross(each.positions.T, each.velocities.T) for each in (pool, imitation.spun_up(pool)))
    assert np.mean(after @ after.sum(axis=0) > 0) > 0.95 > np.mean(before @ before.sum(axis=0) > 0)
    np.testing.assert_allclose(*(np.linalg.norm(each, axis=1) for each in (before, after)), atol=1e-4)


def test_a_cluster_unlike_every_mock_gets_no_verdict(small):
    members = king()
    spun = members.motions + 4 * members.positions[:, ::-1] * [1, -1] * np.hypot(*members.positions.T)[:, None] ** -1
    verdict = mergers.classify(replace(members, positions=members.positions * [1, 0.25], motions=spun), small, rng=0)
    assert "outside" in verdict.withheld and "m2" in verdict.outside and verdict.probability is None


def test_both_engines_give_the_same_probability(r, small):
    ours, theirs = (mergers.classify(king(), small, rng=0, backend=each) for each in ("python", "r"))
    assert (theirs.engine.name, theirs.votes) == ("r", ours.votes)
    assert theirs.probability == pytest.approx(ours.probability, abs=2e-3)


def test_runs_without_velocities_give_a_verdict_on_shape(small):
    pools = [each._replace(velocities=each.velocities * np.nan) for each in small.pools]
    verdict = mergers.classify(king(), mergers.Library(tuple(pools)), rng=0)
    assert verdict.features == "ellipticity" and "no velocities" in verdict.sample.notes[-1]


def test_a_report_holds_the_probability(small, tmp_path):
    verdict = mergers.classify(king(), small, rng=0)
    assert "violent relaxation" in report.write(verdict, tmp_path).read_text()
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["probability"], summary["merger_like"]) == (verdict.probability, verdict.merger_like)
    assert set(summary["files"]) == {*report.mergers.VERDICT_FILES, "report.html"}


def test_many_clusters_give_one_table_from_one_library_whatever_the_seed(command, small, tmp_path):
    for name, members in {"a": king(), "b": king(rotation=1), "c": king(150)}.items():
        members.to_pandas().assign(snr=np.arange(len(members.positions))).to_csv(tmp_path / name, index=False)
    np.savetxt(tmp_path / "own.dat", nbody.Cluster(4, 2000).sample(0).to_pandas().iloc[:, :7])
    (tmp_path / "own.toml").write_text('[[run]]\nname = "own"\nmerger = false\nfiles = "own.dat"')
    stored = set(nbody.default_folder().iterdir())
    flags = "--library-size", SIZE, "--add", tmp_path / "own.toml", "--age", 1, "--seed", 7, "--where", "snr >= 100"
    status, output, _ = command(
        "mergers", "classify", *(tmp_path / name for name in "abc"), *flags, "-o", tmp_path / "o"
    )
    table, summary = pd.read_csv(tmp_path / "o/verdicts.csv"), json.loads((tmp_path / "o/summary.json").read_text())
    assert (status, table["cluster"].tolist(), table["members"].tolist()) == (0, list("abc"), [2900, 2900, 50])
    assert table["probability"].notna().tolist() == [True, True, False] and "c: no verdict" in output
    assert summary["clusters"][1]["inputs"]["runs"] == SIZE + 1 and table["age"][0] == pytest.approx(1, abs=0.02)
    assert set(nbody.default_folder().iterdir()) == stored


def test_an_age_that_the_library_lacks_is_refused_before_the_work():
    with pytest.raises(InputError, match=r"covers ages from 0\.5 to 2"):
        mergers.classify(king(), age=5)
