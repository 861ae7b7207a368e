from pychem import gce
from pychem.report import trees as report
from pychem.report.folder import ResultFolder
from pychem.studies import trees

stars = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 40, errors=0.03, rng=1)
study = trees.run(stars, origin="origin", redraws=100, rng=1)
report.write(study, ResultFolder("results/tree", "tree"))
