"""The attempt to beat an answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xorkit.arrays import Array
from xorkit.collocation.judging.answer import Answer
from xorkit.collocation.judging.cause import name_cause
from xorkit.collocation.judging.flight import Grounded, fly
from xorkit.collocation.judging.linear import Linear, along
from xorkit.collocation.judging.nudges import RADIUS, Nudge, Program, best_nudge, pose
from xorkit.collocation.statement import TOLERANCE

# At an optimum a lever's effects on the cost cancel. If this share is left, it may be shrunken.
UNBALANCED = 1e-3
NO_PULL = 1e-13  # less than this is the round-off of the derivatives
AIM = 10 * TOLERANCE  # the gain that a long step is sized for: half of it is still a clear failure
SHARES = (1e-4, 1e-3, 1e-2, 0.1, 1)  # of a long step, taken in turn. The first is above the noise


@dataclass(frozen=True)
class Gain:
    saving: float  # as a share of the cost's size; NaN if it cannot be found
    by_element: Array
    sentence: str = ""  # what saves it, if it is enough to fail


def best_gain(answer: Answer, linear: Linear) -> Gain:
    """What nudges of 1% save to first order or, if that is little, what a long step truly saves."""
    program = pose(answer, linear)
    reach = np.ones(answer.m + len(answer.p))
    nudge = best_nudge(program, reach)
    if nudge is None:
        return Gain(np.nan, np.zeros(len(answer.t)))
    if nudge.gain >= TOLERANCE:
        cause = name_cause(answer, program, reach, nudge)
        sentence = f"A small change does better, mostly through {cause}"
        return Gain(nudge.gain, program.by_element(nudge), sentence)

    # A slip in units can shrink a control, and so its nudges. The worse the slip, the less gain.
    for reach in _long_reaches(program, nudge, answer.n):
        step = best_nudge(program, reach)
        if step is None or step.gain < TOLERANCE:
            continue
        saving = _line_search(answer, linear, program, step)
        if saving >= TOLERANCE:
            cause = name_cause(answer, program, reach, step)
            sentence = f"A large change does better, mostly through {cause}"
            return Gain(saving, program.by_element(step) * saving / step.gain, sentence)
    return Gain(nudge.gain, program.by_element(nudge))


def _long_reaches(program: Program, nudge: Nudge, n: int) -> Iterator[Array]:
    """Reaches at which some of the levers would gain AIM, if any lever is unbalanced.

    Each unbalanced one goes alone first, since a long step in a lever that is right would lose more
    than the rest gain. But some can move only together.
    """
    pulls, terms = program.by_quantity(nudge.pulls)[n:], program.by_quantity(nudge.terms)[n:]
    levers = range(len(pulls))
    suspects = tuple(j for j in levers if pulls[j] > max(UNBALANCED * terms[j], NO_PULL))
    if not suspects:
        return
    groups = [*((j,) for j in suspects), suspects, tuple(levers)]
    for group in map(list, dict.fromkeys(groups)):
        reach = np.ones(len(pulls))
        reach[group] = AIM / pulls[group].sum()
        yield reach


def _line_search(answer: Answer, linear: Linear, program: Program, step: Nudge) -> float:
    """The true saving of the longest share of the step that keeps half its promise."""
    saving = 0.0
    for share in SHARES:
        found = _true_saving(answer, linear, program, step, share)
        if not found > share * step.gain / 2:
            break
        saving = min(found, share * step.gain)
    return saving


def _true_saving(
    answer: Answer, linear: Linear, program: Program, step: Nudge, share: float
) -> float:
    """What a share of the step saves in the stated problem, once its curvature is paid for.

    The step keeps the ties and the limits only to first order. What it breaks is charged at the
    program's own prices, so each element can still be flown by itself.
    """
    n, size, equations = answer.n, linear.size, answer.equations
    w = share * RADIUS * step.step
    moves = np.einsum("eszi,ei->esz", linear.response, w[program.columns])
    try:
        z = fly(answer, size, size * moves)
    except Grounded:
        return np.nan
    planned = linear.z + size * moves

    start = (equations.start(z[0, 0, n + answer.m :]) - answer.start) / size[:n] - moves[0, 0, :n]
    flow = (z - planned)[:, -1, :n] / size[:n]
    finish = equations.finish(answer.t[-1, -1], planned[-1, -1]) / linear.finish_size
    cost, *ends = finish - linear.finish
    ties = np.concatenate([start, flow.ravel(), np.negative(ends)])

    limits = along(equations.limits, answer.t, z) / linear.limit_size
    if (limits > linear.limits.clip(0) + RADIUS).any():
        return np.nan  # too far for prices, which are 0 where a limit seemed out of reach
    bend = limits - linear.limits - np.einsum("eslz,esz->esl", linear.limits_by_z, moves)
    prices = step.fence_prices[..., : limits.shape[-1]]
    return -cost - step.tie_prices @ ties - (prices * bend)[prices > 0].sum()
