"""How the true states, the limits and the finish respond to small changes, in shares of size.

An element's *inputs* are its n first states, each control's nudge at its left end, each control's
nudge at its right end, and the parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xorkit.arrays import Array
from xorkit.collocation.judging.answer import STAGES, Answer
from xorkit.collocation.judging.sizes import changes
from xorkit.collocation.polynomials import integration_matrix

DIFFERENCE = 1e-5  # of a size: near the cube root of round-off, the best step for a central one
SECANT = 1e-3  # of a size: long enough to feel a cost that is flat at the answer
FLAT = 1e-8  # a control that varies by less than this share on every element is held
TINY = np.finfo(float).tiny  # so that what nothing moves is not divided by 0


@dataclass(frozen=True)
class Linear:
    """The problem near the true rows `z`. Values and derivatives are in shares of size."""

    z: Array  # (elements, samples, row)
    size: Array  # (row,)
    response: Array  # (elements, samples, row, inputs)
    start_by_p: Array  # (n, parameters)
    limits: Array  # (elements, samples, limits)
    limits_by_z: Array  # (elements, samples, limits, row)
    limit_size: Array  # (elements, samples, limits)
    finish: Array  # (1 + ends,)
    finish_by_z: Array  # (1 + ends, row)
    finish_size: Array  # (1 + ends,)

    @property
    def carry(self) -> Array:
        """How each element's last states respond to its first: (elements, n, n)."""
        n = len(self.start_by_p)
        return self.response[:, -1, :n, :n]


def linearise(answer: Answer, z: Array, size: Array) -> Linear:
    """A limit, an end or the cost has the size by which one quantity's size can move it."""
    equations, n, last = answer.equations, answer.n, answer.t[-1, -1]

    def start(_: float, p: Array) -> Array:
        return equations.start(p)

    start_by_p = np.zeros((n, len(answer.p)))
    if answer.p.size:
        start_by_p = _derivative(start, 0, answer.p, size[n + answer.m :]) / size[:n, None]

    limits = along(equations.limits, answer.t, z)
    limits_by_z = np.zeros((*limits.shape, len(size)))
    if limits.size:
        limits_by_z = along(lambda t, z: _derivative(equations.limits, t, z, size), answer.t, z)
    limit_size = np.abs(limits_by_z).max(axis=-1) + TINY

    secants = changes(equations.finish, last, z[-1, -1], np.diag(SECANT * size)) / SECANT
    finish_size = np.nan_to_num(np.abs(secants)).max(axis=(0, 1)) + TINY
    return Linear(
        z,
        size,
        _response(answer, z, size),
        start_by_p,
        limits / limit_size,
        limits_by_z / limit_size[..., None],
        limit_size,
        equations.finish(last, z[-1, -1]) / finish_size,
        _derivative(equations.finish, last, z[-1, -1], size) / finish_size[:, None],
        finish_size,
    )


def along(f: Callable[[float, Array], Array], t: Array, z: Array) -> Array:
    """f at every sample of every element."""
    return np.array([list(map(f, times, rows)) for times, rows in zip(t, z, strict=True)])


def _derivative(f: Callable[..., Array], t: float, z: Array, size: Array) -> Array:
    """∂f/∂z times z's size: (values of f, z). One-sided at the edge of f's domain."""
    up, down = changes(f, t, z, np.diag(DIFFERENCE * size)) / DIFFERENCE
    up, down = np.where(np.isnan(up), -down, up), np.where(np.isnan(down), -up, down)
    return (up - down).T / 2


def _response(answer: Answer, z: Array, size: Array) -> Array:
    """How each sample's row responds to its element's inputs."""
    n, m, rates = answer.n, answer.m, answer.equations.rates
    response = np.tile(_direct_response(answer, size), (len(z), 1, 1, 1))
    weights = integration_matrix(STAGES, STAGES)
    stages = len(STAGES)
    for e, t in enumerate(answer.t_inside):
        step = np.ptp(answer.t[e]) * answer.places[stages]
        for first in range(1, len(t), stages):
            # One Radau step of δẋ = (∂f/∂z) δz. The states at its stages are the unknowns.
            here = slice(first, first + stages)
            samples = zip(t[here], z[e, here], strict=True)
            slopes = np.array([_derivative(rates, s, row, size) for s, row in samples])
            integral = np.einsum("ij,jab->iajb", step * weights, slopes / size[:n, None])
            known = response[e, first - 1, :n] + np.tensordot(integral, response[e, here])
            system = np.eye(stages * n) - integral[..., :n].reshape(stages * n, stages * n)
            unknown = np.linalg.solve(system, known.reshape(stages * n, -1))
            response[e, here, :n] = unknown.reshape(stages, n, len(size) + m)
    return response


def _direct_response(answer: Answer, size: Array) -> Array:
    """The part of the response that needs no integration. It is the same on every element."""
    n, m = answer.n, answer.m
    held = np.ptp(answer.z[..., n : n + m], axis=1).max(axis=0) < FLAT * size[n : n + m]
    # A held control takes its nudge at the left end all the way across.
    rising = answer.places[:, None, None] * np.diag(~held)
    response = np.zeros((len(answer.places), len(size), len(size) + m))
    response[0, :n, :n] = np.eye(n)
    response[:, n : n + m, n : n + m] = np.eye(m) - rising
    response[:, n : n + m, n + m : n + 2 * m] = rising
    response[:, n + m :, n + 2 * m :] = np.eye(len(answer.p))
    return response
