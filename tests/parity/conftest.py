import pytest


@pytest.fixture
def candidate(tmp_path, monkeypatch):
    """Write a function's body to a module in the current folder."""
    monkeypatch.chdir(tmp_path)

    def write(body):
        (tmp_path / "mine.py").write_text(f"from algorithms import *\ndef fit(x, y):\n    {body}\n")
        return "--candidate", "mine:fit"

    return write
