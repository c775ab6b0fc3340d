"""The attempt to beat an answer."""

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
# The shares of a long step, taken in turn. The first saves more than the integrator's noise.
SHARES = (1e-4, 1e-3, 1e-2, 0.1, 0.3, 1)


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

    return _long_gain(answer, linear, program, nudge) or Gain(nudge.gain, program.by_element(nudge))


def _long_gain(answer: Answer, linear: Linear, program: Program, nudge: Nudge) -> Gain | None:
    """The gain of a long step, if one fails the answer.

    A slip in units can shrink a lever, and so its nudges: the worse the slip, the less they gain.
    But a long step in a lever that is right loses more than the rest gain. So each suspect goes
    alone first. Those that cannot move alone then go together, and at last with all the others.
    """
    pulls = program.by_quantity(nudge.pulls)[answer.n :]
    terms = program.by_quantity(nudge.terms)[answer.n :]
    suspects = np.flatnonzero(pulls > np.maximum(UNBALANCED * terms, NO_PULL)).tolist()

    def lengthen(levers: list[int]) -> Gain | None:
        """None if those levers cannot gain enough, even to first order."""
        reach = np.ones(len(pulls))
        reach[levers] = AIM / pulls[levers].sum()
        step = best_nudge(program, reach)
        if step is None or step.gain < TOLERANCE:
            return None
        saving = _line_search(answer, linear, program, step)
        cause = name_cause(answer, program, reach, step) if saving >= TOLERANCE else ""
        sentence = f"A large change does better, mostly through {cause}"
        return Gain(saving, program.by_element(step) * saving / step.gain, sentence)

    blocked = []
    for lever in suspects:
        gain = lengthen([lever])
        if gain is None:
            blocked.append(lever)
        elif gain.saving >= TOLERANCE:
            return gain
    if not blocked:
        return None

    others = [lever for lever in range(len(pulls)) if lever not in suspects]
    for levers in (blocked, blocked + others):
        gain = lengthen(levers)
        if gain is not None and gain.saving >= TOLERANCE:
            return gain
    return None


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
