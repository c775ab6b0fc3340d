r"""Turn the notebooks' plain Markdown into MyST when the book is built.

MyST's roles and directives look broken in JupyterLab, so the notebooks hold none. Instead:

    $$ ... \tag{2.3} $$                           is a labelled equation, and (2.3) links to it
    **Figure 2.1.** ... <!-- alt: ... -->          as the cell after a plot, is its caption,
                                                  and Figure 2.1 links to it
    [Name (2001)](../book/references.bib#key)     is a citation
"""

import re
from typing import Any

import nbformat

_EQUATION = re.compile(r"\s*\\tag\{(\d+\.\d+)\}\s*\$\$")
_CAPTION = re.compile(r"\*\*Figure (\d+\.\d+)\.\*\* (.+?)\s*<!-- alt: (.+?) -->\s*", re.DOTALL)
_CITATION = re.compile(r"\[[^\]]+\]\(\.\./book/references\.bib#(\w+)\)")
# The first two alternatives match maths and code, so that nothing inside them is touched.
_REFERENCE = re.compile(r"(\$\$?)[^$]+\1|`[^`]+`|\((\d+\.\d+)\)|Figure\s(\d+\.\d+)")


def _link(match: re.Match[str]) -> str:
    if match[2]:
        return f"{{eq}}`eq-{match[2]}`"
    return f"{{numref}}`fig-{match[3]}`" if match[3] else match[0]


def _to_myst(text: str) -> str:
    text = _CITATION.sub(r"{cite:t}`\1`", _REFERENCE.sub(_link, text))
    return _EQUATION.sub(r"\n$$ (eq-\1)", text)


def read(text: str) -> nbformat.NotebookNode:
    """The notebook that MyST-NB executes and renders."""
    notebook = nbformat.reads(text, as_version=4)
    cells: list[nbformat.NotebookNode] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (caption := _CAPTION.fullmatch(cell.source)):
            number, finding, alt = caption.groups()
            cells[-1].metadata.setdefault("mystnb", {}).update(
                figure={"name": f"fig-{number}", "caption": _to_myst(finding)},
                image={"alt": " ".join(alt.split())},
            )
            continue
        if cell.cell_type == "markdown":
            cell.source = _to_myst(cell.source)
        cells.append(cell)
    notebook.cells = cells
    return notebook


def setup(app: Any) -> dict[str, bool]:
    """Sphinx imports this module as an extension, which lets `nb_custom_formats` find `read`."""
    app.connect("config-inited", lambda _, config: config.numfig_format.update(figure="Figure %s"))
    return {"parallel_read_safe": True}
