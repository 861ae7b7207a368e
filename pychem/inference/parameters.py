"""The vector of free parameters, and how it gives each history its own."""

import functools
import re

import numpy as np

from pychem import gce
from pychem.core.errors import InputError
from pychem.inference.observations import AGE, Extent, short_name
from pychem.inference.priors import Prior, Priors
from pychem.inference.setups import FREE, Setup
from pychem.inference.stock import OF_SURVEY, family, stock_prior

SHARE = "share"
#: In dex, halfway through the set-up's model.
LEAST_FROM_IA = 0.03
#: Stellar physics and the survey are the same for all histories.
_SHARED = re.compile(r"(scale|scatter|tilt|delays|imf|feh|age)_.*|outliers|[A-Z].*")


class Parameters:
    """``keys`` are (history from 1, name), with history 0 for what all share. The shares of a mixture come last.

    The sampler and the search move in ``deviates``, in which the prior is a standard normal distribution.
    """

    def __init__(self, setup: Setup, labels: tuple[str, ...], extent: Extent, k: int, mixed: bool) -> None:
        chosen = _spelled_out(setup, labels)
        fixed = {name: each for name, each in chosen.items() if isinstance(each, float)}
        self.k, self.fixed = k, fixed
        self.model = setup.model.replace(**{name: each for name, each in fixed.items() if of_model(name)})
        stock = {name: stock_prior(name, self.model, extent) for name in chosen if name not in fixed}
        priors: dict[str, Prior] = {}
        for name in stock:
            if not isinstance(prior := stock[name] if chosen[name] == FREE else chosen[name], Prior):
                raise InputError(f"{name} is zero in this model, so it has no stock prior. Give it a prior of its own.")
            priors[name] = prior
        _check_ranges(fixed, priors)

        own = [name for name in priors if not _SHARED.fullmatch(name)]
        self.keys = [(history, name) for history in range(1, k + 1) for name in own]
        self.keys += [(0, name) for name in priors if name not in own]
        self.priors = [priors[name] for _, name in self.keys]
        self.n_shares = k - 1 if mixed else 0
        #: Where searches start from, since a user's prior may be far wider than any galaxy.
        self._likely = Priors([stock[name] or priors[name] for _, name in self.keys])
        self._priors, self._first_share = Priors(self.priors), len(self.keys)
        self.keys += [(history, SHARE) for history in range(1, self.n_shares + 1)]
        if not self.keys:
            raise InputError("Every parameter is fixed, so there is nothing to fit.")
        self.names = tuple(f"{name}_{history}" if history and k > 1 else name for history, name in self.keys)

        constants = {name: each for name, each in fixed.items() if not of_model(name)}
        #: The columns of ``by_history``.
        self.columns = (*priors, *constants)
        place = {key: index for index, key in enumerate([*self.keys, *((0, name) for name in constants)])}
        self._constants = np.array(list(constants.values()))
        self._places = np.array(
            [[place[history if name in own else 0, name] for name in self.columns] for history in range(1, k + 1)], int
        )

    def by_history(self, values: np.ndarray) -> np.ndarray:
        """By (vector, history, column)."""
        constants = np.broadcast_to(self._constants, (len(values), len(self._constants)))
        return np.concatenate([values, constants], axis=1)[:, self._places]

    def shares(self, values: np.ndarray) -> np.ndarray:
        """By (vector, history). Known groups have a share of 1 each, since a star's group is not in doubt."""
        if not self.n_shares:
            return np.ones((len(values), self.k))
        given = values[:, self._first_share :]
        return np.concatenate([given, 1 - given.sum(axis=1, keepdims=True)], axis=1)

    def values(self, deviates: np.ndarray) -> np.ndarray:
        values = self._priors.values(deviates[:, : self._first_share])
        if not self.n_shares:
            return values
        # Each history takes a part of what is left, such that all sets of shares are equally likely.
        kept = _QUANTILE.values(deviates[:, self._first_share :]) ** (1 / np.arange(self.n_shares, 0, -1))
        return np.concatenate([values, -np.diff(kept.cumprod(axis=1), prepend=1, axis=1)], axis=1)

    def deviates(self, values: np.ndarray) -> np.ndarray:
        left = (1 - values[:, self._first_share :].cumsum(axis=1)).clip(1e-12)
        kept = np.exp(np.diff(np.log(left), prepend=0, axis=1) * np.arange(self.n_shares, 0, -1))
        return np.concatenate([self._priors.deviates(values[:, : self._first_share]), _QUANTILE.deviates(kept)], axis=1)

    def log_prior(self, values: np.ndarray) -> np.ndarray:
        flat = np.log(np.arange(1, self.n_shares + 1)).sum()
        density = self._priors.log_density(values[:, : self._first_share]) + flat
        return np.where((self.shares(values) > 0).all(axis=1), density, -np.inf)

    def likely(self, deviates: np.ndarray) -> np.ndarray:
        """Values from the stock priors, moved inside the real ones, with equal shares."""
        values = self._likely.values(deviates[:, : self._first_share])
        values = self._priors.values(self._priors.deviates(values).clip(-4.5, 3))
        return np.concatenate([values, np.full((len(values), self.n_shares), 1 / self.k)], axis=1)


