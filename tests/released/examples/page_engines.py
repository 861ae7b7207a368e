import numpy as np

from pychem import stats

x = np.random.default_rng(1).normal(size=(100, 5))
tree = stats.hclust(x, backend="python")
tree.cutree(3), tree.engine
stats.C50().fit(x, x[:, 0] > 0).predict(x)
