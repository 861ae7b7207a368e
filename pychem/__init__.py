"""Statistics for Galactic archaeology, with R's answers and without the wait.

Import the part you need, as in ``from pychem import gce, phylo, stats``.
"""

from pychem.core.errors import InputError

__all__ = ["InputError", "__version__"]
__version__ = "0.2.0"
