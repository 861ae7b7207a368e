"""A coreset against sampling with every star, on a sample small enough for both. It takes about as large a share of the
stars as it does of the 27,238 of the red clump.

    python -m benchmarks.trials.coreset
"""

from benchmarks.trials.galaxies import SAMPLES
from pychem import inference
from pychem.inference import coreset

if __name__ == "__main__":
    stars, coreset.STARS, coreset.LEAST_TERMS = SAMPLES["High-alpha disc"](), 400, 0
    fits = [inference.fit(stars, exact=exact, samples=2000, rng=1) for exact in (True, False)]
    whole, few = (fit.parameters.assign(error=(fit.parameters["high"] - fit.parameters["low"]) / 2) for fit in fits)
    print(f"Stars and the log likelihood's error: {fits[1].approximation}")
    print(f"Medians differ by at most {((few['median'] - whole['median']) / whole['error']).abs().max():.2f} errors.")
    print(f"Errors differ by at most {(few['error'] / whole['error'] - 1).abs().max():.0%}.")
