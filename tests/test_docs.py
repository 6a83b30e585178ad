"""The docs, checked against the product."""

import re
import sys

import click
import pytest

import dsh_plan
from dsh_plan.cli.app import app
from tests.support.user import PROJECT

README = PROJECT / "README.md"
PAGES = [README, *sorted((PROJECT / "docs").glob("*.md"))]


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(group=app, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from (
            commands(command, (*words, name)) if isinstance(command, click.Group) else [((*words, name), command)]
        )


def test_the_output_in_the_readme_is_the_demos(user, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    shown = [part for page in PAGES for part in fenced(page, "console")]
    demo = user.run("demo").out
    assert shown
    assert [part for part in shown if part not in demo] == []


@pytest.mark.parametrize(("words", "command"), list(commands()), ids=lambda value: getattr(value, "name", ""))
def test_every_command_and_flag_is_documented(words, command):
    text = "".join(page.read_text("utf-8") for page in PAGES)
    flags = [max(one.opts, key=len) for one in command.params if isinstance(one, click.Option) and not one.hidden]
    assert [name for name in [" ".join(words), *flags] if name not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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
    assert [name for name in dsh_plan.__all__ if name not in page.read_text("utf-8")] == []


def test_the_architecture_page_names_every_part_of_the_package():
    text = (PROJECT / "docs/architecture.md").read_text("utf-8")
    parts = [path.name for path in (PROJECT / "dsh_plan").iterdir() if not path.name.startswith(("_", "py.typed"))]
    assert [name for name in parts if name not in text] == []
