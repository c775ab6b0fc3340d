"""The sizes of a program's quantities, rows and objective, at the values that it holds now.

A quantity's size is its largest value along its path. A row's size, and the objective's, is the
most that one quantity moves it: never its value, which may hold a constant.

That fails for a quantity that is 0, or 0 but for noise. So a value that may be noise is trusted
only if it matters in some relation beside values that are trusted already. Any other quantity
takes the size at which it would matter.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from xorkit.arrays import Array
from xorkit.collocation.rows import assign, clipped, kept
from xorkit.collocation.solving.program import WIDE, Family, Link, Program

# Where a bound just touches the optimum, Ipopt leaves about the root of its tolerance, times the
# size that it was given. Below this share of that size, or of a row, a value may be such noise.
NOISE = 1e-4
# Below this share of what its terms can move it, a cost is round-off; above, it may be real.
NO_COST = 1e-14
STANDS_STILL = 1e-9  # a path whose range is less than this share of its size
TINY_GUESS = 1e-2  # a first guess below this often means no more than "not quite 0"
LOOSE_BOUND = 1e6  # a bound below this may propose a size; one above often stands for "none"
DECADES = 40  # how far, either way, to look for the size at which a quantity matters
Proposer = Callable[[Family | Link, int, float], float]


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
    at_face_value = _size(program.objective, values)
    if not NO_COST * sizes.objective < at_face_value < sizes.objective / 10:
        return set()
    ranges = np.array([quantity.range() for quantity in program.quantities])
    keeps_its_size = ranges <= STANDS_STILL * values
    keeps_its_size[list(doubtful)] = True
    by_range = _resolved(program, np.where(keeps_its_size, values, ranges), doubtful, sizes)
    if at_face_value < by_range.objective / 10:
        return set()
    return {q for q in program.objective.quantities if values[q] > 0}


def _size(relation: Family | Link, sizes: Array) -> float:
    moves = (relation.moved_by(q, sizes[q]) for q in relation.quantities if sizes[q] > 0)
    return max(moves, default=0.0)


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
    for link in program.links:  # a state that only adds up a doubtful rate is doubtful too
        if link.rate in doubtful and values[link.state] <= 2 * link.duration * values[link.rate]:
            doubtful.add(link.state)
    return {q for q in doubtful if values[q] == 0 or not program.quantities[q].is_given}


def _resolved(program: Program, values: Array, doubtful: set[int], used: Sizes) -> Sizes:
    with kept(v for q in doubtful for v in program.quantities[q].free):
        search = _Search(program, values, doubtful, used.quantities)
        search.trust()
        search.infer()
        is_blank = search.goals.get(program.objective) == 0
        search.assume()
    quantities = search.sizes
    rows = np.array([_size(family, quantities) for family in program.families])
    objective_size = _size(program.objective, quantities) if program.objective else 0.0
    rows = np.where(rows > 0, rows, used.rows)
    return Sizes(quantities, rows, objective_size or used.objective, is_blank)


class _Search:
    """Carries sizes from the known quantities to the unknown, which it holds at 0 meanwhile."""

    def __init__(self, program: Program, values: Array, unknown: set[int], used: Array) -> None:
        self.program, self.values, self.unknown = program, values, set(unknown)
        self.fallback = np.minimum(used, [quantity.ceiling for quantity in program.quantities])
        self.sizes = values.copy()
        self.sizes[list(unknown)] = 0
        self.held = {q: [(v, v.value) for v in program.quantities[q].free] for q in unknown}
        assign((v, 0.0) for entries in self.held.values() for v, _ in entries)
        self.relations_of = defaultdict(list)
        for relation in program.relations:
            for q in relation.quantities:
                self.relations_of[q].append(relation)
        # A relation's goal is its size as far as that is known. To matter is to match it.
        self.goals: dict[Family | Link | None, float] = {
            relation: max(relation.demand(), _size(relation, self.sizes))
            for relation in self._around(unknown)
        }

    def _around(self, quantities: Iterable[int]) -> list[Family | Link]:
        return list(dict.fromkeys(r for q in sorted(quantities) for r in self.relations_of[q]))

    def trust(self) -> None:
        """Accept the values that matter, and put them back."""
        self._spread(self._value_if_it_matters, self._around(self.unknown), restore=True)

    def infer(self) -> None:
        """Give the others the sizes at which they would matter."""
        waiting = set(self.unknown)
        self._spread(self._size_that_would_matter, self._around(self.unknown))
        # In a product such as k y, neither matters while the other is 0. So let one be something.
        for q in waiting - self.unknown if self.unknown else ():
            assign((v, clipped(self.sizes[q], v)) for v, _ in self.held[q])
        self._spread(self._size_that_would_matter, self._around(self.unknown))

    def assume(self) -> None:
        """Where nothing sizes them, let the most tightly bounded keep its old size, and go on."""
        for q in sorted(self.unknown, key=lambda q: (self.program.quantities[q].ceiling, q)):
            if q in self.unknown:
                self._spread(self._size_that_would_matter, self._adopt({q: self.fallback[q]}))

    def _spread(self, propose: Proposer, front: list[Family | Link], restore: bool = False) -> None:
        """In waves, give each unknown the least size that any of its relations proposes."""
        while front:
            found: dict[int, float] = {}
            for relation in front:
                goal = self.goals[relation]
                for q in self.unknown.intersection(relation.quantities) if goal else ():
                    if size := propose(relation, q, goal):
                        found[q] = min(size, found.get(q, size))
            for q in found if restore else ():
                assign(self.held[q])
            front = self._adopt(found)

    def _adopt(self, found: dict[int, float]) -> list[Family | Link]:
        """Take these sizes as known, and return the relations that are worth another look."""
        front: dict[Family | Link, None] = {}
        for q, size in found.items():
            self.sizes[q] = size
            self.unknown.remove(q)
            for relation in self.relations_of[q]:
                had_a_goal = self.goals[relation] > 0
                self.goals[relation] = max(self.goals[relation], relation.moved_by(q, size))
                if not had_a_goal or len(relation.quantities) <= WIDE:
                    front[relation] = None
        return list(front)

    def _value_if_it_matters(self, relation: Family | Link, q: int, goal: float) -> float:
        value = float(self.values[q])
        return value if value and relation.moved_by(q, value) >= NOISE * goal else 0.0

    def _size_that_would_matter(self, relation: Family | Link, q: int, goal: float) -> float:
        """Within a factor of about three, or 0 if no size within its bounds would matter."""

        def matters(size: float) -> bool:
            return 3 * relation.moved_by(q, size) > goal

        size, ceiling = float(self.fallback[q]), self.program.quantities[q].ceiling
        if matters(size):
            for _ in range(DECADES):
                if not matters(size / 10):
                    break
                size /= 10
            return size
        for _ in range(DECADES):
            size *= 10
            if size > 10 * ceiling:
                break
            if matters(size):
                return min(size, ceiling)
        return 0.0
