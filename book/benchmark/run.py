"""`make bench`: measure the parts named on the command line, or else all, and store the results.

Each part is a module beside this one. It times us and our peers in one run, and is stored with the
machine that it ran on.
"""

import json
import os
import platform
import re
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import casadi

from xorkit.files import write_whole

PARTS = ("control", "searches", "counts", "fits", "steps", "proofs")
RESULTS = Path(__file__).with_name("results.json")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return f"{os.cpu_count()} cores of {models[0] if models else platform.machine()}"


def machine() -> dict[str, Any]:
    packages = ["genoxide", "pockit-optimal-control", "pyomo", "cma", "numpy", "scipy"]
    return {
        "processor": processor(),
        "system": platform.system(),
        "versions": {"Python": platform.python_version(), "casadi": casadi.__version__}
        | {name: version(name) for name in [*packages, "scikit-learn"]},
    }


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}; the parts are {', '.join(PARTS)}.")
    results = json.loads(RESULTS.read_text())
    for name in sys.argv[1:] or PARTS:
        print(f"Measuring {name}", flush=True)
        results[name] = import_module(name).measure()
        results["machines"][name] = machine()
        write_whole(RESULTS, json.dumps(results, indent=1).encode() + b"\n")
