"""The arrays that the integrator reads and fills."""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.simd import LANES

# The columns of the gas and of the stars' returns. The first two only keep accounts, and are zero in the gas.
# TOTAL is all the mass. The others are parts of it, so tracking an element never changes any other column.
N_IA, DIED, TOTAL, HYDROGEN, METALS, FIRST_TRACKED = range(6)
CORE_COLLAPSE, AGB, TYPE_IA = range(3)

# The rows of a schedule, by step: the inflow's mass, its rate at the step's end times the step's length, eta,
# and the law or the mass of star formation.
INFLOW, LAST_INFLOW, ETA, EFFICIENCY, GIVEN = range(5)

# The columns of the rules. RECYCLED_METALS is their mass fraction in an inflow that copies the gas's pattern,
# or else negative. COOLING is per Gyr.
GAS_MASS, WARM_MASS, SCHMIDT_INDEX, EJECTA_LOSS, WARM_SHARE, COOLING, CONSTANT_GAS, RECYCLED_METALS, END = range(9)

#: The rows of a ledger: the state after each step, or what moved in it.
LEDGER = ("gas_mass", "warm_mass", "formed", "accreted", "expelled", "died", "remnants", "n_ia")
GAS_LEFT, FORMED, EXPELLED = map(LEDGER.index, ("gas_mass", "formed", "expelled"))

FINE, BAD_VALUE, OVERDRAWN, OVERFLOW, NO_STARS = range(5)
PRIMORDIAL_HYDROGEN, ENRICHED_HYDROGEN = 0.76, 0.75


class Returns(NamedTuple):
    """What a solar mass of stars gives back. Lags count steps since birth, stage after stage."""

    metallicities: np.ndarray
    #: Newly made mass, by (core collapse or AGB, group of LANES columns, metallicity node, lag, column in the group).
    made: np.ndarray
    #: Mass that returns with the composition it was born with, by (metallicity node, lag).
    recycled: np.ndarray
    #: What one Type Ia supernova returns by column, and the factor on their number by metallicity node.
    explosion: np.ndarray
    pool: np.ndarray
    #: The mass fractions of primordial gas, by column.
    primordial: np.ndarray
    #: By tracked element: the mass of hydrogen over that of the element, in the Sun.
    per_solar: np.ndarray


class Bins(NamedTuple):
    """The same for single stars and explosions, for when their numbers are drawn."""

    number: np.ndarray
    mass: np.ndarray
    #: By (metallicity node, bin).
    made: np.ndarray
    recycled: np.ndarray
    #: By bin: the share that dies at each lag, and the first and the end of the lags at which any do.
    dying: np.ndarray
    lags: np.ndarray
    explosion: np.ndarray


class Past(NamedTuple):
    """The stars born so far, in slots one step long, each shared between the two metallicity nodes around its own."""

    node: np.ndarray  # The lower one.
    lower: np.ndarray
    upper: np.ndarray
    composition: np.ndarray
    drawn: np.ndarray  # By step: what stars beyond the mean numbers return.
    filled: np.ndarray  # The slots that hold stars.
    mixed: np.ndarray  # By (filled slot, step in a block of LANES), flat: the mass that returns as it was born.
    made: np.ndarray  # The model's own sum of the channels.
    due: np.ndarray  # By (step in a block of LANES, column).
    state: np.ndarray  # By (one of the rows below, column).

    @classmethod
    def allocate(cls, returns: Returns) -> "Past":
        slots, columns = returns.recycled.shape[1], len(returns.explosion)
        rows = simd.aligned(2 * slots + LANES + N_STATES, columns)
        return cls(
            np.empty(slots, np.int64),
            np.empty(slots),
            np.empty(slots),
            rows[:slots],
            rows[slots : 2 * slots],
            np.empty(slots, np.int64),
            simd.aligned(slots * LANES),
            simd.aligned(*returns.made.shape[1:]),
            rows[2 * slots : -N_STATES],
            rows[-N_STATES:],
        )


# The rows of ``Past.state``. TILT is how far a source's rate at the step's end exceeds its mean, times the step.
GAS, WARM, EJECTA, NEXT_GAS, NEXT_WARM, NEXT_EJECTA, RETURNED, SOURCE, TILT, ARRIVING, USED, IS_GAS = range(12)
N_STATES = 12
