import io

import numpy as np
from PIL import Image
from scipy.stats import norm

from pychem.plot import density, saving, style


def test_fixing_the_ticks_changes_no_pixel():
    def draw():
        figure, ((shared, other), (logarithmic, equal)) = style.panels(2, 2, size=(2, 1.5), sharex="row")
        shared.plot([0, 0.3], [1e6, 1e6 + 3])
        other.set(ylim=(1, -1), ylabel="Upside down")
        logarithmic.semilogy([0, 1], [1, 300])
        equal.plot([0, 1], [0, 5])
        equal.set_aspect("equal", adjustable="datalim")
        return figure

    draw().savefig(plain := io.BytesIO(), format="png")
    np.testing.assert_array_equal(Image.open(io.BytesIO(saving.for_screen(draw()))), Image.open(plain))


def test_the_smoothed_density_is_the_sum_of_a_kernel_at_each_star():
    x, y = np.random.default_rng(0).uniform(size=(2, 300)) * [[1], [5]]
    (across, up), found = density.smoothed(x, y)
    kernels = [norm.pdf(at[:, None], each, each.std() * 300 ** (-1 / 6)) for at, each in ((across, x), (up, y))]
    np.testing.assert_allclose(found, kernels[1] @ kernels[0].T / 300, atol=0.01 * found.max())
