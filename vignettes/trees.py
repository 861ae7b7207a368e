# %% [markdown]
# # A tree of stars that says how well its branches repeat
#
# Run this with `.venv/bin/python vignettes/trees.py [ABUNDANCES [AGES]]`; the solar twins of Bedell et al. (2018) and
# the HARPS stars of Delgado Mena et al. (2017) work as published. Without a file it simulates a halo with two accreted
# dwarfs. It writes to `results/vignette-trees`.

# %%
import sys

from pychem import catalog, gce, report
from pychem.studies import trees

if len(sys.argv) > 1:
    stars = catalog.read(sys.argv[1])
    stars = stars.join(catalog.read(sys.argv[2])) if len(sys.argv) > 2 else stars
else:
    tracks = gce.evolve({"host": gce.MW_FID, "slow dwarf": gce.DWARF_FID, "windy dwarf": gce.MW_FID.replace(eta=12)})
    stars = gce.mock_stars(tracks, 90, shares={"host": 5, "slow dwarf": 2, "windy dwarf": 3}, errors=0.02, rng=1)

# %% [markdown]
# ## Support
#
# Every star is redrawn within its errors a thousand times. A branch's exact support is the share of those trees
# that have it; its transfer support also gives credit where a few stars have strayed. Both measure repeatability, and
# neither is evidence of separate origins.

# %%
study = trees.run(stars, k=3, origin="origin" if "origin" in stars else None, rng=1)
print(study.edges().sort_values("support", ascending=False).head())
consensus = study.supported.consensus
print(f"The consensus lacks {study.tree.robinson_foulds(consensus)} of the tree's splits, or has others.")

# %% [markdown]
# ## What the branches follow
#
# The cut into three knows nothing of where the stars came from. In the simulation we do, so it can be scored, beside
# what chance and [Fe/H] alone achieve. The report also checks the branches against Teff, log g and S/N.
# Whether there are separate histories at all is for the verdict to say, which fits models to the stars.

# %%
print(study.histories)
print(study.steps)
if study.review.recovery:
    print(study.review.recovery.to_pandas().round(2))
print(report.write(study, "results/vignette-trees", seed=1))
