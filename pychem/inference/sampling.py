"""Sampling the posterior with emcee, whose proposals start from the peaks that the search found and then learn."""

from functools import partial
from typing import NamedTuple

import numpy as np

from pychem.core import progress
from pychem.inference.climbing import Climb, log_posterior
from pychem.inference.diagnostics import effective_size, r_hat
from pychem.inference.likelihood import Likelihood
from pychem.inference.proposals import MEMORIES, Mixture
from pychem.inference.search import HOPELESS, MOST_STEPS

CHAINS = 16
#: The most draws of a chain that are kept. Longer chains are thinned.
MOST_DRAWS = 2000
WORST_R_HAT = 1.05
MOST_PARTS = 12
#: Sampling gives up after this many evaluations for each effective sample wanted, or this many terms in all.
MOST_TRIES, MOST_TERMS = 400, 1e13
TERMS_A_SECOND = 1e10


class Chains(NamedTuple):
    #: By (chain, draw, parameter), in the prior's normal deviates.
    deviates: np.ndarray
    #: The highest point known.
    peak: np.ndarray
    evaluations: int


def sample(likelihood: Likelihood, peaks: list[Climb], wanted: int, rng: np.random.Generator) -> Chains:
    """Run in rounds, each with proposals fitted to those before, until every parameter has ``wanted`` effective
    samples. The first quarter is left out."""
    import emcee

    mixture, size = _around(likelihood, peaks), len(likelihood.names)
    move = _Move(mixture, rng)
    density = partial(log_posterior, likelihood)
    sampler = emcee.EnsembleSampler(CHAINS, size, density, vectorize=True, moves=emcee.moves.MHMove(move))
    sampler.random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    state = emcee.State(_first_points(likelihood, mixture, rng))
    most = int(max(min(MOST_TRIES * max(wanted, 300), MOST_TERMS / likelihood.terms), 3000)) // CHAINS
    progress.expect(10 * wanted * likelihood.terms / TERMS_A_SECOND, "Fewer --samples or --elements would shorten it.")
    steps, shown = 50, 0
    with progress.step("Sampling", wanted, "effective samples"):
        while True:
            start = state.coords.copy()
            state = sampler.run_mcmc(state, steps, skip_initial_state_check=True)
            whole = sampler.get_chain().swapaxes(0, 1)
            done = whole.shape[1]
            kept = whole[:, max(done // 4, 25) :: -(-3 * done // (4 * max(MOST_DRAWS, wanted // 4)))]
            sizes = effective_size(kept)
            reached = min(sizes.min(), wanted)
            progress.advance("effective samples", max(int(reached) - shown, 0))
            shown = max(int(reached), shown)
            if done >= most or (
                reached == wanted and r_hat(kept).max() < min(1.01 + CHAINS / wanted, WORST_R_HAT - 0.005)
            ):
                break
            move.learn(np.concatenate([start[:, np.newaxis], whole[:, -steps:]], axis=1))
            move.mixture = _improved(move.mixture, kept, np.percentile(sizes, 25))
            steps = int(min(done * np.clip(1.05 * wanted / reached - 1, 0.15, 0.6), most - done)) + 1
    peak, heights = peaks[0], sampler.get_log_prob(flat=True)
    if heights.max() > peak.height:  # The chains found a higher peak than the search did.
        peak = Climb(likelihood, sampler.get_chain(flat=True)[heights.argmax()], peak.tolerance).advance(MOST_STEPS)
    return Chains(kept, peak.deviates, done * CHAINS)


class _Move:
    """emcee's proposal function. It favours the memories that have been carrying the chains farthest."""

    def __init__(self, mixture: Mixture, rng: np.random.Generator) -> None:
        self.mixture, self.rng = mixture, rng
        self.chances = np.array([0.4, 0.2, 0.2, 0.15, 0.05])
        self.used: list[np.ndarray] = []

    def __call__(self, points: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        self.used.append(np.searchsorted(self.chances.cumsum()[:-1], self.rng.random(len(points))))
        return self.mixture.move(points, MEMORIES[self.used[-1]], self.rng)

    def learn(self, chains: np.ndarray) -> None:
        used, moved = np.array(self.used).T.ravel(), np.diff(chains, axis=1).any(axis=2).ravel()
        accepted = (np.bincount(used, moved, len(MEMORIES)) + 0.1) / (np.bincount(used, minlength=len(MEMORIES)) + 1)
        # Short moves count for more than their length, since they alone free a chain that is caught in a tail.
        worth = accepted**2 * (1 - MEMORIES)
        self.chances, self.used = 0.85 * worth / worth.sum() + 0.15 / len(worth), []


def _around(likelihood: Likelihood, peaks: list[Climb]) -> Mixture:
    """A part for each distinct peak that may hold some of the posterior, by Laplace's approximation."""
    distinct: list[Climb] = []
    for peak in peaks:
        if peak.height > peaks[0].height - HOPELESS and all(map(peak.is_apart_from, distinct)):
            distinct.append(peak)
    covariances = np.array([_covariance(likelihood, peak) for peak in distinct])
    masses = np.array([peak.height for peak in distinct]) + np.linalg.slogdet(covariances)[1] / 2
    return Mixture(np.exp(masses - masses.max()) + 0.02, np.array([peak.deviates for peak in distinct]), covariances)


def _covariance(likelihood: Likelihood, peak: Climb) -> np.ndarray:
    """From second differences. The stars' gradients give the axes, but give the widths only if the model is true."""
    axes = 0.5 * np.linalg.inv(np.linalg.cholesky(peak.information))
    first, second = np.triu_indices(len(axes))
    steps = (axes[first] + axes[second]) / 2
    falls = 2 * peak.height - sum(log_posterior(likelihood, peak.deviates + sign * steps) for sign in (1, -1))
    own = (falls := falls.clip(-10, 10))[first == second]
    curvature = np.empty(axes.shape)
    curvature[first, second] = curvature[second, first] = (4 * falls - own[first] - own[second]) / 2
    values, vectors = np.linalg.eigh(curvature)
    root = axes.T @ vectors / np.sqrt(values.clip(0.25 / 6, 0.25 * 6))
    variances, vectors = np.linalg.eigh(root @ root.T)
    return (vectors * variances.clip(1e-14, 1.0)) @ vectors.T  # No wider than the prior.


def _first_points(likelihood: Likelihood, mixture: Mixture, rng: np.random.Generator) -> np.ndarray:
    """Draws from the proposals, favouring those where the posterior is high beside them."""
    tried = mixture.move(mixture.means[np.zeros(16 * CHAINS, int)], np.zeros(16 * CHAINS), rng)[0]
    tried[:CHAINS] = 0.9 * mixture.means[0] + 0.1 * tried[:CHAINS]  # These can always be run.
    odds = log_posterior(likelihood, tried) - mixture.log_density(tried) + rng.gumbel(size=len(tried))
    return tried[np.argsort(-odds, kind="stable")[:CHAINS]]


def _improved(mixture: Mixture, chains: np.ndarray, worth: float) -> Mixture:
    """Fit to half of the chains, with more parts for as long as that suits the other half; then to all."""
    chains = chains[:, :: max(chains.shape[1] // int(np.clip(worth / 4, 30, 150)), 1)]
    learnt, held = (chains[half::2].reshape(-1, mixture.size) for half in (0, 1))
    best = mixture.refitted(learnt, worth / 2)
    score = best.log_density(held).mean()
    for _ in range(min(3, MOST_PARTS - len(mixture.weights))):
        finer = best.split(learnt).refitted(learnt, worth / 2)
        if (new := finer.log_density(held).mean()) < score + 0.01:
            break
        best, score = finer, new
    return best.refitted(np.vstack([learnt, held]), worth)
