"""Every link between the pages leads to a file, and to a heading where it names one."""

import re

import pytest

from pages import FENCE
from samples import ROOT

README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "fixtures/README.md", *MANUAL]


def prose_of(page):
    return FENCE.sub("", page.read_text("utf-8"))


def links_of(page):
    """Return each local link as the file that it names and its anchor, which may be empty."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in links]


def anchors_of(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def exists(target, anchor):
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    assert [link for link in links_of(page) if not exists(*link)] == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {target for target, _ in links_of(README)} == set()
