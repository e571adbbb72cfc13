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
    """Cases, recordings and the Julia reference that a test may damage."""
    from parity.suite import cases, glm, goldens

    folder = shutil.copytree(cases.FIXTURES, tmp_path / "fixtures")
    for source in glm.SOURCE.parent.glob("*.jl"):
        shutil.copy(source, folder)
    monkeypatch.setattr(cases, "FIXTURES", folder)
    monkeypatch.setattr(goldens, "FIXTURES", folder)
    monkeypatch.setattr(glm, "RECORDINGS", folder / "recordings")
    monkeypatch.setattr(glm, "SOURCE", folder / glm.SOURCE.name)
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
