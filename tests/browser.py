"""Headless Chromium and Firefox, for the report. scripts/report-picture uses this too."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.common.by import By

# Each browser's program, by any of its names, and its driver.
BROWSERS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox", "firefox-esr"), "geckodriver"),
}
QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"


def programs(name):
    """The browser and its driver; None for one that is not installed."""
    names, driver = BROWSERS[name]
    return next(filter(None, map(shutil.which, names)), None), shutil.which(driver)


@contextmanager
def started(name):
    if name == "chromium":
        options, service, start = (
            webdriver.ChromeOptions(),
            webdriver.ChromeService,
            webdriver.Chrome,
        )
        for flag in [*QUIET.split(), "--hide-scrollbars"] + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService
        start = webdriver.Firefox
    options.binary_location, driver = programs(name)
    options.add_argument("--headless")
    options.enable_bidi = True
    with start(options=options, service=service(driver)) as running:
        yield Browser(running)


class Browser:
    def __init__(self, driver):
        self.driver, self._faults = driver, []
        driver.script.add_javascript_error_handler(self._faults.append)
        driver.script.add_console_message_handler(self._faults.append)

    @contextmanager
    def opened(self, path, width=1200, height=900):
        """The page in a file. It may load nothing else, and raise or log no error."""
        driver = self.driver
        self._faults.clear()
        size = {"width": width, "height": height}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        driver.get(path.as_uri())
        self.settle()
        yield self
        assert not self.js("return performance.getEntriesByType('resource').map(one => one.name)")
        assert not self._faults, self._faults

    def settle(self):
        """Charts and hints are drawn once their cards have a size."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def js(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.js("return arguments[0].map(one => one.textContent)", self.all(selector))

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, target):
        """Of an element or a selector. It is first brought out from under the page's heading."""
        target = self.one(target) if isinstance(target, str) else target
        self.js("arguments[0].scrollIntoView({block: 'center'})", target)
        target.click()
        self.settle()

    def search(self, section, query):
        box = self.one(f"#{section} input")
        box.clear()
        box.send_keys(query)
