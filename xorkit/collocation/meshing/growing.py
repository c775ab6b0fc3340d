"""What a discretization does besides adding points: it notes what the new points have missed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xorkit.collocation.internals import leave_doubts, refreshed_integrals
from xorkit.collocation.meshing.settings import settings_left_behind
from xorkit.collocation.meshing.tables import watched_tables
from xorkit.errors import warn


@contextmanager
def growing(model: Any, depth: Any) -> Iterator[None]:
    """Around a discretization. The modeller may yet mend what it notes, so `solve` looks again."""
    given = list(depth)
    with watched_tables(model, depth) as tables, refreshed_integrals(model) as integrals:
        yield
    settings = settings_left_behind(depth, given)
    leave_doubts(depth, [*tables, *settings])
    for complaint in dict.fromkeys(setting.complaint() for setting in settings):
        warn(complaint)
    for integral in integrals:
        warn(
            f"{integral.name} is the trapezoid rule, far less accurate than the collocation; "
            "integrate it as one more state"
        )
