"""`xorkit control`."""

from argparse import Namespace
from dataclasses import asdict, replace

from tqdm import tqdm

from xorkit.cli.arguments import given
from xorkit.cli.output import presenting, print_json, print_table, require_saveable
from xorkit.collocation import Mesh
from xorkit.control import ClosedForm, Problem, Report, closed_form, train
from xorkit.control.checks import failed_checks
from xorkit.errors import SolveError
from xorkit.words import counted

DEFAULTS = asdict(Problem()) | asdict(Mesh())


def run(args: Namespace) -> int:
    problem = Problem(**given(args, "slope", "leak", "depth", "weight_bound"))
    mesh = Mesh(**given(args, "scheme", "elements", "points"))
    require_saveable(args.save)
    formula = closed_form(problem)
    if args.align:
        mesh = replace(mesh, breaks=formula.breaks)
    with tqdm(desc="Solving", bar_format="{desc} [{elapsed}]", leave=False, disable=None) as bar:
        show, line = bar.set_description_str, "Iteration {}: J {:.8g}, violation {:.0e}"
        solution, report = train(problem, mesh, callback=lambda *step: show(line.format(*step)))
        curable = False
        if formula.breaks and not (report.verified or args.align):
            show("Trying --align")
            curable = _verifies(problem, replace(mesh, breaks=formula.breaks))
    notes = _notes(report, formula, aligned=args.align, curable=curable)
    with presenting(args, lambda figures: figures.plot_solution(solution)):
        if args.json:
            verdict = {"solved": True, "verified": report.verified}
            print_json({**verdict, **asdict(report), "notes": notes})
        else:
            print(_opening(report, mesh))
            print_table(_rows(report))
            for note in notes:
                print(note)
    return 0


def _verifies(problem: Problem, mesh: Mesh) -> bool:
    """Whether another mesh passes every check. A remedy is tried before it is promised."""
    try:
        return train(problem, mesh)[1].verified
    except (SolveError, ValueError):  # the second, if the breaks do not fit this mesh
        return False


def _opening(report: Report, mesh: Mesh) -> str:
    points = counted(mesh.points, f"{mesh.scheme.title()} point")
    where = f"on {counted(mesh.elements, 'element')} of {points}"
    if report.verified:
        return f"Solved {where}."
    return f"Not verified {where}:\n  " + ";\n  ".join(failed_checks(report)) + "."


def _rows(report: Report) -> dict[str, str]:
    gap = report.objective - report.exact_objective
    return {
        "objective J": f"{report.objective:.12f}",
        "exact objective J*": f"{report.exact_objective:.12f} (J is {gap:+.1e} from it)",
        "accuracy": f"{report.accuracy:.0%}",
        "least margin": f"{report.min_margin:.12f}",
        "largest weight": f"{report.max_weight:.10f}",
        "multipliers": ", ".join(f"{mu:.5f}" for mu in report.multipliers),
        "logit error": f"{report.logit_error:.1e}",
        "weight error": f"{report.weight_error:.1e}",
        "reintegration error": f"{report.reintegration_error:.1e}",
    }


def _notes(report: Report, formula: ClosedForm, *, aligned: bool, curable: bool) -> list[str]:
    """What a user should know before trusting the figures."""
    notes = []
    if depths := " and ".join(f"{t:.5g}" for t in formula.breaks if t not in formula.contact):
        notes.append(f"The closed form's weights saturate from depth {depths}.")
        if contact := " to ".join(f"{t:.5g}" for t in formula.contact):
            notes[0] += f" The positive logits rest on their bound from {contact}."
        notes[0] += " Elements end there." if aligned else " --align ends elements there."
    if (over := report.overshoot) > 1e-9:
        notes.append(f"Between collocation points a polynomial overshoots a bound by {over:.1e}.")
    missed = abs(report.objective / report.exact_objective - 1)
    if curable:
        notes.append("--align cures this: with it, every check passes.")
    elif max(report.reintegration_error, missed) > 1e-4 or not report.verified:
        notes.append("The mesh is coarse for this problem: use more --elements or --points.")
    return notes
