"""Opens reports in the Chromium or Chrome that is on the PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE, DESK = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert program, "These tests need Chromium or Chrome on the PATH."
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def reports():
    """Holds the demo's report, which takes seconds to write, for the tests after the first."""
    return []


@pytest.fixture
def open_page(browser):
    """Opens a file, and fails the test on any error in the page or any request for more."""
    faults, contexts = [], []

    def opened(file, address="", viewport=DESK, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
        page.goto(file.as_uri() + address)
        if options.get("java_script_enabled", True):
            page.locator("html.has-script").wait_for()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def report(demo, reports):
    if not reports:
        reports.append(demo.report())
    return reports[0]


def expect_count(page, count):
    expect(page.locator("#count")).to_have_attribute("data-count", str(count))


def one(ledger, query):
    return ledger.sql(query).item()
