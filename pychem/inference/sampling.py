"""Sampling the posterior with emcee, whose proposals start from the peaks that the search found and then learn."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np

from pychem.core import progress
from pychem.inference.bending import Bend, Density
from pychem.inference.climbing import Climb, log_posterior
from pychem.inference.coreset import Coreset
from pychem.inference.diagnostics import effective_size, r_hat
from pychem.inference.forecast import Forecast
from pychem.inference.laplace import first_guess
from pychem.inference.likelihood import Likelihood
from pychem.inference.moves import Moves
from pychem.inference.proposals import Mixture
from pychem.inference.search import MOST_STEPS
from pychem.inference.stock import is_minor
from pychem.inference.warping import Warp

CHAINS = 16
#: The most draws of a chain that are kept. Longer chains are thinned.
MOST_DRAWS = 2000
#: Sampling gives up after this many evaluations for each effective sample wanted, or this many terms in all.
MOST_TRIES, MOST_TERMS = 300, 3e12


class Chains(NamedTuple):
    #: By (chain, draw, parameter), in the prior's normal deviates.
    deviates: np.ndarray
    #: The highest point known.
    peak: np.ndarray
    evaluations: int


def sample(
    likelihood: Likelihood,
    peaks: list[Climb],
    wanted: int,
    rng: np.random.Generator,
    coreset: Coreset | None,
    forecast: Forecast,
) -> Chains:
    """Run in rounds, each with proposals fitted to those before, until every parameter has ``wanted`` effective
    samples. The first third is left out. A ``coreset`` takes the likelihood's place."""
    import emcee

    posterior = partial(log_posterior, likelihood, stand_in=coreset)
    warp, terms = Warp(peaks[0], posterior), (coreset.part if coreset else likelihood).terms

    def density(points: np.ndarray) -> np.ndarray:
        deviates, slopes = warp(points)
        return posterior(deviates) + np.log(slopes).sum(axis=1)

    leaders = np.flatnonzero([not is_minor(name) or name.endswith("_ia") for _, name in likelihood.parameters.keys])
    mixture, bend, bending = first_guess(density, warp, peaks, leaders)
    move = Moves(density, mixture, bend, leaders, rng)
    sampler = emcee.EnsembleSampler(CHAINS, mixture.size, move.density, vectorize=True, moves=emcee.moves.MHMove(move))
    sampler.random_state = np.random.RandomState(rng.integers(2**32)).get_state()
    state = emcee.State(_first_points(density, mixture, bend, rng))
    most = int(max(min(MOST_TRIES * wanted, MOST_TERMS / terms), 30 * wanted)) // CHAINS
    steps, shown = 50, 0
    with progress.step("Sampling", wanted, "effective samples"):
        while True:
            start, clock = state.coords.copy(), time.perf_counter()
            move.plan(steps, CHAINS)
            state = sampler.run_mcmc(state, steps, skip_initial_state_check=True)
            pace, done = (time.perf_counter() - clock) / steps, sampler.iteration
            whole = sampler.get_chain().swapaxes(0, 1)
            kept = whole[:, max(done // 3, 25) :: -(-2 * done // (3 * max(MOST_DRAWS, wanted // 4)))]
            sizes = effective_size(kept)
            reached = min(sizes.min(), wanted)
            progress.advance("effective samples", max(int(reached) - shown, 0))
            shown = max(int(reached), shown)
            # Chains that are each worth only a few samples cannot agree closely, however well they mix.
            if done >= most or (reached == wanted and r_hat(kept).max() < 1.005 + CHAINS / wanted):
                break
            forecast.revise(done, min(done * wanted / reached, most), pace)
            move.tune(np.concatenate([start[:, np.newaxis], whole[:, -steps:]], axis=1))
            move.refit(kept, np.median(sizes), bending)
            steps = int(min(done * np.clip(1.05 * wanted / reached - 1, 0.15, 0.6), most - done)) + 1
    visited, slopes = warp(sampler.get_chain(flat=True))
    peak, heights = peaks[0], sampler.get_log_prob(flat=True) - np.log(slopes).sum(axis=1)
    if heights.max() > posterior(peak.deviates[np.newaxis])[0]:  # The chains found a higher peak than the search did.
        peak = Climb(likelihood, visited[heights.argmax()], peak.tolerance).advance(MOST_STEPS)
    return Chains(warp(kept)[0], peak.deviates, done * CHAINS)


def _first_points(density: Density, mixture: Mixture, bend: Bend, rng: np.random.Generator) -> np.ndarray:
    """Draws from the proposals, favouring those where the posterior is high beside them."""
    tried = mixture.draw(16 * CHAINS, rng)
    tried[:CHAINS] = 0.9 * mixture.means[0] + 0.1 * tried[:CHAINS]  # These can always be run.
    odds = density(bend.restore(tried)) - mixture.log_density(tried) + rng.gumbel(size=len(tried))
    return bend.restore(tried[np.argsort(-odds, kind="stable")[:CHAINS]])
