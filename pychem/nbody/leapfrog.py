"""Advancing a run by one leg of a few seconds' work. A leg depends on nothing but the state that it starts from."""

from typing import NamedTuple

import numpy as np

from pychem.nbody.forces import Gravity
from pychem.nbody.kernels import steps
from pychem.nbody.runs import Run

#: Raise this with any change that gives an existing run another result, a changed default included.
#: It is part of a stored run's name, so that nothing stale is reused.
PHYSICS = 1

STAR_STEPS_PER_LEG = 10_000_000
#: A merger's first passage and a cloud's collapse are violent, so until this time each step is taken in two.
FIRST_PASSAGE = 8.0
#: The steps between corrections of the momentum, and between removals of escapers.
MOMENTUM_STEPS, ESCAPE_STEPS = 16, 64


class State(NamedTuple):
    step: int
    masses: np.ndarray
    #: Both are NaN for the stars that have been removed.
    positions: np.ndarray
    velocities: np.ndarray
    #: The energy less ``supplied``, which should stay constant: at the start, and after each leg.
    energies: np.ndarray
    #: What the outside forces have brought about, apart from errors: the mean velocity, and the energy that
    #: they have put in less what escapers have taken away.
    mean_velocity: np.ndarray
    supplied: float


class Leg(NamedTuple):
    state: State
    #: The numbers of the snapshots within the leg, and by (snapshot, star, axis) their positions and velocities.
    numbers: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


def initial_state(run: Run, seed: np.random.SeedSequence) -> State:
    stars = run.initial_conditions(seed)
    m, x, v = stars.masses, stars.positions, stars.velocities
    return State(0, m, x, v, np.array([Gravity(m, run.softening).energy(x, v)]), np.average(v, 0, m), 0.0)


def advance(run: Run, state: State | np.random.SeedSequence) -> Leg:
    state = state if isinstance(state, State) else initial_state(run, state)
    due = run.snapshot_steps
    last = min(state.step + 1 + STAR_STEPS_PER_LEG // run.n_stars, int(due[-1]))
    numbers = np.flatnonzero(((due > state.step) | (state.step == 0)) & (due <= last))
    rows = {step: row for row, step in enumerate(due[numbers].tolist())}
    positions, velocities = np.full((2, len(numbers), run.n_stars, 3), np.nan, np.float32)
    stars, is_violent = _Stars(run, state), run.kind != "king"
    for step in range(state.step, last + 1):
        if step > state.step:
            parts = 2 if is_violent and step * run.dt <= FIRST_PASSAGE else 1
            for part in range(1, parts + 1):
                stars.step(run.dt / parts, (step - 1 + part / parts) * run.dt)
            if step % MOMENTUM_STEPS == 0:
                stars.restore_momentum()
            if run.escape_radius and step % ESCAPE_STEPS == 0:
                stars.remove_escapers(run.escape_radius, step * run.dt)
        if step in rows:
            positions[rows[step], stars.kept], velocities[rows[step], stars.kept] = stars.x, stars.v
    x, v = np.full((2, run.n_stars, 3), np.nan)
    x[stars.kept], v[stars.kept] = stars.x, stars.v
    mean_velocity, supplied = stars.ledger[:3], float(stars.ledger[3])
    energies = np.append(state.energies, stars.gravity.energy(stars.x, stars.v) - supplied)
    return Leg(State(last, state.masses, x, v, energies, mean_velocity, supplied), numbers, positions, velocities)


def rehearse(run: Run, state: State, n_steps: int) -> None:
    """Do as much work as so many steps take. Setting out costs as much as one."""
    stars = _Stars(run, state)
    for step in range(1, n_steps):
        stars.step(run.dt, step * run.dt)


class _Stars:
    """The stars that remain, and the pull on them."""

    def __init__(self, run: Run, state: State) -> None:
        self.run, self.kept = run, np.flatnonzero(~np.isnan(state.positions[:, 0]))
        self.m, self.x, self.v = state.masses[self.kept], state.positions[self.kept], state.velocities[self.kept]
        self.ledger = np.append(state.mean_velocity, state.supplied)
        self.gravity = Gravity(self.m, run.softening)
        self._feel(state.step * run.dt)

    def _feel(self, time: float) -> None:
        self.own = self.gravity.accelerations(self.x)
        pulls = [force.accelerations(self.x, time) for force in self.run.forces]
        self.outside = sum(pulls[1:], pulls[0]) if pulls else None

    def step(self, dt: float, end: float) -> None:
        steps.kick_and_drift(self.m, self.x, self.v, self.own, self.outside, dt / 2, dt, self.ledger)
        self._feel(end)
        steps.kick_and_drift(self.m, self.x, self.v, self.own, self.outside, dt / 2, 0.0, self.ledger)

    def restore_momentum(self) -> None:
        """A tree's forces are not quite equal and opposite. Only that error is taken out, so an orbit is kept."""
        self.v -= np.einsum("s,sa->a", self.gravity.shares, self.v) - self.ledger[:3]

    def remove_escapers(self, radius: float, time: float) -> None:
        gone = np.linalg.norm(self.x - np.median(self.x, axis=0), axis=1) > radius
        if not gone.any() or gone.all():
            return
        m, x, v = self.m[gone], self.x[gone], self.v[gone]
        # Their potentials count each pair of escapers twice, so the energy among them comes off once.
        among = Gravity(m, self.run.softening).energy(x, 0 * v)
        self.ledger[3] -= m @ ((v**2).sum(axis=1) / 2 + self.gravity.potentials(self.x)[gone]) - among
        self.kept, self.m, self.x, self.v = (each[~gone] for each in (self.kept, self.m, self.x, self.v))
        self.ledger[:3] = np.average(self.v, 0, self.m)
        self.gravity = Gravity(self.m, self.run.softening)
        self._feel(time)
