"""The player and the sliders respond, and their numbers are xorkit's."""

import numpy as np
import pytest
from playwright.sync_api import expect

from xorkit import InfeasibleError
from xorkit.control import Problem, closed_form, smallest_weight_bound
from xorkit.evolution import Network, parity, search
from xorkit.figures import explorer, player


def embedded(page, book, chapter):
    page.goto((book / "notebooks" / f"{chapter}.html").as_uri())
    page.locator("article iframe").scroll_into_view_if_needed()
    return page.frame_locator("article iframe")


def picture(frame, name):
    return frame.locator(name).evaluate("(canvas) => canvas.toDataURL()")


def test_the_player_in_the_book(page, book):
    frame = embedded(page, book, "05-evolving-nine-weights")
    slider, button, panels = (
        frame.locator("#frame"),
        frame.locator("#play"),
        ["#errors", "#surface", "#network"],
    )
    at_the_end = [picture(frame, name) for name in panels]
    slider.press("Home")
    assert all(picture(frame, name) != old for name, old in zip(panels, at_the_end, strict=True))
    slider.press("ArrowRight")
    expect(slider).to_have_value("1")
    slider.press("Space")
    expect(slider).not_to_have_value("1")
    expect(button).to_have_text("Pause")
    button.click()
    expect(button).to_have_text("Play")
    slider.fill("0")
    expect(frame.locator("#status")).to_contain_text("Evaluation 10, attempt 1")

    page.evaluate("() => { document.documentElement.dataset.theme = 'dark'; }")
    expect(frame.locator("html")).to_have_class("dark")
    assert frame.locator("html").evaluate(
        "(e) => e.scrollWidth <= innerWidth && e.scrollHeight <= innerHeight"
    )


@pytest.mark.parametrize(
    ("network", "budget"),
    [
        (Network(), 1),
        (Network(), 20_000),
        (Network(parity(8), 32), 600),
        (Network(parity(1), 1), 50),
    ],
)
def test_a_saved_player_shows_the_runs_own_outputs(page, tmp_path, network, budget):
    run = search(network, strategy="gradient", budget=budget, target=0)
    player(run).save(tmp_path / "run.html")
    assert len(player(run)._repr_html_().encode()) < 300_000
    page.goto((tmp_path / "run.html").as_uri())
    shown = [
        float(text.split(": ")[1])
        for text in page.locator("#outputs span").all_text_contents()[:16]
    ]
    assert shown == pytest.approx(run.outputs[:16], abs=6e-4)


def test_the_sliders_in_the_book(page, book):
    frame = embedded(page, book, "04-trusting-the-solver")
    status, before = frame.locator("#status"), picture(frame, "#weights")
    expect(status).to_contain_text("Free: J* = 4.8117")
    frame.locator("#leak").fill("2")
    expect(status).to_contain_text("Saturated: J* = 14.0337")
    assert picture(frame, "#weights") != before
    frame.locator("#weight_bound").fill("2")
    expect(status).to_contain_text("Infeasible")
    for name, value in {"weight_bound": "3", "slope": "0.5", "leak": "0.7", "depth": "8"}.items():
        frame.locator(f"#{name}").fill(value)
    expect(status).to_contain_text("Only a bound: J* ≥ 96.57")


def test_the_sliders_formulas_are_xorkits(page, tmp_path):
    explorer().save(tmp_path / "explorer.html")
    page.goto((tmp_path / "explorer.html").as_uri())
    script = """([p, t]) => {
        const f = closedForm(p);
        const curves = f.weights ? [t.map(f.weights), t.map(f.logits)] : [];
        return [f.regime, f.needed, f.objective, ...curves];
    }"""
    regimes = set()
    draws = np.random.default_rng(0).uniform([0.3, 0, 0.2, 0.5], [3, 3, 10, 6], (100, 4)).tolist()
    for values in [*draws, [2, 0, 1, 3], [0.5, 0.7, 8, 3]]:
        problem, t = Problem(*values), np.linspace(0, values[2], 9)
        regime, needed, objective, *curves = page.evaluate(script, [vars(problem), t.tolist()])
        regimes.add(regime)
        assert needed == pytest.approx(smallest_weight_bound(problem), rel=1e-12)
        if regime == "infeasible":
            with pytest.raises(InfeasibleError):
                closed_form(problem)
            continue
        formula = closed_form(problem)
        assert regime == (
            "bound" if not formula.is_exact else "saturated" if formula.breaks else "free"
        )
        assert objective == pytest.approx(formula.objective, rel=1e-11)
        assert (
            np.abs(np.hstack(curves) - np.hstack([formula.weights(t), formula.logits(t)])).max()
            < 1e-10
        )
    assert len(regimes) == 4
