"""The docs, checked against the product."""

import re
import sys

import click
import pytest

import dsh_plan
from dsh_plan.cli.app import app
from tests.support.docs import PAGES, code_in, read, sections, words_in
from tests.support.user import PROJECT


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


COMMANDS = {" ".join(words): command for words, command in commands()}


def command_named(code):
    """The command that a piece of code such as `dsh-plan batch plan x.md` or `lint --fix` runs."""
    words = code.removeprefix("$ ").removeprefix("dsh-plan ").split()
    return next((name for name in (" ".join(words[:2]), " ".join(words[:1])) if name in COMMANDS), None)


def pages_about(name):
    """The pages to which the table of commands sends the reader."""
    rows = [row for row in sections(read("commands.md"))[1].splitlines() if row.startswith("|")]
    (row,) = [row for row in rows if {name, name.split()[0]} & set(code_in(row))]
    return re.findall(r"\]\((\w+\.md)", row.replace("this one", "[this one](commands.md)"))


def flags_shown(name, page):
    """The flags in the sections that name a command, except where they follow another command."""
    about = [code_in(section) for section in sections(page) if name in map(command_named, code_in(section))]
    own = [code for section in about for code in section if command_named(code) in (name, None)]
    return {flag for code in own for flag in re.findall(r"(?<![\w-])--?[\w-]+", code)}


def shared_flags():
    return words_in(sections(read("commands.md"))[1].partition("| Flag |")[2])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented_on_the_commands_own_page(name):
    pages = [read(page) for page in pages_about(name)]
    assert name in {command_named(code) for page in pages for code in code_in(page)}
    shown = shared_flags().union(*(flags_shown(name, page) for page in pages))
    options = [one for one in COMMANDS[name].params if isinstance(one, click.Option) and not one.hidden]
    assert [flag for one in options for flag in one.opts if flag not in shown] == []


@pytest.mark.parametrize(
    ("page", "is_shown"),
    [
        ("Run `dsh-plan start --force`.", True),
        ("## `start`\n\n| `--force` | starts blocked work |", True),
        ("Run `start` with --force.", False),
        ("Run `start --force-with-lease`.", False),
        ("Run `start` after `draft --force`.", False),
        ("## `start`\n\n## `draft`\n\nIt takes `--force`.", False),
        ("To restart, add `--force`.", False),
    ],
)
def test_a_flag_counts_only_as_a_whole_word_in_code_beside_its_command(page, is_shown):
    assert ("--force" in flags_shown("start", page)) == is_shown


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
    assert set(dsh_plan.__all__) - words_in(read("library.md")) == set()


def test_the_architecture_page_names_every_part_of_the_package():
    named = {word for code in code_in(read("architecture.md")) for word in re.findall(r"[\w.]+/?", code)}
    package = PROJECT / "dsh_plan"
    # A folder may be left over from another branch, with nothing in it but caches.
    folders = {f"{path.parent.name}/" for path in package.glob("*/*") if not path.name.startswith((".", "__pycache"))}
    parts = folders | {path.name for path in package.glob("*.py")}
    assert {name for name in parts if not name.startswith("_")} - named == set()
