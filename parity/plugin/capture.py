"""Get past pytest's capturing of output, for work that is too slow to do in silence."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import pytest


@contextlib.contextmanager
def uncaptured(config: pytest.Config) -> Iterator[None]:
    """Let what the block prints reach the terminal at once, as `capsys.disabled()` does."""
    manager = config.pluginmanager.get_plugin("capturemanager")
    if manager is None:  # under `-p no:capture`
        yield
        return
    with manager.global_and_fixture_disabled():
        yield
