"""Who votes in ``class::knn``, and who wins. scikit-learn finds the neighbours; only R's rules for ties are here."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from pychem.core.jit import kernel
from pychem.core.tasks import chunks, in_threads
from pychem.stats.libraries import one_thread
from pychem.stats.r_random import r_uniforms

#: A row votes if its squared distance is within this factor of the k-th's.
FUZZ = 1 + 1e-4
#: With more columns than this, a k-d tree is slower than trying every row.
TREE_COLUMNS = 6
#: So few squared differences are added up before scikit-learn would have started.
FEW_TERMS = 2_000_000


def count_votes(rows: np.ndarray, codes: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The votes by (query, class)."""
    votes = np.zeros((len(queries), codes.max() + 1), np.int64)
    if rows.size * len(queries) <= FEW_TERMS:
        _count_as_r(rows, codes, queries, np.arange(len(queries)), k, *np.empty((2, len(rows) + 2 * k)), votes)
        return votes
    centre = np.median(rows[:: 1 + len(rows) // 1000], axis=0)
    algorithm = "kd_tree" if rows.shape[1] <= TREE_COLUMNS else "brute"
    search = NearestNeighbors(n_neighbors=min(2 * k, len(rows)), algorithm=algorithm).fit(rows - centre)

    def vote(part: slice) -> None:
        centred = queries[part] - centre
        with one_thread("openmp"):  # OpenMP's threads would not survive a fork.
            distance, nearest = search.kneighbors(centred)
        margin = distance[:, k - 1 : k] ** 2 * FUZZ - distance**2
        voting = margin >= 0
        np.add.at(votes[part], (voting.nonzero()[0], codes[nearest[voting]]), 1)
        # scikit-learn expands the square, so its rounding error grows with the query's own size.
        error = 1e-11 * ((centred**2).sum(axis=1, keepdims=True) + distance**2) + 1e-300
        doubtful = np.flatnonzero(voting[:, -1] | (np.abs(margin) <= error)[:, k:].any(axis=1))
        _count_as_r(rows, codes, queries[part], doubtful, k, *np.empty((2, len(rows) + 2 * k)), votes[part])

    with one_thread("blas"):
        in_threads(vote, chunks(len(queries), 1 + 20_000 // k))
    return votes


@kernel
def _count_as_r(
    rows: np.ndarray,
    codes: np.ndarray,
    queries: np.ndarray,
    chosen: np.ndarray,
    k: int,
    held: np.ndarray,
    held_class: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Where 2k or more rows could vote, those that do depend on the order of the rows, and on R's own rounding.

    R reads the rows in order into 2k - 1 places, and adds a place whenever the row that would fall off the
    end is exactly tied with the k-th.
    """
    for query in chosen:
        places, point = 2 * k - 1, queries[query]
        for rank in range(places):
            held[rank] = 1e300
        for row in range(len(rows)):
            squared = 0.0
            for axis in range(len(point)):
                squared += (rows[row, axis] - point[axis]) ** 2
            if squared <= held[k - 1] * FUZZ:
                rank = places
                while rank and held[rank - 1] > squared:
                    held[rank], held_class[rank] = held[rank - 1], held_class[rank - 1]
                    rank -= 1
                held[rank], held_class[rank] = squared, codes[row]
                places += held[places] == held[k - 1] < 1e300
        for code in range(votes.shape[1]):
            votes[query, code] = 0
        for rank in range(places):
            if held[rank] <= held[k - 1] * FUZZ:
                votes[query, int(held_class[rank])] += 1


def winners(votes: np.ndarray, seed: int) -> np.ndarray:
    """R scans the classes in order, and one that equals the lead draws a number, even while the lead is zero."""
    lead = np.maximum.accumulate(np.column_stack([np.zeros(len(votes), int), votes[:, :-1]]), axis=1)
    draws = np.ones(votes.shape)
    draws[votes == lead] = r_uniforms(seed, int((votes == lead).sum()))
    best = votes == votes.max(axis=1, keepdims=True)
    takes_lead = best & ((votes > lead) | (best.cumsum(axis=1) * draws < 1))
    return votes.shape[1] - 1 - takes_lead[:, ::-1].argmax(axis=1)