_QUANTILE = Priors([Prior("uniform", 0, 1)])


def of_model(name: str) -> bool:
    return name not in OF_SURVEY and family(name) not in ("scatter", "tilt")


def _spelled_out(setup: Setup, labels: tuple[str, ...]) -> dict[str, Prior | float | str]:
    """With a parameter for each element in place of a whole family, and none that these labels cannot bear on."""
    names = [short_name(label) for label in labels]
    others = [name for name in names if name not in ("Fe", "age")]
    members = {
        "scale": [f"scale_{name}" for name in others],
        "tilt": [f"tilt_{name}" for name in others],
        "scatter": [f"scatter_{name}" for name in names],
        "scale_each_ia": [f"scale_{name}_ia" for name in _from_type_ia(setup.model, tuple(others))],
    }
    chosen: dict[str, Prior | float | str] = {}
    for name, each in setup.parameters.items():
        if name in members:
            chosen |= {member: each for member in members[name] if member not in setup.parameters}
            continue
        if of_model(name):
            try:
                setup.model.value(name)
            except InputError as error:
                raise InputError(f"{error} A fit also has {', '.join([*members, *OF_SURVEY])}.") from None
        elif name not in OF_SURVEY and name not in members[family(name)]:
            raise InputError(f"There is no parameter {name} in a fit of {', '.join(labels)}.")
        if AGE not in labels and name.startswith("age_"):
            raise InputError(f"{name} is part of a selection in age, and these stars have no ages.")
        if AGE in labels or name not in ("end_age", "start_age") or isinstance(each, float):
            chosen[name] = each
    return chosen


@functools.lru_cache(maxsize=64)
def _from_type_ia(model: gce.Model, elements: tuple[str, ...]) -> list[str]:
    """The elements of which Type Ia supernovae make enough for the stars to show it."""
    if not elements:
        return []
    without, full = gce.Batch(model, ["scale_ia"], elements, points=1)([[1e-6], [1.0]]).abundances[:, 0]
    return [name for name, gain in zip(elements, full - without, strict=True) if gain > LEAST_FROM_IA]


def _check_ranges(fixed: dict[str, float], priors: dict[str, Prior]) -> None:
    """What the model does not check itself."""
    for name in (*fixed, *priors):
        low, high = (fixed[name],) * 2 if name in fixed else (priors[name].low, priors[name].high)
        positive = family(name) in ("scale", "feh_edge", "age_edge", "age_min", "age_max")
        if (positive or family(name) in ("scatter", "outliers", "end_age")) and (low < 0 or (positive and high == 0)):
            raise InputError(f"{name} must be {'above zero' if positive else 'zero or more'}, and so must its prior.")
        if name == "nu" and low > 1e-5:
            raise InputError(f"nu is per year, such as 1e-10 for a dwarf galaxy, and {low:g} is far too high.")
        if name == "outliers" and (high > 1 or low == 1):
            raise InputError("outliers is a share of the stars, so it and its prior must stay below 1.")
