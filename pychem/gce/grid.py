"""Every combination of a few parameters' values."""

import functools
import itertools
import math
import numbers
import string
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.gce.model import Model

if TYPE_CHECKING:
    import pandas as pd


class Grid(Tabular, Mapping[str, Model]):
    """A model for every combination of some parameters' values.

    It is a mapping, the last axis varying fastest. A model's name has a letter for each axis: A for its first value.

    Parameters
    ----------
    axes : mapping of str to sequence
        The values of each parameter, under any name that `Model.replace` takes.
    base : Model, optional
        The values of all the others. By default the fiducial Milky Way's.

    Examples
    --------
    >>> from pychem.gce import Grid
    >>> grid = Grid({"eta": [1, 2, 4], "inflow_time": [3, 6]})
    >>> len(grid), grid["CA"].eta
    (6, 4.0)
    """

    def __init__(self, axes: Mapping[str, Sequence[Any]], base: Model | None = None) -> None:
        if wrong := [
            name for name, values in axes.items() if isinstance(values, str | Mapping) or not hasattr(values, "__len__")
        ]:
            raise InputError(f"The grid's {wrong[0]} must be a list of values.")
        self._axes = {name: tuple(values) for name, values in axes.items()}
        self.base = base or Model()
        if not self.axes or not all(self.axes.values()):
            raise InputError("A grid needs at least one axis, and a value on each.")
        self._values = [dict(zip(_letters(len(values)), values, strict=True)) for values in self.axes.values()]

    @property
    def axes(self) -> dict[str, tuple[Any, ...]]:
        """The values of each parameter."""
        return dict(self._axes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of values on each axis."""
        return tuple(map(len, self.axes.values()))

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __iter__(self) -> Iterator[str]:
        return map("".join, itertools.product(*self._values))

    def __getitem__(self, name: str) -> Model:
        changes, rest = {}, name
        for axis, values, width in zip(self.axes, self._values, self._widths, strict=True):
            changes[axis], rest = values.get(rest[:width], KeyError), rest[width:]
        if rest or any(value is KeyError for value in changes.values()):
            raise KeyError(name)
        return self.base.replace(**changes)

    def __repr__(self) -> str:
        return f"Grid({len(self)} models over {', '.join(self.axes)})"

    def representatives(self) -> list[Model]:
        """A model for each value of each axis. A value that no model could take is refused now, not in its turn."""
        first = {name: values[0] for name, values in self.axes.items()}
        return [self.base.replace(**first | {name: value}) for name, values in self.axes.items() for value in values]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each model, and a column for each axis."""
        import pandas as pd

        rows = itertools.product(*self.labels.values())
        return pd.DataFrame(rows, index=pd.Index(self, name="model"), columns=list(self.axes))

    @property
    def labels(self) -> dict[str, list[Any]]:
        """The axes, with text for each value that is not a number."""
        return {
            name: [each if isinstance(each, numbers.Real) else str(getattr(each, "name", each)) for each in values]
            for name, values in self.axes.items()
        }

    @functools.cached_property
    def _widths(self) -> list[int]:
        return [len(next(iter(values))) for values in self._values]


def _letters(count: int) -> list[str]:
    """A to Z, or for a longer axis AA, AB and so on."""
    width = next(width for width in itertools.count(1) if 26**width >= count)
    words = itertools.product(string.ascii_uppercase, repeat=width)
    return list(map("".join, itertools.islice(words, count)))
