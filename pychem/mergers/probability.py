"""From the paper's three classifiers to a calibrated probability.

Mergers are set against each rival kind in turn. The classifiers score mocks of runs that they have not seen, and a
logistic regression on those scores gives the odds. The odds against the rivals then combine by Bayes' rule.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from scipy.special import expit, logit, logsumexp
from sklearn.linear_model import LogisticRegression

from pychem import stats
from pychem.core.tasks import in_threads
from pychem.mergers.mocks import Mocks

FOLDS = 5
#: The paper's 5 neighbours would give too coarse a share of votes, and its SVM's kernel follows the noise.
NEIGHBOURS, KERNEL_WIDTH = 41, 0.3
#: A tree's and the neighbours' scores jump from seed to seed. Scaled down, they cost more under the regression's
#: penalty, and so get weight only where they add to what the SVM knows.
COARSE = 0.1


class Odds(NamedTuple):
    #: By rival kind, the log odds of a merger: for each mock when its run was unseen, and for each query.
    unseen: dict[str, np.ndarray]
    queries: dict[str, np.ndarray]
    #: By (query, classifier): whether it prefers a merger to every rival.
    votes: np.ndarray


def combined(log_odds: dict[str, np.ndarray]) -> np.ndarray:
    """The probability of a merger, where beforehand it is a half and the rival kinds share the other half."""
    return expit(-logsumexp(-np.array(list(log_odds.values())), axis=0, b=1 / len(log_odds)))


def learn(mocks: Mocks, queries: np.ndarray, backend: stats.Backend) -> Odds:
    x = np.column_stack(list(mocks.features.values()))
    x, queries = ((each - x.mean(axis=0)) / x.std(axis=0) for each in (x, queries))
    rivals, fold = sorted(set(mocks.kind.tolist()) - {"merger"}, reverse=True), _folds(mocks)
    trials = list(itertools.product(rivals, range(fold.max() + 1)))

    def attempt(trial: tuple[str, int]) -> np.ndarray:
        train = (mocks.is_merger | (mocks.kind == trial[0])) & (fold != trial[1])
        return _scores(x[train], mocks.is_merger[train], np.vstack([queries, x[fold == trial[1]]]), backend)

    scores = dict(zip(trials, in_threads(attempt, trials), strict=True))
    odds = Odds({}, {}, np.ones((len(queries), 3), bool))
    for rival in rivals:
        unseen, own = np.empty((len(x), 3)), np.zeros((len(queries), 3))
        for k in range(fold.max() + 1):
            unseen[fold == k] = scores[rival, k][len(queries) :]
            own += scores[rival, k][: len(queries)] / (fold.max() + 1)
        pair = mocks.is_merger | (mocks.kind == rival)
        label = mocks.is_merger[pair]
        # The weights add up to the number of runs, so that a few runs cannot make a confident probability.
        weights = len(set(mocks.run[pair])) / 2 / np.bincount(label)[label.astype(int)]
        calibration = LogisticRegression(tol=1e-8).fit(unseen[pair], label, weights)
        odds.unseen[rival], odds.queries[rival] = map(calibration.decision_function, (unseen, own))
        odds.votes[:] &= own > 0
    return odds


def error_rates(mocks: Mocks, unseen: dict[str, np.ndarray]) -> dict[str, float]:
    """On unseen runs, with the line drawn at even odds. `Verdict` explains the keys."""
    wrong = (combined(unseen) > 0.5) != mocks.is_merger
    by_rival = {rival: wrong[mocks.kind == rival].mean() for rival in unseen}
    missed, false = wrong[mocks.is_merger].mean(), np.mean(list(by_rival.values()))
    against = {
        f"against_{rival}": ((odds[mocks.is_merger] <= 0).mean() + (odds[mocks.kind == rival] > 0).mean()) / 2
        for rival, odds in unseen.items()
    }
    rates = {"all": (missed + false) / 2, "mergers": missed, "monolithic": false, **by_rival, **against}
    return {name: float(rate) for name, rate in rates.items()}


def reliability(mocks: Mocks, chances: np.ndarray) -> pd.DataFrame:
    """In ten bins of the stated probability: its mean, and the share of mergers where half of all mocks are."""
    kinds, index, counts = np.unique(mocks.kind, return_inverse=True, return_counts=True)
    weights = np.where(mocks.is_merger, 1, 1 / (len(kinds) - 1)) / counts[index]
    table = pd.DataFrame({"stated": chances * weights, "mergers": mocks.is_merger * weights, "weight": weights})
    sums = table.groupby((10 * chances).astype(int).clip(max=9)).sum()
    return sums[["stated", "mergers"]].div(sums["weight"], axis=0)


def _folds(mocks: Mocks) -> np.ndarray:
    """Each kind's runs are dealt out in turn."""
    fold = np.empty(len(mocks.run), int)
    for kind in set(mocks.kind):
        fold[mocks.kind == kind] = np.unique(mocks.run[mocks.kind == kind], return_inverse=True)[1] % FOLDS
    return fold


def _scores(train: np.ndarray, is_merger: np.ndarray, test: np.ndarray, backend: stats.Backend) -> np.ndarray:
    """By (test row, classifier), positive for a merger."""
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        tree = stats.C50(backend=backend).fit(train, is_merger)
        near = stats.KNN(k=NEIGHBOURS, backend=backend).fit(train, is_merger)
        machine = stats.SVM(gamma=KERNEL_WIDTH / train.shape[1], backend=backend).fit(train, is_merger)
        share = np.where(near.predict(test), winning := near.winning_share(test), 1 - winning)
        shares = np.column_stack([tree.predict_proba(test)[:, 1], share]).clip(0.01, 0.99)
        return np.column_stack([COARSE * logit(shares), machine.decision_function(test)])
