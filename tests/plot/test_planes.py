import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba

from pychem import InputError, catalog, gce, plot

TABLE = {
    "[Fe/H]": [-1.0, -0.5, 0.0],
    "e_[Fe/H]": 0.1,
    "[Mg/Fe]": [0.4, 0.2, 0.0],
    "e_[Mg/Fe]": 0.05,
    "vsini": [1.5, 2.5, 4.0],
    "kind": ["halo", "disc", "disc"],
}


def plane(*arguments, **options):
    return plot.plane(catalog.read(pd.DataFrame(TABLE)), "[Fe/H]", "[Mg/Fe]", *arguments, **options)


def test_a_column_of_numbers_gets_a_colour_bar():
    ax = plane(color="vsini", cmap="magma", vmin=0, s=50)
    (dots,) = ax.collections
    assert dots.get_array().tolist() == TABLE["vsini"]
    assert (dots.get_cmap().name, dots.norm.vmin, *dots.get_sizes()) == ("magma", 0, 50)
    assert ax.figure.axes[1].get_ylabel() == "vsini"


def test_a_column_of_names_gets_a_legend():
    ax = plane("kind", s=[10, 20, 30], alpha=0.5)
    assert {dots.get_label(): dots.get_sizes().tolist() for dots in ax.collections} == {"halo": [10], "disc": [20, 30]}
    assert ax.get_legend().get_title().get_text() == "kind"


def test_one_colour_and_the_keywords_of_plot():
    (dots,) = plane(color="red", ms=4, label="Mine").collections
    assert (tuple(dots.get_facecolor()[0]), *dots.get_sizes(), dots.get_label()) == (to_rgba("red"), 16, "Mine")


def test_error_bars_span_one_sigma():
    across, up = (line.get_xydata()[:2] for line in plane(errors=True).lines)
    np.testing.assert_allclose(across, [[-1.1, 0.4], [-0.9, 0.4]])
    np.testing.assert_allclose(up, [[-1, 0.35], [-1, 0.45]])


def test_tracks_are_drawn_without_stretching_the_axes():
    track = gce.evolve(gce.MW_FID)
    ax = plane(tracks=track)
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), track.ratio("Mg", "Fe"))
    assert ax.get_xlim() == plane().get_xlim()


@pytest.mark.parametrize(
    ("options", "cause"), [({"color": "nothing"}, "nothing"), ({"color": [1, 2]}, "3 stars"), ({"size": 3}, "size")]
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        plane(**options)
