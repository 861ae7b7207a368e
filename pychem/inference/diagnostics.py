"""Whether chains have converged (Vehtari et al. 2021, doi:10.1214/20-BA1221).

Chains are arrays by (chain, draw, parameter).
"""

import numpy as np
from scipy.special import ndtri


def _halves(chains: np.ndarray) -> np.ndarray:
    half = chains.shape[1] // 2
    return np.concatenate([chains[:, :half], chains[:, -half:]])


def _normal_scores(chains: np.ndarray) -> np.ndarray:
    """Of the ranks over all chains. Rejected steps make ties, which share their mean rank."""
    flat = chains.reshape(-1, chains.shape[2])
    ranks = np.empty(flat.shape)
    for k, column in enumerate(flat.T):
        _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, k] = (counts.cumsum() - (counts - 1) / 2)[which]
    return ndtri((ranks - 0.375) / (len(flat) + 0.25)).reshape(chains.shape)


def _variances(chains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Within the chains, and of all."""
    within = chains.var(axis=1, ddof=1).mean(axis=0) + 1e-12
    return within, within * (1 - 1 / chains.shape[1]) + chains.mean(axis=1).var(axis=0, ddof=1)


def r_hat(chains: np.ndarray) -> np.ndarray:
    """Rank-normalised and split: the worse of that of the values and that of their distances from the median."""
    halves = _halves(chains)
    folded = np.abs(halves - np.median(halves, axis=(0, 1)))
    return np.sqrt(np.max([np.divide(*_variances(_normal_scores(each))[::-1]) for each in (halves, folded)], axis=0))


def effective_size(chains: np.ndarray) -> np.ndarray:
    """The bulk effective sample size, with Geyer's initial monotone sequence."""
    scores = _normal_scores(_halves(chains))
    n_chains, length = scores.shape[:2]
    spectrum = np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length, axis=1)
    covariance = np.fft.irfft((np.abs(spectrum) ** 2).mean(axis=0), axis=0)[:length] / length
    within, whole = _variances(scores)
    correlation = 1 - (within - covariance) / whole
    correlation[0] = 1
    pairs = correlation[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs, axis=0).clip(0).sum(axis=0) - 1
    return n_chains * length / np.maximum(time, 1)
