import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from lexbridge.experiments.demo import write_corpus
from project import Project

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """A test that needs the workflow or a browser is slow, whether or not it says so."""
    for item in items:
        if {"built", "browse"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def data_file():
    """Finds a real file in the data folder, and skips the test if it isn't there."""

    def find(name):
        path = Path(os.environ.get("LEXBRIDGE_DATA") or Path(__file__).parents[1] / "data") / name
        if not path.exists():
            pytest.skip(f"the data folder has no {name}")
        return path

    return find


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A tiny project whose Table 1 has been made. Tests that change it take a `copy`."""
    project = Project(tmp_path_factory.mktemp("project"))
    write_corpus(project.data, 300)
    project.run()
    return project


@pytest.fixture
def copy(built, tmp_path):
    shutil.copytree(built.folder, tmp_path / "copy")
    return Project(tmp_path / "copy")


@pytest.fixture(scope="module")
def browser():
    """Its event loop runs until it is closed, so it doesn't outlive a module."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)


@pytest.fixture
def browse(browser):
    """Opens a page in headless Chromium. An error, a dialog or a further request fails the test."""
    faults = []

    def open_page(path):
        page = browser.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
        page.goto(path.as_uri())
        page.wait_for_selector("[aria-busy]", state="detached")
        return page

    yield open_page
    for page in browser.pages:
        page.close()
    assert not faults
