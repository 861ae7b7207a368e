"""A mixture of Student-t distributions that imitates the posterior, and the moves that it suggests.

Each move leaves the mixture unchanged, so a step is refused only as far as the posterior differs from it, however many
parameters there are (preconditioned Crank-Nicolson moves; Cotter et al. 2013, doi:10.1214/13-STS421).
"""

import numpy as np
from scipy.special import softmax


class Mixture:
    def __init__(self, weights: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> None:
        self.weights, self.means, self.covariances = weights / weights.sum(), means, covariances
        self.size = means.shape[1]
        self.degrees = 6 + self.size
        self._roots = np.linalg.cholesky(covariances)
        self._whiten = np.linalg.inv(self._roots).transpose(0, 2, 1).copy()
        self._heights = np.log(self.weights) - np.log(self._roots.diagonal(axis1=1, axis2=2)).sum(axis=1)

    def _parts(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By (point, part): the log density up to a constant, and the squared distance."""
        squares = (((points - self.means[:, np.newaxis]) @ self._whiten) ** 2).sum(axis=2).T
        return self._heights - (self.degrees + self.size) / 2 * np.log1p(squares / self.degrees), squares

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self._parts(points)[0], axis=1)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        part = rng.choice(len(self.weights), count, p=self.weights)
        return self.means[part] + self._noise(part, self.degrees / rng.chisquare(self.degrees, count), rng)

    def move(self, points: np.ndarray, memory: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """New points that keep the share ``memory`` of their places, and the logarithm of the Hastings ratio."""
        (parts, squares), count = self._parts(points), len(points)
        part = (parts + rng.gumbel(size=parts.shape)).argmax(axis=1)
        stretch = (self.degrees + squares[np.arange(count), part]) / rng.chisquare(self.degrees + self.size, count)
        moved = memory * points + (1 - memory) * self.means[part] + self._noise(part, (1 - memory**2) * stretch, rng)
        return moved, np.logaddexp.reduce(parts, axis=1) - self.log_density(moved)

    def _noise(self, part: np.ndarray, stretch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Normal draws with these parts' covariances, times ``stretch``."""
        noise = rng.standard_normal((len(part), self.size)) * np.sqrt(stretch)[:, np.newaxis]
        return (self._roots[part] @ noise[..., np.newaxis])[..., 0]

    def refitted(self, points: np.ndarray, worth: float) -> "Mixture":
        """By expectation and maximisation. The points are worth so many independent ones, and where they are few,
        each part keeps to its present shape."""
        mixture = self
        for _ in range(5 if len(self.weights) > 1 else 1):
            members = softmax(mixture._parts(points)[0], axis=1).T * (worth / len(points))
            sizes, firmness = members.sum(axis=1), 2.0 * self.size
            means = (members @ points + self.means) / (sizes + 1)[:, np.newaxis]
            offsets = points - means[:, np.newaxis]
            squares = (offsets * members[..., np.newaxis]).transpose(0, 2, 1) @ offsets
            covariances = (squares + firmness * self.covariances) / (sizes + firmness)[:, np.newaxis, np.newaxis]
            mixture = Mixture(sizes + 0.01 * worth, means, covariances)
        return mixture

    def split(self, points: np.ndarray) -> "Mixture":
        """With its most skewed or bent part cut in two, across the direction in which that is so."""
        members = softmax(self._parts(points)[0], axis=1).T
        white = (points - self.means[:, np.newaxis]) @ self._whiten
        # A parabola's points spread along x^2 y, and this matrix has its largest eigenvector along x.
        bends = []
        for member, each in zip(members, white, strict=True):
            third = (each * member[:, np.newaxis]).T @ (each[:, :, np.newaxis] * each[:, np.newaxis]).reshape(
                len(each), -1
            )
            values, vectors = np.linalg.eigh(third @ third.T)
            bends.append((values[-1] / (member.sum() + 1), vectors[:, -1]))
        part = int(np.argmax([size for size, _ in bends]))
        arm = 0.7 * self._roots[part] @ bends[part][1]
        order = [*range(len(self.weights)), part]
        weights, means, covariances = self.weights[order], self.means[order], self.covariances[order]
        weights[[part, -1]] /= 2
        means[[part, -1]] += [arm, -arm]
        covariances[[part, -1]] -= np.outer(arm, arm)
        return Mixture(weights, means, covariances)
