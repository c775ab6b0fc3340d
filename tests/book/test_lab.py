"""The notebooks in JupyterLab, with the settings of `make lab`."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

CHAPTER = "02-least-energy.ipynb"


@pytest.fixture
def lab(root, tmp_path):
    """The address of a copy of one chapter, in a JupyterLab that has no settings of a user's."""
    shutil.copy(root / "notebooks" / CHAPTER, tmp_path)
    flags = ["--allow-root", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    flags += [f"--LabApp.app_settings_dir={root / 'book/_tools/lab'}"]
    flags += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = {"HOME": str(tmp_path), "JUPYTER_RUNTIME_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "jupyterlab", *flags]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            # It writes this page once it is listening, and after the record that is read below.
            while not any(tmp_path.glob("jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            record = json.loads(next(tmp_path.glob("jpserver-*.json")).read_bytes())
            yield f"{record['url']}lab/tree/{CHAPTER}?token={record['token']}"
        finally:
            server.terminate()


def test_the_first_click_on_a_citation_shows_the_references(browser, lab):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.goto(lab)
        page.locator("a[href*='cell-id=references']").first.click(timeout=120_000)
        heading = page.locator(".jp-Notebook h2", has_text="References")
        expect(heading).to_be_in_viewport()
        page.wait_for_timeout(1000)  # a scroll that overshoots passes the heading on its way
        expect(heading).to_be_in_viewport()
