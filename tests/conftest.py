import os
import shutil

import hypothesis
import pytest

from project import Porter

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def porter(pytester, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # an edit may keep the size and the second
    return Porter(pytester)


@pytest.fixture
def fixtures_copy(tmp_path, monkeypatch):
    """Return a folder that the suite now reads its cases, recordings and Julia files from.

    It holds copies, so the test may damage them.
    """
    from parity.suite import FIXTURES, cases, glm, goldens, nist

    folder = shutil.copytree(FIXTURES, tmp_path / "fixtures")
    for source in glm.SOURCE_FOLDER.glob("*.jl"):
        shutil.copy(source, folder)
    for module in (cases, goldens, nist):
        monkeypatch.setattr(module, "FIXTURES", folder)
    monkeypatch.setattr(glm, "RECORDINGS", folder / "recordings")
    monkeypatch.setattr(glm, "SOURCE_FOLDER", folder)
    return folder


@pytest.fixture
def browser_page():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    if not program:
        pytest.skip("Chromium is not on PATH, and CHROMIUM doesn't name it")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser.new_page()
        browser.close()
