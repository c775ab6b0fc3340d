"""The closed-form solution of the control problem, whichever of its bounds it meets."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

import numpy as np
from numpy.typing import ArrayLike

from xorkit.arrays import Array
from xorkit.control.problem import Problem, require_kind
from xorkit.data import XOR_LABELS
from xorkit.errors import InfeasibleError


def _decay_integral(rate: float, t: ArrayLike) -> Array:
    """∫₀ᵗ e^(−rate·s) ds, which is t when the rate is 0."""
    t = np.asarray(t, dtype=float)
    return t if rate < 1e-100 else -np.expm1(-rate * t) / rate


def _as_column(t: ArrayLike) -> Array:
    """The depths t, with a last axis that broadcasts over the three weights."""
    t = np.asarray(t, dtype=float)
    if not np.isfinite(t).all():
        raise ValueError(f"a depth must be finite, not {t[~np.isfinite(t)][0]}")
    return t[..., None]


def _arccosh_exp(y: float) -> float:
    """arccosh(eʸ), with no overflow for a large y and no cancellation for a small one."""
    return y + math.log1p(math.sqrt(-math.expm1(-2 * y)))


def _effective_weights(problem: Problem) -> Array:
    """The a that solves Fa = y: (−(P + Q), 2, −2)/D with P = tanh k, Q = tanh 3k, D = 3P − Q."""
    p, q = np.tanh(problem.slope), np.tanh(3 * problem.slope)
    d = 8 * p**3 / (1 + 3 * p**2)  # 3P − Q, without the cancellation at small slopes
    return np.array([-(p + q), 2, -2]) / d


def smallest_weight_bound(problem: Problem) -> float:
    """The least weight bound with a solution: max |aⱼ| / ∫₀ᵀ e^(−λt) dt."""
    require_kind("problem", problem, Problem)
    reach = _decay_integral(problem.leak, problem.depth)
    return float(np.abs(_effective_weights(problem)).max() / reach)


@dataclass(frozen=True, eq=False)
class ClosedForm:
    """Each weight grows as e^(λt) until its switch, and then holds its level.

    A weight that never meets its bound has its switch at T. `contact` is empty, or the depths
    (t₁, t₂) between which the positive logits rest on their bound, and c₀ pauses in its growth.

    The functions take any finite depth, since an integrator may step past either end. The weights
    grow before 0 and hold their levels after T, and the logits and costates obey their equations.
    """

    problem: Problem
    levels: Array
    switches: Array
    contact: tuple[float, ...] = ()

    @property
    def is_exact(self) -> bool:
        """True of all that `closed_form` returns.

        A formula stored by an early release may lack the contact that its problem has. It then
        breaks the logit bound, and its `objective` is only a lower bound.
        """
        return bool(self.contact) or not closed_form(self.problem).contact

    @property
    def objective(self) -> float:
        """J* = ∫₀ᵀ ‖c‖² dt."""
        parts = [(self._weights(b), _decay_integral(2 * r, b - a)) for a, b, r in self._pieces()]
        return float(sum(last**2 @ share for last, share in parts))

    @property
    def breaks(self) -> tuple[float, ...]:
        """The depths at which a weight has a kink; empty if no bound is met."""
        return tuple(sorted({*self.switches.tolist(), *self.contact} - {self.problem.depth}))

    @property
    def multipliers(self) -> Array:
        """μ, shape (4,). Only μ₂ + μ₃ is determined; the two get half each."""
        return -XOR_LABELS * self.costates(self.problem.depth)

    def weights(self, t: ArrayLike) -> Array:
        """c(t), shape (..., 3)."""
        return self._weights(_as_column(t))

    def logits(self, t: ArrayLike) -> Array:
        """h(t) of the four samples, shape (..., 4)."""
        leak, t = self.problem.leak, _as_column(t)
        gathered = np.zeros(3)
        pieces = self._pieces()
        for piece in pieces:
            start, stop, rate = piece
            earliest = -np.inf if piece is pieces[0] else start
            latest = np.inf if piece is pieces[-1] else stop
            end = np.clip(t, earliest, latest)
            added = self._weights(end) * _decay_integral(leak + rate, end - start)
            gathered = gathered + added * np.exp(-leak * np.abs(t - end))
        return gathered @ self.problem.features().T

    def costates(self, t: ArrayLike) -> Array:
        """p(t), shape (..., 4), with samples 2 and 3 given half each.

        −½Fᵀp is what the weights would be but for their bound. It grows as e^(λt), and the
        multiplier of the contact, which holds c₀ still, pushes c_L and c_R further.
        """
        leak, F = self.problem.leak, self.problem.features()
        t = _as_column(t)
        wanted = self.levels * np.exp(leak * (t - self.switches + self._pause(t)))
        if self.contact:
            first, last = (np.exp(leak * np.maximum(0, t - end)) for end in self.contact)
            wanted -= self.weights(self.contact[0])[0] * F[1] * [0, 1, 1] * (first - last)
        return -2 * wanted @ np.linalg.pinv(F, rcond=1e-13)

    def _pause(self, t: Array) -> Array:
        """How much of its pause each weight has still ahead."""
        t1, t2 = self.contact or (0.0, 0.0)
        return (t2 - np.clip(t, t1, t2)) * [1, 0, 0]

    def _weights(self, t: Array) -> Array:
        early = np.minimum(0, t - self.switches + self._pause(t))
        return self.levels * np.exp(self.problem.leak * early)

    def _pieces(self) -> list[tuple[Array, Array, float]]:
        """(start, stop, rate of growth) as the weights grow, pause, grow again and hold."""
        t1, t2 = np.outer(self.contact or (0.0, 0.0), [1, 0, 0])
        ends = [np.zeros(3), t1, t2, self.switches, np.full(3, self.problem.depth)]
        return list(zip(ends[:-1], ends[1:], [self.problem.leak, 0] * 2, strict=True))


def _contact(problem: Problem, log_cosh: float) -> tuple[float, float, float, float] | None:
    """(ū, t₁, t₂, t₃), given ln cosh λτ at c_L's switch, or None if the logits keep within H.

    c₀ = −ū holds the positive logits at H from t₁ to t₂. It then grows until t₃.
    """
    leak, depth, bound, cap = problem.leak, problem.depth, problem.weight_bound, problem.logit_bound
    held, fall = 2 * math.tanh(problem.slope) * bound - leak * cap, leak * (cap - 1)
    if held <= 0 or bound - held <= fall:  # the logits cannot rise to H, or fall from it to 1
        return None
    t1 = _arccosh_exp(log_cosh + math.log1p(leak * cap / held)) / leak
    rise, t3 = _arccosh_exp(math.log1p(fall / held)) / leak, depth
    if rise > (longest := math.log(bound / held) / leak):
        rise = longest
        t3 += math.log(2 * bound / (bound + held) * (1 - fall / (bound - held))) / leak
    return (held, t1, t3 - rise, min(t3, depth)) if t1 < t3 - rise else None


def closed_form(problem: Problem) -> ClosedForm:
    """The least-energy weights. Raises InfeasibleError if the weight bound is too small."""
    needed = smallest_weight_bound(problem)
    leak, depth, bound = problem.leak, problem.depth, problem.weight_bound
    if bound < needed:
        enough = Context(prec=5, rounding=ROUND_CEILING).create_decimal(needed)
        raise InfeasibleError(
            f"infeasible, as the closed form proves: weights within ±{bound:g} cannot reach a "
            f"margin of 1; the smallest weight bound that would do is {enough:f}"
        )
    a = _effective_weights(problem)
    levels, switches = a / _decay_integral(2 * leak, depth), np.full(3, float(depth))
    for j in np.flatnonzero(np.abs(levels) > bound):
        # cosh λτ = e^(λT) (1 − λ|a|/c̄), where round-off must not take the bracket to 0.
        log_cosh = max(0, leak * depth + math.log1p(-min(leak * abs(a[j]) / bound, 1 - 1e-16)))
        levels[j], switches[j] = np.sign(a[j]) * bound, min(_arccosh_exp(log_cosh) / leak, depth)
    if switches[2] < depth and (found := _contact(problem, log_cosh)):
        held, t1, t2, switches[0] = found
        levels[0] = -min(bound, held * math.exp(leak * (switches[0] - t2)))
        return ClosedForm(problem, levels, switches, (t1, t2))
    return ClosedForm(problem, levels, switches)
