"""The docs, checked against the product."""

import re
import sys

import pytest

import dsh_plan
from tests.support.docs import PAGES, code_in, fenced, read, words_in
from tests.support.reference import command_reference
from tests.support.user import PROJECT


def test_the_command_reference_is_current():
    assert read("commands.md") == command_reference(), "To refresh it, run: python -m tests.support.reference"


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
        broken += [f"{path}#{anchor}"] if not target.exists() or (anchor and anchor not in anchors) else []
    assert broken == []


def test_the_library_page_runs_and_names_every_export(user, github):
    github.open(1)
    page = PROJECT / "docs/library.md"
    assert user.shell(sys.executable, "-c", "\n".join(fenced(page, "python"))).out.splitlines()[-1] == "wp-1"
    assert set(dsh_plan.__all__) - words_in(read("library.md")) == set()


def test_the_architecture_page_names_every_part_of_the_package():
    named = {word for code in code_in(read("architecture.md")) for word in re.findall(r"[\w.]+/?", code)}
    package = PROJECT / "dsh_plan"
    # A folder may be left over from another branch, with nothing in it but caches.
    folders = {f"{path.parent.name}/" for path in package.glob("*/*") if not path.name.startswith((".", "__pycache"))}
    parts = folders | {path.name for path in package.glob("*.py")}
    assert {name for name in parts if not name.startswith("_")} - named == set()
