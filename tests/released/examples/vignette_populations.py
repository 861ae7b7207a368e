import sys
from pathlib import Path

from pychem import catalog, plot, populations
from pychem.report import populations as report
from pychem.report.folder import ResultFolder
from pychem.studies import populations as study

output = Path("results/vignette-populations")
output.mkdir(parents=True, exist_ok=True)
stars = catalog.read(sys.argv[1]) if len(sys.argv) > 1 else study.mock_disc(1500, rng=1)
print(stars, *stars.notes, sep="\n")

hierarchy = populations.ward(stars)
print(hierarchy, hierarchy.gap(rng=1).to_pandas(), sep="\n")
groups = hierarchy.cut(3)
plot.plane(stars, "[Fe/H]", "[Mg/Fe]", color=groups, label="Group").figure.savefig(output / "plane.png")

(stability,) = populations.stability(hierarchy, groups, redraws=50, rng=1)
print(stability.to_pandas())
print(f"{(stability.probability > 0.9).mean():.0%} of the stars stay in their group nine times out of ten.")

if "age" in stars:
    ages = populations.distinct_ages(hierarchy, rng=1)
    print(ages, populations.compare_ages(hierarchy, groups), sep="\n")

print(report.write(study.run(stars, k=3, redraws=50, rng=1), ResultFolder(output, "cluster")))
