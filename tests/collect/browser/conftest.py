"""Browsers, and pages in them that may neither fail nor ask another host for anything."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}
# Firefox is slow to drive, so only `make test-all` runs the other tests in it.
ALWAYS_IN_FIREFOX = (
    "test_fluency_by_keyboard_to_a_download_and_a_fit",
    "test_reloads_double_clicks_and_lost_replies_change_nothing",
)


def pytest_generate_tests(metafunc):
    marks = () if metafunc.function.__name__ in ALWAYS_IN_FIREFOX else pytest.mark.slow
    names = ["chromium", pytest.param("firefox", marks=marks)]
    metafunc.parametrize("browser", names, indirect=True, scope="module")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(request, downloads):
    program = PROGRAMS[request.param]
    if (path := shutil.which(program)) is None:
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop(f"needs {program} on PATH, as from: apt-get install {program}")
    expect.set_options(timeout=30_000)
    # This channel drives an ordinary Firefox, in place of Playwright's own build.
    options = {"channel": "moz-firefox"} if request.param == "firefox" else {}
    options |= {"executable_path": path, "downloads_path": downloads}
    with (
        sync_playwright() as playwright,
        getattr(playwright, request.param).launch(**options) as launched,
    ):
        yield launched


@pytest.fixture
def visit(browser, lab):
    """Opens a link in a new browser profile. `visit.allowed` lists stand-ins for other hosts."""
    contexts, faults, asked = [], [], []

    def visit(link="", **device):
        contexts.append(context := browser.new_context(**device))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: asked.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept(visit.typed))
        page.clock.install()
        visit.allowed.append(lab.url)
        page.goto(link if link.startswith("http") else lab.url + link)
        return page

    visit.allowed, visit.typed = ["data:"], ""
    yield visit
    for context in contexts:
        context.close()
    assert faults == []
    allowed = tuple(visit.allowed)
    assert [url for url in asked if not url.removeprefix("blob:").startswith(allowed)] == []
