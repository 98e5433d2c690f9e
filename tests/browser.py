"""Fixtures and helpers for tests that open pages in Chromium."""

import shutil
from urllib.parse import urljoin

import pytest


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright keeps an event loop running, which other tests must not find."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def browse(chromium):
    """Opens a file or an address, and waits for its figures.

    `complaints` gathers what the page logs, throws or shows, and what it asks of anyone but its own server.
    """
    context = chromium.new_context(viewport={"width": 1300, "height": 900})
    # The limit only ends a test that hangs.
    context.set_default_timeout(180_000)

    def opened(place):
        address, own = (place, urljoin(place, "/")) if isinstance(place, str) else (place.as_uri(),) * 2
        page = context.new_page()
        page.complaints = complaints = []
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or complaints.append(request.url))
        page.goto(address)
        return settled(page)

    yield opened
    context.close()


def settled(page):
    page.wait_for_selector("body[data-state]")
    page.wait_for_selector("[aria-busy=true]", state="detached")
    assert (page.get_attribute("body", "data-state"), page.complaints) == ("ready", [])
    return page
