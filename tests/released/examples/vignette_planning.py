from pathlib import Path

from pychem import gce
from pychem.report import planning as report
from pychem.report.folder import ResultFolder
from pychem.studies import planning

output = Path("results/vignette-planning")
models = {"host": gce.MW_FID, "dwarf": gce.DWARF_FID.replace(nu=4e-10, delays="power_law")}
sample = {"shares": {"host": 4, "dwarf": 1}, "quench": {"dwarf": 3}, "sampling": "survivors"}
elements = ["O", "Mg", "Al", "Si", "Mn", "Fe", "Ba", "Eu"]

errors = {"default": 0.05, "Ba": 0.12, "Eu": 0.12}
plan = planning.run(models, **sample, elements=elements, rank_errors=errors, rng=1)
print(*report.findings(plan), plan.elements, sep="\n")
print(report.write(plan, ResultFolder(output, "plan")))

stars = gce.mock_stars(gce.evolve(models, elements=elements), 100, errors=errors, rng=1, **sample)
stars.to_pandas().to_csv(output / "mock.csv", index=False)
