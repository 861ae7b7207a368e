import pytest

from pychem.report.fit.wording import interval


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((1.012, 0.891, 1.149), "1.01 (0.89 to 1.15)"),
        ((1.02e-10, 0.91e-10, 1.15e-10), "1.02e-10 (0.91e-10 to 1.15e-10)"),
        ((0.005, 0.004, 0.007), "0.0050 (0.0040 to 0.0070)"),
        ((0.005, 0.001, 0.102), "0.0050 (0.0010 to 0.10)"),
        ((9e-10, 1.2e-10, 73e-10), "9.0e-10 (1.2e-10 to 7.3e-9)"),
        ((20.4, 3.14, 123), "20 (3.1 to 120)"),
        ((-0.02, -0.31, 0.2), "-0.02 (-0.31 to 0.20)"),
    ],
)
def test_an_interval_has_the_digits_that_it_warrants(numbers, text):
    assert interval(*numbers) == text
