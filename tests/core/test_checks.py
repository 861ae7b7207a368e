import numpy as np
import pytest

from pychem import InputError
from pychem.core import progress
from pychem.core.checks import count, number
from pychem.core.settings import read_toml


@pytest.mark.parametrize("value", [7, np.int64(7), np.uint8(7), 7.0, np.float32(7)])
def test_any_whole_number_is_a_count(value):
    assert (count("n", value), type(count("n", value))) == (7, int)


@pytest.mark.parametrize("value", [0, 2.5, True, "7", None, np.nan, np.inf, pytest.param(10**5000, id="huge")])
def test_what_is_no_count(value):
    with pytest.raises(InputError, match="n must be a whole number"):
        count("n", value)


def test_an_integer_too_large_for_a_float():
    with pytest.raises(InputError, match="beyond anything physical"):
        number("eta", 10**400)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = " + "[" * 100_000, "nested"),
        ("a = " + "[" * 30 + "]" * 30, "nested"),
        ("a = " + "{b = " * 5000, "nested"),
        ("a" + ".a" * 1_000_000 + " = 1", "nested"),
        ("[a" + ' . "a"' * 100_000 + "]", "nested"),
        ("stars = [1, " + "9" * 400 + "]", "stars is too large"),
        ("stars = 0x" + "f" * 100_000, "stars is too large"),
        ("stars = " + "9" * 100_000, "thousands of digits"),
        ("#" * 10_000_001, "10 MB"),
    ],
    ids=lambda text: text[:12],
)
def test_hostile_settings_are_refused_plainly(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=cause), read_toml(tmp_path / "a.toml"):
        pass


def test_only_a_long_job_says_how_long_it_will_take():
    class Listener(list):
        say = list.append

    with progress.shown_on(said := Listener()):
        for seconds in (20, 47.3, 347, 40_000):
            progress.expect(seconds, "Lower --redraws.")
    assert said == [
        f"This will take about {time}. Lower --redraws." for time in ("47 seconds", "6 minutes", "11 hours")
    ]
