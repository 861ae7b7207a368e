import sys

from pychem import catalog, gce, phylo
from pychem.report import trees as report
from pychem.report.folder import ResultFolder
from pychem.studies import trees

if len(sys.argv) > 1:
    stars = catalog.read(sys.argv[1])
    stars = stars.join(catalog.read(sys.argv[2])) if len(sys.argv) > 2 else stars
else:
    tracks = gce.evolve({"host": gce.MW_FID, "slow dwarf": gce.DWARF_FID, "windy dwarf": gce.MW_FID.replace(eta=12)})
    stars = gce.mock_stars(tracks, 90, shares={"host": 5, "slow dwarf": 2, "windy dwarf": 3}, errors=0.02, rng=1)

study = trees.run(stars, k=3, rng=1)
print(study.edges().sort_values("support", ascending=False).head())
consensus = study.supported.consensus
print(f"The consensus lacks {study.tree.robinson_foulds(consensus)} of the tree's splits, or has others.")

if "origin" in study.stars:
    print(f"Purity of the three branches: {phylo.purity(study.branches, study.stars['origin']):.2f}")
print(report.write(study, ResultFolder("results/vignette-trees", "tree")))
