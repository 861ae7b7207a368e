# %% [markdown]
# # Fitting a galaxy's history
#
# Run this with `.venv/bin/python vignettes/fitting.py`, or give it a catalogue of your own as an argument. It writes to
# `results/vignette-fitting`.
#
# How efficiently did a dwarf galaxy form its stars, and how much gas did it expel? The simulated one here has
# nu = 1e-10 a year and eta = 15, and formed stars for 7 Gyr from an inflow that faded in 2 Gyr.

# %%
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from pychem import catalog, inference, plot, report

output = Path("results/vignette-fitting")
own_file = sys.argv[1:] and Path(sys.argv[1]).is_file()
stars = catalog.read(sys.argv[1]) if own_file else inference.mock_dwarf(200, rng=1)

# %% [markdown]
# ## The fit
#
# Beside the history, the yields, a scatter beyond each error and a share of outliers are free. Look at `converged`, at
# the predictive check and at the column `note` before you quote a number.

# %%
fit = inference.fit(stars, samples=500, rng=1)
print(fit, fit.parameters[["parameter", "median", "low", "high", "ess", "note"]], fit.check.failures, sep="\n")
print(report.write(fit, output, seed=1))

# %%
ratio = fit.stars.labels()[1]
plot.plane(fit.stars, "[Fe/H]", ratio, errors=True, tracks=fit).figure.savefig(output / "my_plane.png")

# %% [markdown]
# ## Anything that follows from the parameters
#
# The samples carry the errors through. This is the time in which star formation and the outflow would use up the gas.

# %%
depletion = 1e-9 / (fit.samples["nu"] * (1 + fit.samples["eta"]))
print("Depletion time in Gyr (16%, 50%, 84%):", np.percentile(depletion, [16, 50, 84]).round(2))

# %% [markdown]
# ## What if the assumptions are wrong?
#
# The errors hold only if the model does. A best fit takes a fraction of a second, so try the alternatives: here another
# set of yields, and Type Ia supernovae that start later.

# %%
default = inference.Setup.named("default")
alternatives = {
    "default": default,
    "other yields": replace(default, model=default.model.replace(yields="nomoto13")),
    "later Type Ia": default.with_parameters(delays_minimum=0.4),
}
for name, setup in alternatives.items():
    best = inference.best_fit(inference.Likelihood(fit.best.likelihood.data, setup), rng=1)
    print(f"{name}: ln L = {best.log_likelihood:.1f}, nu = {best.models[0].nu:.2g}, eta = {best.models[0].eta:.1f}")
