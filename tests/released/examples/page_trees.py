import numpy as np

from pychem import gce, phylo, plot

tracks = gce.evolve(gce.FIDUCIALS)
tree = phylo.nj(np.vstack(tracks.abundances))
origins = np.repeat(tracks.names, 400)
tree.purity(origins)
supported = phylo.supported_nj(tracks.abundances[:, ::10].reshape(80, -1), errors=0.02, redraws=100, rng=1)
supported.tree.root_at_midpoint().collapse(0.7).robinson_foulds(supported.consensus)
plot.tree(tree, origins).figure.savefig("tree.png")
