"""What held an answer back: something that the model seems to have, and the statement lacks.

The gain would vanish if the statement had it too. So each guess is put to the linear program.
"""

from dataclasses import replace

import numpy as np

from xorkit.arrays import Array
from xorkit.collocation.judging.answer import Answer
from xorkit.collocation.judging.nudges import Nudge, Program, best_nudge

LEFT_OVER = 0.1  # a cause must explain all but this share of the gain; the mesh adds a little
LEVEL = 0.01  # a fence is level where, at that slope, it would cross this share of its range in all


def name_cause(answer: Answer, program: Program, reach: Array, nudge: Nudge) -> str:
    """Words to follow "mostly through"."""
    return (
        _tight_fence(answer, program, reach, nudge)
        or _fixed_parameter(answer, program, reach, nudge)
        or _largest_part(answer, program, nudge)
    )


def _tight_fence(answer: Answer, program: Program, reach: Array, nudge: Nudge) -> str | None:
    """Move every fence in to the answer. If the gain goes, name the one that stops the most."""
    heights = np.moveaxis(program.height, -1, 0)
    ceilings = np.array([_ceiling(answer.t, height) for height in heights])
    room = ((ceilings - program.height) / program.fence_size).clip(0, program.room)
    left = best_nudge(replace(program, room=room), reach)
    if left is None or left.gain > LEFT_OVER * nudge.gain:
        return None

    moves = np.einsum("esfi,ei->esf", program.fences, nudge.step[program.columns])
    stopped = (left.fence_prices * moves).sum(axis=(0, 1))
    fence = stopped.argmax()
    name, ceiling = _fence_names(answer, program)[fence], ceilings[fence]
    limits = len(ceilings) - 2 * answer.m
    if fence < limits:
        return f"{name}, which the answer keeps below {ceiling:.3g} and not 0"
    if fence < limits + answer.m:
        return f"{name}, which the answer keeps above {-ceiling:z.4g}"
    return f"{name}, which the answer keeps below {ceiling:z.4g}"


def _ceiling(t: Array, height: Array) -> float:
    """Where a fence seems to be held: on its highest level stretch, or else at its peak.

    The peak alone would not do, as a polynomial overshoots at a kink.
    """
    slopes = np.ptp(height, axis=1) / np.ptp(t, axis=1)
    level = slopes < LEVEL * np.ptp(height) / np.ptp(t)
    in_upper_half = height.mean(axis=1) > (height.min() + height.max()) / 2
    stretches = height[level & in_upper_half]
    return stretches.max() if stretches.size else height.max()


def _fixed_parameter(answer: Answer, program: Program, reach: Array, nudge: Nudge) -> str | None:
    """Fix each parameter in turn, and name the first with which the gain goes."""
    if nudge.owed.sum() > nudge.pulls.sum():
        return None  # it only uses up some room, and fixing a least time would stop any gain
    for k, value in enumerate(answer.p):
        fixed = reach.copy()
        fixed[answer.m + k] = 0
        left = best_nudge(program, fixed)
        if left is not None and left.gain < LEFT_OVER * nudge.gain:
            return f"parameter {k}, which the answer leaves at {value:z.4g}"
    return None


def _largest_part(answer: Answer, program: Program, nudge: Nudge) -> str:
    names = _fence_names(answer, program)
    for kind, count in ("state", answer.n), ("control", answer.m), ("parameter", len(answer.p)):
        names += [f"{kind} {i}" for i in range(count)]
    parts = np.append(nudge.owed.sum(axis=0), program.by_quantity(nudge.pulls))
    middle = answer.t[program.by_element(nudge).argmax(), [0, -1]].mean()
    return f"{names[parts.argmax()]}, near t = {middle:.4g}"


def _fence_names(answer: Answer, program: Program) -> list[str]:
    limits = program.room.shape[-1] - 2 * answer.m
    return [f"limit {i}" for i in range(limits)] + [f"control {j}" for j in range(answer.m)] * 2
