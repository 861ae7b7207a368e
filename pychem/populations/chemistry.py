"""The nucleosynthetic families of the elements, and the line between the high- and low-α discs."""

import numpy as np

from pychem.catalog import Catalog

FAMILIES = {
    "light": ("Li", "Be", "B", "C", "C+N", "N"),
    "odd-Z": ("F", "Na", "Al", "P", "Cl", "K", "Sc"),
    "α": ("alpha", "α", "O", "Ne", "Mg", "Si", "S", "Ar", "Ca", "Ti"),
    "iron peak": ("M", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn"),
    "neutron capture": (),
}


def family(label: str) -> str:
    """Name the nucleosynthetic family of an element.

    Parameters
    ----------
    label : str
        An element, or a ratio such as "[Ti II/Fe]", whose numerator is taken.

    Returns
    -------
    str
        A key of ``FAMILIES``. Whatever is not listed there counts as "neutron capture".

    Examples
    --------
    >>> from pychem import populations
    >>> populations.family("[Ni/Fe]"), populations.family("Na")
    ('iron peak', 'odd-Z')
    """
    element = label.strip("[ ").replace("/", " ").partition(" ")[0]
    return next((name for name, members in FAMILIES.items() if element in members), "neutron capture")


def alpha_boundary(iron: np.ndarray) -> np.ndarray:
    """The [Mg/Fe] that parts the disc's two sequences by eye (Weinberg et al. 2019)."""
    return 0.12 - 0.13 * np.minimum(iron, 0)


def high_alpha(stars: Catalog) -> np.ndarray:
    """Select the high-α sequence by the line [Mg/Fe] = 0.12 - 0.13 [Fe/H], which is flat above [Fe/H] = 0.

    Parameters
    ----------
    stars : Catalog
        Disc stars with [Fe/H] and [Mg/Fe], in dex. The line was drawn for APOGEE's scale.

    Returns
    -------
    numpy.ndarray of bool
        Whether each star lies above the line. False where an abundance is missing.

    References
    ----------
    Weinberg et al. (2019), ApJ, 874, 102.

    Examples
    --------
    >>> from pychem import catalog, populations
    >>> populations.high_alpha(catalog.read({"[Fe/H]": [-0.5, -0.5], "[Mg/Fe]": [0.3, 0.1]})).tolist()
    [True, False]
    """
    return stars["[Mg/Fe]"] > alpha_boundary(stars["[Fe/H]"])
