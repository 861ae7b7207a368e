# %% [markdown]
# # Merged or monolithic?
#
# Run this with `.venv/bin/python vignettes/mergers.py`. It is `pychem mergers study` with a twentieth of the stars
# and six runs, and then a verdict from a small library, so it takes seconds.
# It writes to `results/vignette-mergers`.

# %%
from pathlib import Path

from pychem import mergers, nbody, report
from pychem.report.mergers import verdict_findings
from pychem.studies import mergers as study

output = Path("results/vignette-mergers")

# %% [markdown]
# ## Six small simulations
#
# Three King models evolve alone, and three pairs collide. The last pair is unequal, and hits off centre. The runs are
# stored, so that a second time this cell takes no time.

# %%
runs = [nbody.Run(f"alone, W0 = {w0}", (nbody.Cluster(w0, 3000),), start=5, n_snapshots=25) for w0 in (3, 5, 7)]
for w0, share, impact in [(3, 0.5, 0), (6, 0.5, 0), (5, 0.6, 0.3)]:
    pair = tuple(nbody.Cluster(w0, round(3000 * mass), mass) for mass in (share, 1 - share))
    runs.append(nbody.Run(f"merger, W0 = {w0}", pair, start=30, n_snapshots=25, impact=impact))
simulations = nbody.simulate(runs, output / "runs")

# %% [markdown]
# ## Two ways to test a classifier
#
# The paper tests on random halves of the snapshots, so every run is on both sides. A real cluster is a run that the
# classifier has never seen. Compare the rows with `split` "snapshot" and "run".

# %%
result = study.run(simulations, splits=20, rng=1)
print(result.to_pandas().query("not drop_pc1").round(3))
print(report.write(result, output))

# %% [markdown]
# ## A library of runs in tides
#
# Shape says little about an old cluster, so a verdict learns from proper motions, in runs that rotate and feel a
# tide. `mergers.library()` loads the real library of 400 runs. This one is tiny, and its errors are larger.

# %%
library = mergers.library(mergers.library_runs(16, n_stars=400), output / "runs", age=1)

# %% [markdown]
# ## A cluster of your own
#
# `mergers.read_members("cluster.csv")` reads a real one. Here a rotating King model stands in, flattened by a tenth.

# %%
stars = nbody.Cluster(5, 3000, rotation=0.5, axis=(1, 0, 1)).sample(rng=1)
members = mergers.Members("A rotating King model", stars.positions[:, :2] * [1, 0.9], motions=stars.velocities[:, :2])
verdict = mergers.classify(members, library, rng=1)
print(*verdict_findings(verdict), sep="\n")
print(report.write(verdict, output / "verdict"))
