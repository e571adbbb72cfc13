"""Keep what one file leaves in Julia, outside its own module, from the next file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from parity.errors import ParityError
from parity.julia.answers import Answer
from parity.julia.session import Arguments, Julia, Options
from parity.values.kinds import Source

# Code that may leave a setting outside its own module. Julia itself is asked about methods.
_REACHES_OUT = re.compile(
    rb"\b(?:Main|LOAD_PATH|DEPOT_PATH|ENV|Pkg|eval|include_string|setprecision|setrounding)\b"
    rb"|\bseed!|\bset_\w+"
    rb"|\b[A-Z]\w*\.\w+(?:\[[^]\n]*\]|\.\w+)* *[-+*/.]?=(?!=)"  # as in Mine.SCALE[] = 2
)
_SEARCH = Path(__file__).with_suffix(".jl")


class CleanJulia(Julia):
    _last_source: Path | str | None = None
    _has_reached_out = False

    def call_each(
        self, source: Path | str, function: str, calls: Sequence[Arguments],
        **options: Unpack[Options],
    ) -> list[Answer]:  # fmt: skip
        if source != self._last_source:
            self.drop_leftovers()
        try:
            return super().call_each(source, function, calls, **options)
        finally:
            if self.is_running:
                self._last_source = source
                self._has_reached_out = self._has_reached_out or self._reaches_out(
                    " ".join([function, *_sources_in(calls)])
                )

    def drop_leftovers(self) -> None:
        """By stopping Julia, if there may be any."""
        if self._last_source and (self._has_reached_out or self._has_foreign_method()):
            self.close()

    def close(self) -> None:
        self._last_source, self._has_reached_out = None, False
        super().close()

    def _reaches_out(self, code: str) -> bool:
        # A package is loaded once by a fresh Julia too, and an edit to it starts Julia again.
        loose = self.origin.sources.keys() - self.shared_files if self.origin else ()
        texts = (file.read_bytes() for file in loose if file.is_file())
        return any(map(_REACHES_OUT.search, (code.encode(), *texts)))

    def _has_foreign_method(self) -> bool:
        try:
            (answer,) = super().call_each(
                _SEARCH, "has_foreign_method", [((), {})], folder=_SEARCH.parent
            )
        except ParityError:
            return True
        return answer.value is not False


def _sources_in(value: object) -> Iterator[str]:
    if isinstance(value, Source):
        yield value.text
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sources_in(item)
