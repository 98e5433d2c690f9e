import shutil

import pytest
from support import tracelake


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
    """Opens a file and waits for its figures. `complaints` gathers what the page logs, throws, shows or asks for."""
    context = chromium.new_context(viewport={"width": 1300, "height": 900}, offline=True)
    # The limit only ends a test that hangs.
    context.set_default_timeout(180_000)

    def opened(path):
        page = context.new_page()
        page.complaints = complaints = []
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != path.as_uri() and complaints.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-state]")
        assert (page.get_attribute("body", "data-state"), complaints) == ("ready", [])
        return page

    yield opened
    context.close()


@pytest.fixture(scope="session")
def sample_report(sample_lake, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "slow-rank.html"
    result = tracelake("report", "slow-rank", "-o", path, "--lake", sample_lake)
    assert (result.stdout, result.stderr) == (f"{path}\n", "")
    return path
