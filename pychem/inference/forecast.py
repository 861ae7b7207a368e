"""How long a fit will take: guessed before it starts, and again from the pace of its chains."""

import time

from pychem.core import progress
from pychem.inference import coreset
from pychem.inference.likelihood import Likelihood

TERMS_A_SECOND = 1e10
#: Python's share of a step of all the chains is worth so many terms for each.
OVERHEAD = 400_000
#: Evaluations for each parameter: while the proposals learn, and then for each effective sample. Mocks need fewer, and
#: stars that strain the model up to three times as many, which only the chains can show.
LEARNING, TRIES = 1500, 0.5
#: Until the chains have taken so many steps, their effective size says little.
PILOT = 300
#: A forecast that proves too short by this factor is made again.
WRONG = 1.6


class Forecast:
    """It tells whoever listens to `progress`, and has no effect on any result."""

    def __init__(self, likelihood: Likelihood, wanted: int, approximate: bool) -> None:
        self._start, size, n_stars = time.perf_counter(), len(likelihood.names), len(likelihood.data)
        self._advice = "Fewer --samples or --elements would shorten it."
        if coreset.is_worthwhile(likelihood) and not approximate:
            self._advice = "Leaving out --exact would shorten it."
        sampled = likelihood.terms * (coreset.STARS * likelihood.k / n_stars if approximate else 1)
        each = likelihood.terms / TERMS_A_SECOND
        search = likelihood.k**2 + (1000 + 12 * size * approximate) * each
        evaluations = 6 * size**2 + size * (LEARNING * min(wanted / 600, 1) + TRIES * wanted)
        #: Seconds for the check, the verdict and the report.
        self._after = 6 + 500 * each
        self._say(search + evaluations * (sampled + OVERHEAD) / TERMS_A_SECOND + self._after)

    def revise(self, done: int, needed: float, seconds_a_step: float) -> None:
        """The chains have taken ``done`` steps, and seem to need so many in all."""
        whole = time.perf_counter() - self._start + (needed - done) * seconds_a_step + self._after
        if done >= PILOT and whole > (WRONG * self._said if self._said > progress.LONG else progress.LONG):
            self._say(whole)

    def _say(self, seconds: float) -> None:
        self._said = seconds
        progress.expect(seconds, self._advice)
