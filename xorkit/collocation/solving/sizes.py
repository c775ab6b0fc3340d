"""The sizes of a program's quantities, rows and objective, at the values that it holds now.

A quantity's size is its largest value along its path. A row's size, and the objective's, is the
most that one quantity moves it: never its value, which may hold a constant.

That fails for a quantity that is 0, or 0 but for noise. Such doubtful ones go to inference.py.
"""

from dataclasses import dataclass, replace

import numpy as np

from xorkit.arrays import Array
from xorkit.collocation.rows import clipped, kept
from xorkit.collocation.solving.inference import NOISE, Inference
from xorkit.collocation.solving.program import Program, size_of

# Below this share of what its terms can move it, a cost is round-off; above, it may be real.
NO_COST = 1e-14
STANDS_STILL = 1e-9  # a path whose range is less than this share of its size
TINY_GUESS = 1e-2  # a first guess below this often means no more than "not quite 0"
LOOSE_BOUND = 1e6  # a bound below this may propose a size; one above often stands for "none"
DWARFED = 10  # a cost is suspect if the size that it was given is this many times its own


@dataclass(frozen=True, eq=False)
class Sizes:
    quantities: Array
    rows: Array  # one for each family
    objective: float
    is_blank: bool = False  # the objective rests on nothing but zeros and noise

    @classmethod
    def ones(cls, program: Program) -> "Sizes":
        return cls(np.ones(len(program.quantities)), np.ones(len(program.families)), 1.0)


def guess(program: Program) -> Sizes:
    """Sizes from the first guess, fixed values, equations and bounds. They may be quite wrong."""
    with kept(program.variables):
        for quantity in program.quantities:
            vague = quantity.largest() < TINY_GUESS and not quantity.is_given
            for v in quantity.free:
                start = 0.0 if vague else v.value or 0.0
                v.set_value(clipped(start, v), skip_validation=True)
        ceilings = np.array([quantity.ceiling for quantity in program.quantities])
        hints = np.where((program.largest() == 0) & (ceilings < LOOSE_BOUND), ceilings, 1.0)
        return measure(program, replace(Sizes.ones(program), quantities=hints))


def measure(program: Program, used: Sizes) -> Sizes:
    """The sizes at a point that was reached with the sizes `used`, which fill any gap."""
    values = program.largest()
    doubtful = _doubtful(program, values, used)
    sizes = _resolved(program, values, doubtful, used)
    carriers = _small_but_real_cost(program, values, doubtful, sizes)
    return _resolved(program, values, doubtful - carriers, used) if carriers else sizes


def _small_but_real_cost(
    program: Program, values: Array, doubtful: set[int], sizes: Sizes
) -> set[int]:
    """The doubtful quantities that carry the objective, if they are no noise after all.

    Where p stays within 1 of 100,000, the cost (p − 100,000)² is tiny beside what a tenth of p
    would make of it. So look again, with each quantity moved by its range and not by its size.
    """
    if program.objective is None or sizes.is_blank:
        return set()
    at_face_value = size_of(program.objective, values)
    if not NO_COST * sizes.objective < at_face_value < sizes.objective / DWARFED:
        return set()
    ranges = np.array([quantity.range() for quantity in program.quantities])
    keeps_its_size = ranges <= STANDS_STILL * values
    keeps_its_size[list(doubtful)] = True
    by_range = _resolved(program, np.where(keeps_its_size, values, ranges), doubtful, sizes)
    if at_face_value < by_range.objective / DWARFED:
        return set()
    return {q for q in program.objective.quantities if values[q] > 0}


def _doubtful(program: Program, values: Array, used: Sizes) -> set[int]:
    """The quantities that may be noise: tiny beside the size they had, or in each of their rows."""
    heard: set[int] = set()
    mentioned: set[int] = set()
    for family in program.own:
        moves = {q: family.moved_by(q, values[q]) for q in family.quantities}
        loudest = max(moves.values(), default=0)
        mentioned |= moves.keys()
        heard |= {q for q, move in moves.items() if move >= NOISE * loudest}
    doubtful = mentioned - heard
    for q, quantity in enumerate(program.quantities):
        if values[q] < NOISE * min(used.quantities[q], quantity.ceiling):
            doubtful.add(q)
    for link in program.links:
        # A state that only adds up a doubtful rate is doubtful too. The 2 allows for overshoot.
        if link.rate in doubtful and values[link.state] <= 2 * link.duration * values[link.rate]:
            doubtful.add(link.state)
    return {q for q in doubtful if values[q] == 0 or not program.quantities[q].is_given}


def _resolved(program: Program, values: Array, doubtful: set[int], used: Sizes) -> Sizes:
    with kept(v for q in doubtful for v in program.quantities[q].free):
        inference = Inference(program, values, doubtful, used.quantities)
        inference.trust()
        inference.infer()
        is_blank = inference.goals.get(program.objective) == 0
        inference.assume()
    quantities = inference.sizes
    rows = np.array([size_of(family, quantities) for family in program.families])
    objective_size = size_of(program.objective, quantities) if program.objective else 0.0
    rows = np.where(rows > 0, rows, used.rows)
    return Sizes(quantities, rows, objective_size or used.objective, is_blank)
