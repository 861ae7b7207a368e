"""Many simulated surveys of two histories, and how well their trees tell the histories apart."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pychem import gce, phylo, stats
from pychem.core.rehearsal import seconds_for
from pychem.core.tasks import chunks, in_threads
from pychem.gce.mock import Sampling, apportion, draw_births

#: The stars held at once, over all trials, so that memory does not grow with their number.
BLOCK = 80_000
#: R's time goes as the cube of the stars, so a rehearsal needs no tree larger than this.
REHEARSED_IN_R = 500
#: The errors in dex, for all the elements used or for each, and those elements' columns.
Design = tuple[float | np.ndarray, list[int] | slice]


@dataclass(frozen=True, eq=False)
class Block:
    """Surveys of one size. The same stars and noise serve every design, so that no difference is luck."""

    #: Both by (trial, star, element). The noise is for errors of 1 dex.
    true: np.ndarray
    noise: np.ndarray
    is_first: np.ndarray
    engine: stats.Backend

    def scores(self, design: Design, trials: np.ndarray | slice = slice(None)) -> np.ndarray:
        sigma, columns = design
        points = self.noise[trials][..., columns] * sigma
        points += self.true[trials][..., columns]
        sides = phylo.nj_many(points, backend=self.engine).parted(int(self.is_first.sum()))
        apart = sides[:, self.is_first].mean(axis=1) - sides[:, ~self.is_first].mean(axis=1)
        return (0.5 + np.abs(apart) / 2).round(12)


@dataclass(frozen=True, eq=False)
class Surveys:
    tracks: gce.Tracks
    shares: np.ndarray
    sampling: Sampling
    quench: Mapping[str, float]
    trials: int
    engine: stats.Backend

    def scores(self, n_stars: int, designs: Sequence[Design], rng: np.random.Generator) -> np.ndarray:
        """By (design, trial). The stars depend on the state of ``rng``, and not on the designs."""
        return np.hstack([in_threads(block.scores, designs) for block in self._blocks(n_stars, self.trials, rng)])

    def seconds(self, n_stars: int, typical: Design, n_designs: int, at_once: int) -> float:
        """About how long `scores` takes for so many designs, given ``at_once`` in a call."""
        tried = min(n_stars, REHEARSED_IN_R) if self.engine == "r" else n_stars
        block = next(self._blocks(tried, 8, np.random.default_rng(0)))
        tasks = 1 if self.engine == "r" else at_once
        seconds = seconds_for(self.trials * n_designs, lambda n: block.scores(typical, np.arange(n) % 8), tasks)
        return seconds * (n_stars / tried) ** 3

    def _blocks(self, n_stars: int, trials: int, rng: np.random.Generator) -> Iterator[Block]:
        counts = apportion(n_stars - 2, self.shares) + 1
        for part in chunks(trials, BLOCK // n_stars):
            drawn = [
                draw_births(track, (part.stop - part.start, count), self.sampling, self.quench.get(str(name)), rng)[1]
                for (name, track), count in zip(self.tracks.items(), counts, strict=True)
            ]
            order = rng.permutation(n_stars)  # So that no tie can be settled by origin.
            true = np.hstack(drawn)[:, order]
            yield Block(true, rng.standard_normal(true.shape), order < counts[0], self.engine)
