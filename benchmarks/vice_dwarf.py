"""Print VICE's CPU seconds for Johnson et al.'s model of GSE: two elements and 500 steps. It runs in its own Python."""

import math
import tempfile
import time
import warnings

import vice

warnings.simplefilter("ignore")
for element, massive, type_ia in (("o", 0.01, 0), ("fe", 7.78e-4, 1.23e-3)):
    vice.yields.ccsne.settings[element], vice.yields.sneia.settings[element] = massive, type_ia
times, step = [], 5.4 / 500
with tempfile.TemporaryDirectory() as folder:
    zone = vice.singlezone(
        name=f"{folder}/zone",
        func=lambda t: math.exp(-t / 1.01),
        elements=["fe", "o"],
        Mg0=0,
        eta=8.84,
        tau_star=16.08,
        dt=step,
    )
    for _ in range(7):
        start = time.process_time()
        zone.run([step * k for k in range(501)], overwrite=True)
        times.append(time.process_time() - start)
print(min(times))
