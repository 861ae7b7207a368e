from pathlib import Path

import numpy as np

from pychem import gce, phylo, stats

output = Path("results/vignette-r")
output.mkdir(parents=True, exist_ok=True)
stars = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 200, errors=0.05, rng=1)
abundances = stars.abundances(over="H")
x = abundances.values

hierarchy = stats.hclust(x, backend="r")
components = stats.prcomp(x, scale=True, tol=0.05, backend="r")
tree = phylo.nj(x, names=stars.ids, backend="r")
print(tree.engine, np.array_equal(tree.edge, phylo.nj(x, backend="python").edge))

for model in (stats.C50(backend="r"), stats.KNN(backend="r"), stats.SVM(backend="r")):
    print(model, model.fit(x[::2], stars["origin"][::2]).score(x[1::2], stars["origin"][1::2]))

hierarchy.to_rds(output / "hclust.rds", stars.ids)
components.to_rds(output / "prcomp.rds", abundances.labels)
tree.to_rds(output / "phylo.rds")
