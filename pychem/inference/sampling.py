"""Sampling the posterior with emcee, whose proposals start from the peaks that the search found and then learn."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from pychem.core import progress
from pychem.inference.bending import Bend
from pychem.inference.climbing import Climb, log_posterior
from pychem.inference.diagnostics import effective_size, r_hat
from pychem.inference.likelihood import Likelihood
from pychem.inference.proposals import MEMORIES, Mixture
from pychem.inference.search import HOPELESS, MOST_STEPS
from pychem.inference.stock import is_minor
from pychem.inference.warping import Warp

CHAINS = 16
#: The most draws of a chain that are kept. Longer chains are thinned.
MOST_DRAWS = 2000
WORST_R_HAT = 1.05
MOST_PARTS, MOST_LEADERS = 12, 16
#: Sampling gives up after this many evaluations for each effective sample wanted, or this many terms in all.
MOST_TRIES, MOST_TERMS = 400, 1e13
TERMS_A_SECOND = 1e10
#: The length of the second differences, in standard deviations.
REACH = 0.5

Density = Callable[[np.ndarray], np.ndarray]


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

    warp, size = Warp(peaks[0], partial(log_posterior, likelihood)), len(likelihood.names)

    def density(points: np.ndarray) -> np.ndarray:
        deviates, slopes = warp(points)
        return log_posterior(likelihood, deviates) + np.log(slopes).sum(axis=1)

    move = _Move(_around(density, warp, peaks), rng)
    leaders = np.flatnonzero([not is_minor(name) for _, name in likelihood.parameters.keys])
    sampler = emcee.EnsembleSampler(CHAINS, size, density, vectorize=True, moves=emcee.moves.MHMove(move))
    sampler.random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    state = emcee.State(_first_points(density, move.mixture, rng))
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
            loosest = leaders[np.argsort(-warp(kept)[0].std(axis=(0, 1))[leaders])][:MOST_LEADERS]
            move.refit(kept, np.median(sizes), loosest)
            steps = int(min(done * np.clip(1.05 * wanted / reached - 1, 0.15, 0.6), most - done)) + 1
    visited, slopes = warp(sampler.get_chain(flat=True))
    peak, heights = peaks[0], sampler.get_log_prob(flat=True) - np.log(slopes).sum(axis=1)
    if heights.max() > peak.height:  # The chains found a higher peak than the search did.
        peak = Climb(likelihood, visited[heights.argmax()], peak.tolerance).advance(MOST_STEPS)
    return Chains(warp(kept)[0], peak.deviates, done * CHAINS)


class _Move:
    """emcee's proposal function. It favours the memories that have been carrying the chains farthest."""

    def __init__(self, mixture: Mixture, rng: np.random.Generator) -> None:
        self.mixture, self.rng = mixture, rng
        self.chances = np.array([0.4, 0.2, 0.2, 0.15, 0.05])
        self.bend = Bend(np.eye(2, mixture.size), 0, np.zeros(0, int))
        self.used: list[np.ndarray] = []

    def __call__(self, points: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        self.used.append(np.searchsorted(self.chances.cumsum()[:-1], self.rng.random(len(points))))
        moved, ratio = self.mixture.move(self.bend.straighten(points), MEMORIES[self.used[-1]], self.rng)
        return self.bend.restore(moved), ratio

    def refit(self, chains: np.ndarray, worth: float, leaders: np.ndarray) -> None:
        """Fit to half of the chains, with a bend and with more parts if that suits the other half; then to all."""
        chains = chains[:, :: max(chains.shape[1] // int(np.clip(worth / 4, 30, 150)), 1)]
        halves = [chains[half::2].reshape(-1, self.mixture.size) for half in (0, 1)]
        tried = []
        for bending in (leaders[:0], leaders):
            learnt, held = map(Bend(halves[0], worth / 2, bending).straighten, halves)
            mixture = self.mixture.refitted(learnt, worth / 2)
            tried.append((mixture.log_density(held).mean(), bending, mixture, learnt, held))
        score, bending, mixture, learnt, held = max(tried, key=lambda each: each[0])
        for _ in range(min(3, MOST_PARTS - len(mixture.weights))):
            finer = mixture.split(learnt).refitted(learnt, worth / 2)
            if (new := finer.log_density(held).mean()) < score + 0.01:
                break
            mixture, score = finer, new
        self.bend = Bend(points := np.vstack(halves), worth, bending)
        self.mixture = mixture.refitted(self.bend.straighten(points), worth)

    def learn(self, chains: np.ndarray) -> None:
        used, moved = np.array(self.used).T.ravel(), np.diff(chains, axis=1).any(axis=2).ravel()
        accepted = (np.bincount(used, moved, len(MEMORIES)) + 0.1) / (np.bincount(used, minlength=len(MEMORIES)) + 1)
        # Short moves count for more than their length, since they alone free a chain that is caught in a tail.
        self.acc = accepted
        worth = accepted**2 * (1 - MEMORIES)
        self.chances, self.used = 0.85 * worth / worth.sum() + 0.15 / len(worth), []


def _around(density: Density, warp: Warp, peaks: list[Climb]) -> Mixture:
    """A part for each distinct peak that may hold some of the posterior, by Laplace's approximation."""
    distinct: list[Climb] = []
    for peak in peaks:
        if peak.height > peaks[0].height - HOPELESS and all(map(peak.is_apart_from, distinct)):
            distinct.append(peak)
    heights, means, covariances = map(np.array, zip(*(_laplace(density, warp, each) for each in distinct), strict=True))
    masses = heights + np.linalg.slogdet(covariances)[1] / 2
    return Mixture(np.exp(masses - masses.max()) + 0.02, means, covariances)


def _laplace(density: Density, warp: Warp, peak: Climb) -> tuple[float, np.ndarray, np.ndarray]:
    """The height, mean and covariance, from second differences.

    The stars' gradients give the axes, but would give the widths only if the model were true.
    """
    centre = warp.roughly_back(peak.deviates)
    slopes = warp(centre)[1]
    axes = np.linalg.inv(np.linalg.cholesky(peak.information * np.outer(slopes, slopes)))
    first, second = np.triu_indices(len(axes))
    steps, height = REACH * (axes[first] + axes[second]) / 2, density(centre[np.newaxis])[0]
    ahead, behind = ((density(centre + sign * steps) - height).clip(-10, 10) for sign in (1, -1))
    falls, along = -(ahead + behind) / REACH**2, first == second
    curvature = np.empty(axes.shape)
    curvature[first, second] = curvature[second, first] = (4 * falls - falls[along][first] - falls[along][second]) / 2
    values, vectors = np.linalg.eigh(curvature)
    scaled = vectors / np.sqrt(values.clip(1 / 4, 6))
    root, shift = axes.T @ scaled, ((ahead - behind)[along] / (2 * REACH) @ scaled).clip(-1, 1)
    moved = centre + root @ shift
    return height, moved if density(moved[np.newaxis])[0] > height else centre, root @ root.T


def _first_points(density: Density, mixture: Mixture, rng: np.random.Generator) -> np.ndarray:
    """Draws from the proposals, favouring those where the posterior is high beside them."""
    tried = mixture.move(mixture.means[np.zeros(16 * CHAINS, int)], np.zeros(16 * CHAINS), rng)[0]
    tried[:CHAINS] = 0.9 * mixture.means[0] + 0.1 * tried[:CHAINS]  # These can always be run.
    odds = density(tried) - mixture.log_density(tried) + rng.gumbel(size=len(tried))
    return tried[np.argsort(-odds, kind="stable")[:CHAINS]]
