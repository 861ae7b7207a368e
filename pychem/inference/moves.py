"""The two functions that emcee calls: the proposals, which learn from the chains between rounds, and their density."""

from collections.abc import Iterator

import numpy as np

from pychem.core.tasks import chunks
from pychem.inference.bending import Bend, Density, learnt_bend, no_bend
from pychem.inference.proposals import Mixture

#: How much of its place a point keeps. A step's kind is its place here, or one more for a stride.
MEMORIES = np.array([0.0, 0.6, 0.85, 0.96])
#: The share of plain random steps in the leading parameters. They free a chain from a tail that the mixture lacks.
STRIDES = 0.1
MOST_PARTS = 12
#: How far the chains may be believed over the present mixture, as factors on their worth.
TRUSTS = (0.15, 1.0)
#: Proposals that keep nothing of a point's place are evaluated ahead, for so many steps in one call.
AHEAD = 48


class Moves:
    """``leaders`` are the places of the parameters that shape the histories, which the others mostly follow."""

    def __init__(
        self, density: Density, mixture: Mixture, bend: Bend, leaders: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.leaders, self.rng = leaders if len(leaders) else np.arange(mixture.size), rng
        self.chances, self._density = np.array([0.5, 0.25, 0.15, 0.1]), density
        self._ready: np.ndarray | None = None
        self._take(mixture, bend)

    def plan(self, steps: int, chains: int) -> None:
        """Choose the kind of each step of the next round."""
        self._kinds = self.rng.choice(len(MEMORIES) + 1, steps, p=[*(1 - STRIDES) * self.chances, STRIDES])
        self._waiting, self._fresh = iter(self._kinds), self._fresh_points(int((self._kinds == 0).sum()), chains)

    def __call__(self, points: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        straight, rng, count, kind = self.bend.straighten(points), self.rng, len(points), next(self._waiting)
        if kind == 0:
            moved, proposed, self._ready = next(self._fresh)
            return moved, self.mixture.log_density(straight) - proposed
        if kind == len(MEMORIES):
            part = np.searchsorted(self.mixture.weights.cumsum()[:-1], rng.random(count))
            noise = rng.standard_normal((count, len(self.leaders), 1)) * 10 ** rng.uniform(-0.5, 0.1, (count, 1, 1))
            return self.bend.restore(straight + (self._strides[part] @ noise)[..., 0]), np.zeros(count)
        moved, ratio = self.mixture.move(straight, MEMORIES[kind], rng)
        return self.bend.restore(moved), ratio

    def density(self, points: np.ndarray) -> np.ndarray:
        """Of the points just proposed, or of the first ones."""
        ready, self._ready = self._ready, None
        return self._density(points) if ready is None else ready

    def tune(self, chains: np.ndarray) -> None:
        """Favour the memories that carried the chains farthest in the round that made these."""
        moved, kinds = np.diff(chains, axis=1).any(axis=2).sum(axis=0), len(MEMORIES)
        tried = len(chains) * np.bincount(self._kinds, None, kinds)[:kinds]
        accepted = (np.bincount(self._kinds, moved, kinds)[:kinds] + 0.1) / (tried + 1)
        worth = accepted**2 * (1 - MEMORIES)
        self.chances = 0.9 * worth / worth.sum() + 0.1 / kinds

    def refit(self, chains: np.ndarray, worth: float, bending: np.ndarray) -> None:
        """Try changes on half of the chains, keep those that suit the other half, and fit them to all.

        The chains are ``worth`` so many independent points. ``bending`` are the leaders that may bend the others.
        """
        chains = chains[:, :: max(chains.shape[1] // 200, 1)]
        halves = [chains[half::2].reshape(-1, self.mixture.size) for half in (0, 1)]
        bends = [self.bend, no_bend(self.mixture.size), learnt_bend(halves[0], worth / 2, bending)]
        tried = []
        for bend in bends:
            learnt, held = map(bend.straighten, halves)
            for trust in TRUSTS:
                mixture = self.mixture.refitted(learnt, trust * worth / 2)
                tried.append((mixture.log_density(held).mean(), bend, trust, mixture, learnt, held))
        score, bend, trust, mixture, learnt, held = max(tried, key=lambda each: each[0])
        for _ in range(min(3, MOST_PARTS - len(mixture.weights))):
            finer = mixture.split(learnt).refitted(learnt, worth / 3)
            if (new := finer.log_density(held).mean()) < score + 0.01:
                break
            mixture, score = finer, new
        points = np.vstack(halves)
        bend = learnt_bend(points, worth, bending) if bend is bends[-1] else bend
        self._take(mixture.refitted(bend.straighten(points), trust * worth), bend)

    def _fresh_points(self, steps: int, chains: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each step: draws from the mixture, their log density under it, and that under the posterior."""
        for some in chunks(steps, AHEAD):
            straight = self.mixture.draw((some.stop - some.start) * chains, self.rng)
            points = self.bend.restore(straight)
            found = points, self.mixture.log_density(straight), self._density(points)
            yield from zip(*(each.reshape(-1, chains, *each.shape[1:]) for each in found), strict=True)

    def _take(self, mixture: Mixture, bend: Bend) -> None:
        self.mixture, self.bend = mixture, bend
        across = mixture.covariances[:, :, self.leaders]
        whiten = np.linalg.inv(np.linalg.cholesky(across[:, self.leaders])).transpose(0, 2, 1)
        self._strides = 2.4 / np.sqrt(len(self.leaders)) * across @ whiten
