"""Serve MathJax from the book itself, so that no page makes a request to another host."""

import sys
from pathlib import Path
from typing import Any

# The SVG renderer needs no font files, so this one script also works from file://.
_SCRIPT = "tex-svg-full.js"


def _use_local_copy(app: Any, config: Any) -> None:
    script = Path(sys.prefix, "lib", "mathjax", "es5", _SCRIPT)
    if not script.exists():
        raise FileNotFoundError("MathJax is missing: build in the environment of environment.yml")
    config.html_static_path.append(str(script))
    config.mathjax_path = _SCRIPT


def setup(app: Any) -> dict[str, bool]:
    app.connect("config-inited", _use_local_copy)
    return {"parallel_read_safe": True}
