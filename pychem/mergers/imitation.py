"""Mocks of one real cluster: the library's runs, seen with its star count, field, crowding and errors."""

import itertools
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from pychem.core import progress
from pychem.core.tasks import in_threads
from pychem.mergers import evidence
from pychem.mergers.kernels import selection
from pychem.mergers.mocks import Mocks
from pychem.mergers.pools import POOL, Library, Pool
from pychem.mergers.sample import WIDEST_FIELD, Sample

MOCKS_OF_A_KIND = 1200
#: The completeness varies over the field by an rms of up to this, smoothed over this many half-number radii.
PATCHINESS, PATCH_SIZE = 0.25, 0.5
#: The radii at which crowding may hide half the stars, in the run's own half-number radii.
CROWDED = np.linspace(0, 2.5, 15)
_CELLS_PER_RADIUS, _QUANTILES = 4, 200


def imitate(sample: Sample, library: Library, generator: np.random.Generator) -> Mocks:
    observer, kinds = Observer(sample, generator), [pool.kind for pool in library.pools]
    views = {kind: max(2, round(MOCKS_OF_A_KIND / kinds.count(kind))) for kind in kinds}

    def look(task: tuple[Pool, np.random.Generator]) -> list[tuple[float, np.ndarray]]:
        pool, own = task
        states = itertools.cycle([pool, spun_up(pool)] if pool.kind == "king" and sample.n_motions else [pool])
        rows = [observer.summary(next(states), axes, own) for axes in directions(views[pool.kind], own)]
        progress.advance("runs")
        return rows

    with progress.step("Observing the simulations", len(library.pools), "runs"):
        parts = in_threads(look, zip(library.pools, generator.spawn(len(library.pools)), strict=True))
    profile, features = map(np.array, zip(*(row for part in parts for row in part), strict=True))
    run, kind = (np.repeat(each, list(map(len, parts))) for each in ([pool.name for pool in library.pools], kinds))
    counts = np.full(len(run), len(observer.sample.places))
    return Mocks(run, kind, counts, profile, dict(zip(observer.gauge.names, features.T, strict=True)))


def spun_up(pool: Pool) -> Pool:
    """With every retrograde star reversed, which leaves a round cluster in equilibrium (Lynden-Bell 1960).

    Relaxation slows the library's King models. Without these, a fast rotator would be left to the mergers.
    """
    x, v = pool.positions.T, pool.velocities.T
    forward = np.cross(np.cross(x, v)[(x**2).sum(axis=1) < 4].sum(axis=0), x)
    along = (v * forward).sum(axis=1) / (forward**2).sum(axis=1).clip(1e-30)
    return pool._replace(velocities=pool.velocities - 2 * along.clip(max=0) * forward.T)


def directions(count: int, generator: np.random.Generator) -> np.ndarray:
    """Pairs of axes on the sky. The lines of sight are spread evenly over a hemisphere, which is turned at random."""
    steps = np.arange(count)
    angles = [generator.uniform(0, 2 * np.pi, count), np.arccos((steps + 0.5) / count), np.pi * (3 - 5**0.5) * steps]
    turned = Rotation.from_euler("ZYZ", np.transpose(angles)) * Rotation.from_quat(generator.normal(size=4))
    return turned.as_matrix()[:, :2].astype(np.float32)


class Observer:
    """Sees a run as the cluster was seen. Its k-th star from the centre gets the errors of the cluster's k-th."""

    def __init__(self, sample: Sample, generator: np.random.Generator) -> None:
        rows = np.linspace(0, len(sample.places) - 1, n := min(len(sample.places), POOL)).astype(int)
        by_star = {name: getattr(sample, name) for name in ("places", "motions", "noise", "weights")}
        self.sample = replace(sample, **{name: each[rows] for name, each in by_star.items() if each is not None})
        self.gauge, self.inner = evidence.Gauge(self.sample), np.quantile(sample.radii, 0.25)
        self.weights = np.zeros(n) if self.sample.weights is None else self.sample.weights
        cells = int(2 * (WIDEST_FIELD + 1) * _CELLS_PER_RADIUS)
        maps = generator.normal(size=(256, cells, cells))
        maps = gaussian_filter(maps, PATCH_SIZE * _CELLS_PER_RADIUS, mode="wrap", axes=(1, 2))
        self.maps = np.exp(np.linspace(0, PATCHINESS, len(maps))[:, np.newaxis, np.newaxis] * maps / maps.std())
        if self.sample.noise is not None:
            xx, yy, xy = self.sample.noise.T
            mixed = xy / np.sqrt(xx).clip(1e-100)
            self.roots = np.column_stack([np.sqrt(xx), mixed, np.sqrt((yy - mixed**2).clip(0))])
            # Each mock takes its own stretch of these, which costs far less than drawing anew.
            self.normals = generator.normal(size=(n + 100_000, 2))

    def see(self, pool: Pool, axes: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """The places of a mock's stars in order of radius, and their measured motions."""
        places, motions = axes @ pool.positions, axes @ pool.velocities
        squares = places[0] ** 2 + places[1] ** 2
        # The leading 16 bits of a float keep its order to 0.4%, and numpy sorts those in linear time.
        order = (squares.view(np.uint32) >> 15).astype(np.uint16).argsort(kind="stable")
        ranks = np.linspace(0, len(order) - 1, _QUANTILES).astype(int)
        radii = np.sqrt(squares[order[ranks]], dtype=float) + 1e-9
        crowded, last = self._match(radii)
        order, totals = order[: ranks[last] + 1], np.empty(ranks[last] + 1)
        patches = self.maps[generator.integers(len(self.maps))]
        scale = _CELLS_PER_RADIUS * self.sample.field / radii[last]
        selection.add_up_chances(places, order, crowded, patches, scale, totals)
        seen = np.empty((2, len(self.weights), 2))
        squared = selection.pick(places, motions, order, totals, generator.random(), self.weights, seen)
        if self.sample.noise is not None:
            normals = self.normals[generator.integers(len(self.normals) - len(self.weights)) :]
            selection.measure(seen[1], squared**-0.5, self.roots, normals)
        return seen

    def summary(self, pool: Pool, axes: np.ndarray, generator: np.random.Generator) -> tuple[float, np.ndarray]:
        places, motions = self.see(pool, axes, generator)
        return evidence.profile(places), self.gauge.features(places, motions)

    def _match(self, radii: np.ndarray) -> tuple[float, int]:
        """The crowding, and the index of the field's edge, that make these quantiles most like the cluster's.

        The edge is as many half-number radii out as the cluster's is. The crowding is that which brings the radius
        of the innermost quarter of the stars nearest to the cluster's.
        """
        crowded = CROWDED[:, np.newaxis] * radii[len(radii) // 2]
        totals = np.cumsum(1 / (1 + (crowded / radii) ** 3), axis=1)
        # Shifted apart, the rows make one rising curve, which one call inverts.
        shifts, every = len(radii) * np.arange(len(totals))[:, np.newaxis], np.tile(radii, len(totals))
        curve = (totals + shifts).ravel()
        half = np.interp((totals / 2).clip(totals[:, :1]) + shifts, curve, every)
        last = len(radii) - 1 - (radii <= self.sample.field * half)[:, ::-1].argmax(axis=1)
        rows = np.arange(len(totals))
        inner = np.interp(totals[rows, last] / 4 + shifts[:, 0], curve, every) / half[rows, last]
        best = np.abs(inner - self.inner).argmin()
        return float(crowded[best, 0]), int(last[best])
