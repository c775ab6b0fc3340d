"""The `xorkit` command. Only its flags, output and exit status are public."""

import sys
from collections.abc import Sequence
from importlib import import_module

from xorkit.cli.arguments import parse
from xorkit.cli.output import print_json
from xorkit.errors import MissingSolverError, SolveError


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 if solved, 1 if not, 2 for bad input or a missing solver, 130 on Ctrl-C."""
    args = parse(argv)
    try:
        # Each command imports its own libraries, so that none waits for another's.
        return import_module(f"xorkit.cli.{args.command}").run(args)
    except SolveError as error:
        status, message = 1, str(error)
        if args.json:
            print_json({"solved": False, "reason": message})
    except (ValueError, MissingSolverError) as error:
        status, message = 2, str(error)
    except OSError as error:
        status, message = 2, f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        status, message = 130, "interrupted"
    print(f"xorkit {args.command}: {' '.join(message.split())}", file=sys.stderr)
    return status
