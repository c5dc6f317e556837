"""The system's Chromium, for tests of pages."""

import contextlib
import shutil

import pytest


@contextlib.contextmanager
def chromium(url, width=1280, height=860):
    """A page at `url`. Its `.faults` lists script errors and requests to anywhere else."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("no Chromium on PATH; on Debian, `apt install chromium`")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=program, args=[no_names, "--disable-gpu"])
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(120_000)
        home, page.faults = url.rpartition("/")[0], []
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith((home, "data:")) or page.faults.append(sent.url))
        page.goto(url)
        yield page
        browser.close()
