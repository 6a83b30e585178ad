"""A split given with --modules."""

import json

import pytest

from dsh_plan.block import parse_block
from tests.batch.author import LIBRARY

SPLIT = """modules:
  - slug: tables
    title: Add the tables
    text: One for readers, one for loans.
    files: db/schema.sql
    size: s
  - title: Front desk
    sections: [Loans, Members]
    dependsOn: [tables]
"""


@pytest.fixture
def split(author):
    author.user.write("split.yaml", SPLIT)
    return author.plan(LIBRARY, "--modules", "split.yaml")


def test_the_split_decides_and_other_sections_stay_modules(author, split):
    assert {slug: one["depends_on"] for slug, one in split.items()} == {
        "tables": [],
        "opening-hours": [],
        "front-desk": ["tables"],
    }
    assert parse_block(author.read("plans/tables.md")).size == "S"
    assert parse_block(author.read("plans/front-desk.md")).files == ("app/loans.py", "app/members.py")


@pytest.mark.parametrize(
    "text",
    [
        f"```yaml\n{SPLIT}```\n",
        SPLIT.replace("  ", "\t"),
        SPLIT.replace(": tables", ":\u00a0Tables"),
        SPLIT.encode("utf-16"),
    ],
    ids=["fenced", "tabs", "pasted", "utf-16"],
)
def test_the_way_it_is_saved_changes_nothing(author, split, text):
    author.user.write("split.yaml", text)
    assert author.changes(None, "--modules", "split.yaml") == {}


def test_later_runs_keep_it_without_its_file_or_the_state(author, split):
    for name in ("split.yaml", "plans/.state.json"):
        (author.root / name).unlink()
    assert author.changes() == {}
    assert author.changes(LIBRARY.replace("a book", "a film") + "## Fines\n") == {
        "front-desk": "revise",
        "fines": "new",
    }


def test_it_follows_a_renamed_section_and_drops_a_module_whose_sections_left(author, split):
    renamed = LIBRARY.replace("Members", "Readers")
    assert author.changes(renamed) == author.changes(renamed.replace("Register", "Enrol")) == {"front-desk": "revise"}
    without = LIBRARY.partition("## Loans")[0] + "## Opening" + LIBRARY.partition("## Opening")[2]
    assert author.changes(without) == {"front-desk": "obsolete"}


def test_a_section_can_be_cut_at_its_subheadings_or_made_a_constraint(author):
    author.user.write(
        "split.json", '{"modules": [{"title": "Form", "sections": ["Web"]}], "constraints": ["Security"]}'
    )
    source = "## Loans\n### Web\nA form.\n### Desk\nA scanner.\n## Security\nUse TLS.\n"
    assert list(author.plan(source, "--modules", "split.json")) == ["form", "loans"]
    assert [word in author.read("plans/loans.md") for word in ("A form", "A scanner", "Use TLS")] == [False, True, True]


def test_the_schemas_example_is_accepted(author):
    author.user.write("split.json", json.dumps(author.user.run("schema", "modules").json["examples"][0]))
    assert list(author.plan("## Search\n## Reserve\n## Security\n", "--modules", "split.json")) == [
        "tables",
        "booking-flow",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (SPLIT, "", "is empty"),
        (SPLIT, "Loans", "give a mapping"),
        (SPLIT, "modules: []", "modules is"),
        ("[tables]", "[tables", "neither JSON nor YAML"),
        ("files:", "flies:", 'did you mean "files"'),
        ("size: s", "size: XL", 'modules[0].size "XL"'),
        ("db/schema.sql", "../x.sql", "leaves the repo"),
        ("slug: tables", "slug: ../up", "cannot name a plan"),
        ("- title: Front", "- slug: tables\n    title: Front", "given twice"),
        ("    text: One for readers, one for loans.\n", "", 'needs "sections" or "text"'),
        ("[Loans,", "[Laons,", 'no section "Laons". Did you mean "Loans"'),
        ("[tables]", "[chairs]", "Unknown dependency"),
        ("size: s", "depends_on: Front desk", "cycle"),
    ],
)
def test_a_bad_split_names_its_cause_and_writes_nothing(author, old, new, cause):
    author.user.write("split.yaml", SPLIT.replace(old, new))
    assert cause in author.refusal(LIBRARY, "--modules", "split.yaml")
