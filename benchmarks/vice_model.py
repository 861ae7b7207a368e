"""Print VICE's CPU seconds for two models. It runs in its own Python.

The first is the fiducial Milky Way, with 17 elements and 400 steps. The second is a dwarf with constant yields of two
elements, in the 500 steps that Johnson et al. (2023) take.
"""

import math
import tempfile
import time
import warnings

import vice


def seconds(steps, **model):
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(5):
            start = time.process_time()
            zone = vice.singlezone(name=f"{folder}/zone", **model)
            zone.run([model["dt"] * step for step in range(steps + 1)], overwrite=True)
            times.append(time.process_time() - start)
    return min(times)


warnings.simplefilter("ignore")
ELEMENTS = ["c", "n", "o", "na", "mg", "al", "si", "s", "k", "ca", "ti", "v", "cr", "mn", "fe", "co", "ni"]
print(
    seconds(
        400, func=lambda t: 350 / 6 * math.exp(-t / 6), elements=ELEMENTS, Mg0=2e10, eta=2.5, tau_star=1 / 1.5, dt=0.03
    )
)
print(seconds(500, func=lambda t: math.exp(-t), elements=["o", "fe"], Mg0=0, eta=9, tau_star=16, dt=5.4 / 500))
