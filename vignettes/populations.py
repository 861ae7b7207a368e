# %% [markdown]
# # Groups of stars from their abundances
#
# Run this with `.venv/bin/python vignettes/populations.py [FILE]`. Without a catalogue of your own it simulates a
# disc. It writes to `results/vignette-populations`.

# %%
import sys
from pathlib import Path

from pychem import catalog, plot, populations, report
from pychem.studies import populations as study

output = Path("results/vignette-populations")
output.mkdir(parents=True, exist_ok=True)
stars = catalog.read(sys.argv[1]) if len(sys.argv) > 1 else study.mock_disc(1500, rng=1)
print(stars, *stars.notes, sep="\n")

# %% [markdown]
# ## How many groups are there?
#
# Each abundance is scaled to unit spread, and Ward's method joins the stars into one tree. A tree can be cut anywhere,
# so `find_groups` keeps only the finest groups that come back when the stars are redrawn within their errors, and that
# a valley in density separates.

# %%
hierarchy = populations.ward(stars)
found = populations.find_groups(hierarchy, redraws=50, rng=1)
print(hierarchy, found.to_pandas(), sep="\n")
print(f"{(found.probability > 0.9).mean():.0%} of the stars stay in their group nine times out of ten.")
ax = plot.plane(hierarchy.stars, "[Fe/H]", "[Mg/Fe]", color=found.groups, label="Group")
ax.figure.savefig(output / "plane.png")

# %% [markdown]
# ## Finer cuts
#
# The paper's gap statistic asks for more groups. The same two tests show which of them hold.

# %%
k = hierarchy.gap(space="original", rng=1).k
(finer,) = populations.stability(hierarchy, hierarchy.cut(k), redraws=50, rng=1)
print(finer, finer.to_pandas(), sep="\n")

# %% [markdown]
# ## Do the groups differ in age?
#
# Ages took no part in the clustering, so they are a fair test of it.

# %%
if "age" in stars:
    print(populations.distinct_ages(hierarchy, rng=1))
    print(populations.compare_ages(hierarchy, hierarchy.cut(max(2, found.k))))

# %% [markdown]
# ## Everything at once, as `pychem cluster` does it

# %%
print(report.write(study.run(stars, redraws=50, rng=1), output))
