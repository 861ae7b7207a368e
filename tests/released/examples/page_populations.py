from pychem import plot, populations
from pychem.studies.populations import mock_disc

stars = mock_disc(500, rng=1)  # or catalog.read("stars.fits")
hierarchy = populations.ward(stars)
groups = hierarchy.cut(3, order_by=stars["age"])
(stability,) = populations.stability(hierarchy, groups, redraws=20, rng=1)
plot.plane(stars, "[Fe/H]", "[Mg/Fe]", color=groups)
