"""Headless Chromium, for the report. scripts/report-picture uses this too."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@contextmanager
def opened(browser, path, width=1200, height=900, **more):
    """The page in a file. It may load nothing else, and raise or log no error."""
    page = browser.new_page(viewport={"width": width, "height": height}, offline=True, **more)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    try:
        page.goto(path.as_uri())
        # The charts are drawn once their cards have a size.
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert not faults, faults
        yield page
        assert not faults, faults
    finally:
        page.close()
