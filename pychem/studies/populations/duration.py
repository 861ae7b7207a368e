"""How long the study will take on a typical computer, to within a factor of two."""

from typing import NamedTuple

from pychem.core import progress
from pychem.core.tasks import thread_count
from pychem.studies.populations.paper import REFERENCES


class Job(NamedTuple):
    stars: int
    ratios: int
    #: The stars in a redraw, and in the paper's references and Isomap.
    subsample: int
    paper_subsample: int
    redraws: int
    #: How many mixtures are fitted.
    mixtures: int
    #: If so, the groups are found twice.
    detrended: bool
    engine: str

    def announce(self) -> None:
        values, threads, runs = self.stars * self.ratios, thread_count(), 1 + self.detrended
        mixture = 4 * self._tree(min(self.subsample, 5000)) + 1e-4 * min(self.stars, 5000)
        whole = runs * self._tree(self.stars) + 3e-6 * runs * values + 3e-6 * values
        repeats = runs * (
            self.redraws * (self._tree(self.subsample) + 4e-8 * values / threads) + self.mixtures * mixture
        )
        references = REFERENCES * (self._tree(self.subsample) + self._tree(self.paper_subsample))
        paper = references + 8e-9 * self.paper_subsample**2 / threads
        advice = {
            "Most of that is the exact tree of all the stars; choosing fewer with --where shortens it.": whole,
            "A smaller --redraws shortens it.": repeats,
            "A smaller --subsample shortens it.": paper,
        }
        best = "--backend python is far faster." if self.engine == "r" else max(advice, key=advice.__getitem__)
        progress.expect(whole + repeats + paper + 9, best)

    def _tree(self, rows: int) -> float:
        if self.engine == "r":
            return 8e-8 * rows**2
        return (1e-5 * rows + 3e-10 * rows**2) * (self.ratios + 10) / 29 / thread_count()
