"""Every page of the built book, in a real browser."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

PAGES = re.findall(r"(?:root|file): (\S+)", (Path(__file__).parents[2] / "_toc.yml").read_text())

PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    const notProse = ".cell_input, .highlight, code, mjx-container";
    article.querySelectorAll(notProse).forEach((e) => e.remove());
    return article.textContent;
}"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page(page, book, name):
    page.goto((book / f"{name}.html").as_uri())
    if page.locator(".math").count():
        page.evaluate("() => MathJax.startup.promise")
    assert (
        page.locator(".math:not(:has(mjx-container svg)), [data-mjx-error], g[fill=red]").count()
        == 0
    )
    assert not re.findall(
        r"<Figure size|<Table>|\{[a-z:]+\}|\$|\\[a-z]+|\*\*|\]\(", page.evaluate(PROSE)
    )
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    for image in page.locator("article img").all():
        assert image.evaluate("(e) => e.naturalWidth > 0 && e.alt.includes(' ')")
        assert image.evaluate("(e) => e.closest('figure').querySelector('figcaption') !== null")
    for link in set(page.eval_on_selector_all("a[href]", "(all) => all.map((a) => a.href)")):
        if (url := urlparse(link)).scheme == "file":
            target = Path(unquote(url.path))
            assert target.exists(), link
            assert not url.fragment or f'id="{unquote(url.fragment)}"' in target.read_text(
                encoding="utf-8"
            ), link

    # The numbers typed in the notebooks are the ones that the book shows.
    for equation in page.locator("div.math[id^=equation-eq]").all():
        number = equation.get_attribute("id").removeprefix("equation-eq-").replace("-", ".")
        assert f"({number})" in equation.locator(".eqno").text_content()
    for figure in page.locator("figure[id^=fig-]").all():
        number = figure.get_attribute("id").removeprefix("fig-").replace("-", ".")
        assert figure.locator(".caption-number").text_content().split() == ["Figure", number]


def test_search_finds_bipop(page, book):
    page.goto((book / "search.html").as_uri() + "?q=BIPOP")
    result = page.locator("#search-results a[href*='05-evolving']").first
    assert "Evolving" in result.text_content()
