"""The linear program for the nudges that save most, and keep the ends and the limits.

Its unknowns are the states at every element end, each control's nudge at both ends of every
element, and the parameters. Each element ties the states at its ends together, so the program is
sparse. All are in units of RADIUS times a size.

A *lever* is a control or a parameter. A *fence* is a stated limit, or else a control's low bound,
or else its high bound, in that order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

from xorkit.arrays import Array
from xorkit.collocation.judging.answer import Answer
from xorkit.collocation.judging.linear import Linear

RADIUS = 0.01  # how far a lever may move, as a share of its size
# How much further a state may move. That is room enough for a stable plant, and it stops an
# unstable one from magnifying the last digits of the derivatives into a gain.
STATE_REACH = 10
# HiGHS takes an entry below 1e-9 for 0, and a shrunken control on a short element has less effect
# than that. So the cost and the ties are magnified alike, which leaves the ties' prices unchanged.
MAGNIFY = 1e4
# The interior-point method is ten times as quick on a large program. It needs some twenty
# iterations, but now and then gives up or would never end, and then the simplex method takes over.
METHODS = {"highs-ipm": {"maxiter": 200}, "highs-ds": {}}

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Program:
    """Minimise cost·w, with ties·w = 0, and no fence moved by more than its room."""

    cost: Array  # (unknowns,)
    ties: sparse.csr_array  # the start, then each element's last states, then the ends
    columns: Indices  # (elements, inputs): the unknown that each input of an element is
    quantity: Indices  # (unknowns,): the place in a row of the state or lever that each is
    fences: Array  # (elements, samples, fences, inputs): how each responds to the inputs
    height: Array  # (elements, samples, fences): its value, in the user's units
    fence_size: Array  # (elements, samples, fences)
    room: Array  # (elements, samples, fences), infinite for a bound that is not stated

    def by_quantity(self, values: Array) -> Array:
        """A value for each unknown, summed for each place in a row."""
        return np.bincount(self.quantity, values).astype(float)

    def by_element(self, nudge: "Nudge") -> Array:
        """Each element's part of the gain. The parameters and the last states are shared out."""
        own = np.bincount(self.columns.ravel(), minlength=len(self.quantity)) == 1
        shared = nudge.pulls[~own].sum() / len(self.columns)
        return nudge.owed.sum(axis=1) + (own * nudge.pulls)[self.columns].sum(axis=1) + shared


@dataclass(frozen=True)
class Nudge:
    """The best nudge. Its gain is the sum of all that is `owed` and all that `pulls`."""

    gain: float  # as a share of the cost's size
    step: Array  # (unknowns,)
    tie_prices: Array  # what the cost gains as each tie's right side rises
    fence_prices: Array  # (elements, samples, fences): what it saves as each has more room
    owed: Array  # (elements, fences): the gain from using up the room
    pulls: Array  # (unknowns,): the gain from moving each as far as it may go
    terms: Array  # (unknowns,): what each would pull if its effects did not cancel


def pose(answer: Answer, linear: Linear) -> Program:
    n, m, k, elements = answer.n, answer.m, len(answer.p), len(answer.t)
    states = np.arange((elements + 1) * n).reshape(elements + 1, n)
    controls = states.size + np.arange(elements * 2 * m).reshape(elements, 2 * m)
    parameters = states.size + controls.size + np.arange(k)
    columns = np.hstack([states[:-1], controls, np.tile(parameters, (elements, 1))])
    row = np.arange(n + m + k)
    quantity = np.concatenate(
        [np.tile(row[:n], elements + 1), np.tile(row[n : n + m], 2 * elements), row[n + m :]]
    )
    unknowns = len(quantity)

    start = _rows(linear.start_by_p, parameters, unknowns)
    last_states = linear.response[:, -1, :n].reshape(elements * n, -1)
    flow = _rows(last_states, np.repeat(columns, n, axis=0), unknowns)
    dynamics = sparse.eye_array(states.size, unknowns) - sparse.vstack([start, flow])
    finish_by_x_and_p = np.delete(linear.finish_by_z, np.s_[n : n + m], axis=1)
    finish = _rows(finish_by_x_and_p, np.append(states[-1], parameters), unknowns)
    ties = sparse.vstack([dynamics, finish[1:]], format="csr")

    u, size = linear.z[..., n : n + m], linear.size[n : n + m]
    u_by_inputs = linear.response[:, :, n : n + m]
    fences = np.concatenate([linear.limits_by_z @ linear.response, -u_by_inputs, u_by_inputs], 2)
    height = np.dstack([linear.limits * linear.limit_size, -u, u])
    fence_size = np.dstack([linear.limit_size, np.tile(size, (*answer.t.shape, 2))])
    room = np.dstack([-linear.limits, (u - answer.low) / size, (answer.high - u) / size])
    # A limit that is passed counts against the answer elsewhere. Here it must only get no worse.
    room = room.clip(0)
    cost = finish[:1].toarray()[0]
    return Program(cost, ties, columns, quantity, fences, height, fence_size, room)


def best_nudge(program: Program, reach: Array) -> Nudge | None:
    """Each lever may move by `reach` times RADIUS. None if the program cannot be solved."""
    numbers = program.cost, program.ties.data, program.fences
    if not all(np.isfinite(v).all() for v in numbers) or np.isnan(program.room).any():
        return None
    states = np.full(program.quantity.max() + 1 - len(reach), STATE_REACH * max(reach.max(), 1))
    most = np.append(states, reach)[program.quantity]
    furthest = np.einsum("esfi,ei->esf", np.abs(program.fences), most[program.columns])
    near = program.room < RADIUS * furthest
    rows = _rows(program.fences[near], program.columns[near.nonzero()[0]], len(most))
    cost, ties = MAGNIFY * program.cost, MAGNIFY * program.ties
    room = program.room[near] / RADIUS
    zeros, box = np.zeros(ties.shape[0]), np.column_stack([-most, most])
    for method, options in METHODS.items():
        best = linprog(cost, rows, room, ties, zeros, box, method=method, options=options)
        if best.success:
            break
    else:
        return None

    tie_prices = best.eqlin.marginals
    fence_prices = np.zeros(near.shape)
    fence_prices[near] = -best.ineqlin.marginals / MAGNIFY
    owed = (fence_prices * np.where(near, program.room, 0)).sum(axis=1)
    pulls = RADIUS * most * (best.lower.marginals - best.upper.marginals) / MAGNIFY
    terms = RADIUS * most * (np.abs(program.cost) + np.abs(tie_prices) @ abs(program.ties))
    gain = RADIUS * abs(best.fun) / MAGNIFY
    return Nudge(gain, best.x, tie_prices, fence_prices, owed, pulls, terms)


def _rows(values: Array, columns: Indices, width: int) -> sparse.csr_array:
    """A sparse matrix with values[i, j] in row i and column columns[i, j], or columns[j]."""
    row, column = np.broadcast_arrays(np.arange(len(values))[:, None], columns)
    there = values != 0
    return sparse.csr_array((values[there], (row[there], column[there])), (len(values), width))
