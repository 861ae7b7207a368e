from pathlib import Path

import numpy as np

from pychem import gce, phylo, plot
from pychem.report import histories as report
from pychem.report.folder import ResultFolder
from pychem.studies import histories

output = Path("results/vignette-histories")
output.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(1)

tracks = gce.evolve({"calm": gce.MW_FID, "windy": gce.MW_FID.replace(eta=5)})
for name, track in tracks.items():
    print(f"{name}: [Fe/H] ends at {track.ratio('Fe')[-1]:+.2f}")

galaxy, step = rng.integers(2, size=100), rng.integers(len(tracks.time), size=100)
stars = rng.normal(tracks.abundances[galaxy, step], 0.08)
origin = np.take(tracks.names, galaxy)

tree = phylo.nj(stars)
print(f"Purity {tree.purity(origin):.2f}, built by {tree.engine}")
plot.tree(tree, origin).figure.savefig(output / "tree.png")
(output / "tree.nwk").write_text(tree.to_newick())

grid = gce.Grid({"eta": [0.5, 1.5, 2.5, 3.5, 5], "nu": [0.6e-9, 1.2e-9, 2.4e-9], "inflow_time": [1, 4, 7, 10]})
study = histories.run(grid=grid, rng=rng)
print(study.separated())
print(study.importance["mw-fid", 0.9].ranking)
print(report.write(study, ResultFolder(output, "histories")))
