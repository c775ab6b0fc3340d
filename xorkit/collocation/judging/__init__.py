"""The judge: an answer against a second statement of its problem. It reads nothing of the model.

`figures` takes these steps, and words what they found:

    answer    samples the answer on each element
    sizes     finds what each quantity is measured against
    flight    integrates each element from the solver's own state
    linear    finds how that responds to small changes
    defects   measures how far the solver's states are from the true ones
    nudges    poses the linear program for the best small change
    gain      tries to beat the answer, with small changes and then large ones
    cause     finds what held the answer back
"""

from xorkit.collocation.judging.figures import judge

__all__ = ["judge"]
