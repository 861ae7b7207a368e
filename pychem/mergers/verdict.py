"""Judging real clusters against the simulations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit

from pychem import stats
from pychem.core.checks import Seed
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.mergers import evidence, probability
from pychem.mergers.imitation import imitate
from pychem.mergers.members import Members
from pychem.mergers.mocks import Mocks
from pychem.mergers.pools import Library, library
from pychem.mergers.sample import Sample, prepare
from pychem.mergers.validation import CLASSIFIERS, validation_engine
from pychem.nbody import Simulation

Features = Literal["motions", "ellipticity"]

#: Between these probabilities the verdict is "undecided".
UNLIKELY, LIKELY = 0.2, 0.8
#: How far past the mocks' range of profiles a cluster may lie, since their crowding is only a simple model.
PROFILE_MARGIN = 1.05


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Tabular):
    """Whether a cluster looks like a merger remnant, and how far that answer can be trusted.

    Parameters
    ----------
    members : Members
        The cluster as it was given.
    sample : Sample
        The stars that were used, with ``notes`` on any cut in magnitude and its ``limits``.
    withheld : str
        Why there is no verdict, or "" if there is one.
    probability : float, optional
        That it is a merger remnant, for even odds beforehand and the library's priors.
    against : dict of str to float
        That probability if the only alternative were "king" models, or were a "collapse".
    votes : dict of str to bool
        Whether each classifier prefers a merger to every alternative.
    error_rates : dict of str to float
        The share of wrong answers for mocks of this cluster from unseen runs, with the line at a probability of
        0.5: for "mergers", "king" and "collapse"; for "monolithic", the mean of the last two; and for "all", the
        mean of that and "mergers". "against_king" and "against_collapse" are the balanced errors of ``against``.
    measured : dict of str to float
        The cluster's features, under the names that they have in ``mocks.features``.
    age : float, optional
        The age of the simulations, in relaxation times.
    mocks : Mocks, optional
        The simulations, seen as this cluster was.
    mock_probabilities : numpy.ndarray, optional
        The probability that each mock got when its run was unseen.
    engine : pychem.stats.Engine, optional
        The engine of the classifiers.

    Examples
    --------
    >>> print(classify(Members("A handful", np.eye(2))))
    A handful: no verdict. It has too few stars: 2, of the 100 needed.
    """

    members: Members
    sample: Sample
    withheld: str = ""
    probability: float | None = None
    against: dict[str, float] = field(default_factory=dict)
    votes: dict[str, bool] = field(default_factory=dict)
    error_rates: dict[str, float] = field(default_factory=dict)
    measured: dict[str, float] = field(default_factory=dict)
    age: float | None = None
    mocks: Mocks | None = None
    mock_probabilities: np.ndarray | None = None
    engine: stats.Engine | None = None

    @property
    def stars(self) -> np.ndarray:
        """The positions of the stars that were used, in half-number radii."""
        return self.sample.places

    @property
    def features(self) -> Features:
        """What it rests on: "motions" for proper motions and shape, or "ellipticity" for shape alone."""
        return "motions" if self.sample.n_motions else "ellipticity"

    @property
    def merger_like(self) -> bool | None:
        """True above a probability of 0.8, False below 0.2, and None if it is undecided or withheld."""
        return None if self.probability is None or UNLIKELY <= self.probability <= LIKELY else self.probability > 0.5

    @property
    def answer(self) -> str:
        """One of "merger-like", "not merger-like", "undecided" and "withheld"."""
        words = {True: "merger-like", False: "not merger-like", None: "undecided"}
        return "withheld" if self.withheld else words[self.merger_like]

    @property
    def outside(self) -> list[str]:
        """The features in which the cluster lies beyond every mock."""
        known = self.mocks.features if self.mocks else {}
        return [name for name, each in known.items() if not each.min() <= self.measured[name] <= each.max()]

    def to_pandas(self) -> pd.DataFrame:
        """Make a table of one row. Those of several clusters have the same columns, for ``pandas.concat``.

        Returns
        -------
        pandas.DataFrame
            The verdict, its probabilities and errors, the stars used and the features; see docs/mergers.md.
        """
        rivals, limits = ("king", "collapse"), dict(self.sample.limits)
        numbers = {
            "probability": self.probability,
            **{f"probability_against_{each}": self.against.get(each) for each in rivals},
            "error": self.error_rates.get("all"),
            **{f"error_against_{each}": self.error_rates.get(f"against_{each}") for each in rivals},
            "age": self.age,
            **{f"faintest_for_{each}": limits.get(each) for each in ("shape", "motions")},
            **{name: self.measured.get(name) for name in evidence.WITH_MOTIONS | evidence.SHAPE_ALONE},
        }
        row = {
            "cluster": self.members.source,
            "verdict": self.answer,
            **{name: np.nan if value is None else value for name, value in numbers.items()},
            "members": len(self.members.positions),
            "stars_used": len(self.stars),
            "motions_used": self.sample.n_motions,
            "outside": " ".join(self.outside),
            "withheld": self.withheld,
        }
        return pd.DataFrame([row])

    def __str__(self) -> str:
        if self.probability is None:
            return f"{self.members.source}: no verdict. {self.withheld}"
        chance = f"{self.probability:.2f}".replace("0.00", "under 0.01").replace("1.00", "over 0.99")
        return f"{self.members.source}: {self.answer}. The probability that it is a merger remnant is {chance}."

    def __repr__(self) -> str:
        chance = "" if self.probability is None else f", probability={self.probability:.2f}"
        return f"Verdict({self.answer}{chance}, {len(self.stars):,} stars)"


def classify(
    members: Members,
    simulations: Library | Sequence[Simulation] | None = None,
    *,
    age: float | None = None,
    features: Features = "motions",
    rng: Seed = None,
    backend: stats.Backend = "auto",
) -> Verdict:
    """Say how probable it is that a cluster is a merger remnant, from its proper motions and its shape.

    The simulations are observed with the cluster's own star count, field, crowding and errors, and with patchy
    completeness. C5.0, kNN and an SVM learn from those mocks, and are calibrated on runs that they have not seen.

    Parameters
    ----------
    members : Members
        The cluster, as `read_members` gives it.
    simulations : Library or sequence of pychem.nbody.Simulation, optional
        What to learn from. The default is `library`, which takes minutes to simulate the first time. For many
        clusters, load that once and pass it.
    age : float, optional
        The time since the cluster formed or merged, in half-mass relaxation times, from 0.5 to the default of 2.
        A `Library` has its age already.
    features : {"motions", "ellipticity"}
        With "ellipticity", any proper motions are ignored.
    rng : int, numpy.random.Generator or None
        The seed of the mocks. The library does not depend on it.
    backend : {"auto", "r", "python"}
        The engine of the classifiers.

    Returns
    -------
    Verdict
        The probability and its error rates, or the reason why they are withheld.

    References
    ----------
    Pasquato & Chung (2016), arXiv:1602.00993, for the question and the classifiers.

    Examples
    --------
    >>> import tempfile
    >>> from pychem import mergers, nbody
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     small = mergers.library(mergers.library_runs(8, n_stars=200), folder)
    >>> x, v = nbody.King(5).sample(500, rng=1)
    >>> classify(Members("A King model", x[:, :2], motions=v[:, :2]), small, rng=1).features
    'motions'
    """
    if not isinstance(members, Members):
        raise InputError("classify takes a cluster's Members. mergers.read_members makes them from a table.")
    if features not in ("motions", "ellipticity"):
        raise InputError(f"features must be motions or ellipticity, not {features!r}.")
    if isinstance(simulations, Library) and age is not None:
        raise InputError("A Library has its age already. Give age to mergers.library instead.")
    sample = prepare(members, features == "motions")
    if sample.problem:
        return Verdict(members, sample, sample.problem)
    engine = validation_engine(backend, 30 * probability.FOLDS)
    runs = simulations if isinstance(simulations, Library) else library(simulations, age=age)
    if sample.n_motions and not runs.has_velocities:
        sample = prepare(members, False).noting("Some simulations have no velocities, so no proper motions were used.")

    gauge, mocks = evidence.Gauge(sample), imitate(sample, runs, np.random.default_rng(rng))
    own = gauge.features(sample.places, sample.motions)
    odds = probability.learn(mocks, own[np.newaxis], engine.name)
    verdict = Verdict(
        members,
        sample,
        _not_covered(mocks, own, evidence.profile(sample.places)),
        error_rates=probability.error_rates(mocks, odds.unseen),
        measured=dict(zip(gauge.names, own.tolist(), strict=True)),
        age=runs.age,
        mocks=mocks,
        mock_probabilities=probability.combined(odds.unseen),
        engine=engine,
    )
    if verdict.withheld:
        return verdict
    return replace(
        verdict,
        probability=float(probability.combined(odds.queries)[0]),
        against={rival: float(expit(each[0])) for rival, each in odds.queries.items()},
        votes=dict(zip(CLASSIFIERS, odds.votes[0].tolist(), strict=True)),
    )


def _not_covered(mocks: Mocks, own: np.ndarray, profile: float) -> str:
    outside = "It lies outside what the simulations cover: "
    low, high = mocks.profile.min(), mocks.profile.max()
    if not low / PROFILE_MARGIN <= profile <= high * PROFILE_MARGIN:
        return outside + (
            f"three quarters of its stars lie within {profile:.2f} half-number radii, against {low:.2f} to {high:.2f} "
            "in the mocks. Field stars, a small field or an incomplete centre can do that."
        )
    x = np.column_stack(list(mocks.features.values()))
    x, own = x / x.std(axis=0), own[np.newaxis] / x.std(axis=0)
    gap = cdist(own, x).min()
    if all(cdist(x[mocks.run == run], x[mocks.run != run]).min(axis=1).max() < gap for run in set(mocks.run)):
        return outside + "its features are farther from every mock's than any mock's are from those of the other runs."
    return ""
