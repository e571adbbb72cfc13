"""One self-contained HTML page for a reviewer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from linreg.files import write_atomically


class Cell(NamedTuple):
    text: str
    kind: str  # right, undecidable, loses, wrong or declared
    detail: str


class Grid(NamedTuple):
    title: str
    rows: Mapping[str, Mapping[str, Cell]]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for cells in self.rows.values() for name in cells))


class Page(NamedTuple):
    title: str
    holds: bool
    facts: Sequence[str]
    grids: Sequence[Grid]
    sections: Mapping[str, Sequence[str]]

    def write(self, path: Path) -> None:
        import jinja2

        source = Path(__file__).with_name("page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        write_atomically(path, template.render(page=self).encode(errors="backslashreplace"))
