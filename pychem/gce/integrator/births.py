"""From the integrator's steps to bins of birth time that stretch with each model's end time."""

import numpy as np

from pychem.core.jit import kernel
from pychem.gce.integrator.layout import END, FINE, FORMED, GAS_LEFT, GAS_MASS, NO_STARS, OVERFLOW

#: The least ratio to the Sun's that is reported, so that its logarithm is finite.
FLOOR = 1e-30


@kernel
def bin_births(
    steps: np.ndarray,
    rules: np.ndarray,
    ledger: np.ndarray,
    ratios: np.ndarray,
    fractions: np.ndarray,
    start_age: np.ndarray,
    alive: np.ndarray,
    alive_spacing: float,
    by_time: bool,
    status: np.ndarray,
    relative: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill ``relative`` with the gas's ratios over the Sun's in the middle of each bin, and ``weights``.

    The bins' edges are ``fractions`` of the end time. ``alive`` weighs stars by age, on an even grid in its root.
    Within a step the ratios are linear in time, and star formation rises or falls as the gas does.
    """
    for model in range(len(rules)):
        end_time, formed, gas = rules[model, END], ledger[model, FORMED], ledger[model, GAS_LEFT]
        step = middle_step = 0
        before = so_far = total = check = 0.0
        for point in range(weights.shape[1] if status[model] == FINE else 0):
            start, end = fractions[point] * end_time, fractions[point + 1] * end_time
            middle = (start + end) / 2
            while steps[middle_step + 1] < middle:
                middle_step += 1
            late = (middle - steps[middle_step]) / (steps[middle_step + 1] - steps[middle_step])
            early = 1 - late if middle_step else 0.0
            for element in range(relative.shape[2]):
                ratio = ratios[model, max(middle_step - 1, 0), element] * early
                ratio += ratios[model, middle_step, element] * late
                check += ratio
                relative[model, point, element] = max(ratio, FLOOR)

            while steps[step + 1] < end:
                before, step = before + formed[step], step + 1
            part, first_gas = (end - steps[step]) / (steps[step + 1] - steps[step]), rules[model, GAS_MASS]
            first_gas = gas[step - 1] if step else first_gas
            tilt = (gas[step] - first_gas) / (gas[step] + first_gas + 1e-300)
            within = formed[step] * part * (1 + tilt * (part - 1))
            # Whole steps are counted from the last bin's own step on, so that a dying galaxy's last stars are not
            # lost in the rounding of its total.
            mass, before, so_far = before + within - so_far, 0.0, within

            place = min(np.sqrt(start_age[model] - middle) / alive_spacing, len(alive) - 1.001)
            seen = alive[int(place)] + (place - int(place)) * (alive[int(place) + 1] - alive[int(place)])
            weights[model, point] = end - start if by_time else max(mass, 0.0) * seen
            total += weights[model, point]

        if status[model] == FINE and not (total > 1e-290 and np.isfinite(total + check)):
            status[model] = NO_STARS if np.isfinite(total + check) else OVERFLOW
        for point in range(weights.shape[1]):
            weights[model, point] = weights[model, point] * (1 / total) if status[model] == FINE else 0.0
        if status[model] != FINE:
            for point in range(weights.shape[1]):
                for element in range(relative.shape[2]):
                    relative[model, point, element] = FLOOR
