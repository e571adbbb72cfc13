"""Fixtures that send a small file down the reader's paths for a large one."""

import pytest

from linreg.io.formats import source, text


@pytest.fixture
def small_blocks(monkeypatch):
    """Treat a small file as a large one: a short sample, many blocks, and polars."""
    monkeypatch.setattr(text, "SAMPLE_LINES", 6)
    monkeypatch.setattr(text, "POLARS_FROM_BYTES", 0)
    monkeypatch.setattr(source, "FIRST_BYTES", 23)
    monkeypatch.setattr(source, "BLOCK_BYTES", 23)


@pytest.fixture(params=["by cell", "in blocks"])
def either_way(request):
    """Run a test twice: with its file read cell by cell, and in blocks."""
    if request.param == "in blocks":
        request.getfixturevalue("small_blocks")
