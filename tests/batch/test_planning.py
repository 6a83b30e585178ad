import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.batch.author import LIBRARY
from tests.support.user import PROJECT

TWINS = "## API\nList the branch libraries.\n## API\nReserve a title for a week.\n"


def test_plans_record_their_place_and_lint_clean(author):
    modules = author.plan(LIBRARY + "\n## Fines\nDepends on: Loans\n")
    assert {slug: (one["layer"], one["kind"]) for slug, one in modules.items()} == {
        "members": (0, "foundation"),
        "opening-hours": (0, "feature"),
        "loans": (1, "feature"),
        "fines": (2, "follow-on"),
    }
    front = yaml.safe_load(author.read("plans/loans.md").split("---\n")[1])
    relations = {"depends_on": ["members"], "blocks": ["fines"], "parallelizable_with": ["opening-hours"]}
    assert front["after"] == ["members"]
    assert (
        [front["batch"][key] for key in relations]
        == [modules["loans"][key] for key in relations]
        == [*relations.values()]
    )
    assert "Shorter queues" in author.read("plans/loans.md")
    author.user.run("lint", "plans", "--strict", "--require-block")
    state = json.loads(author.read("plans/.state.json"))
    assert (state["requirement_source"], state["modules"][0]["latest_plan_file"]) == ("needs.md", "members.md")


@pytest.mark.parametrize(
    ("source", "owner", "other"),
    [
        ("## A\n`src/x.py`\n## B\n`src/x.py`\n", "a", "b"),
        ("## A\n`src/x.py`\n## B\n`src/*.py`\n", "a", "b"),
        ("## A\n`README.md`\nDepends on: C\n## B\n`README.md`\n## C\nDepends on: B\n", "b", "a"),
    ],
)
def test_two_modules_that_name_one_file_are_never_parallel(author, source, owner, other):
    modules = author.plan(source)
    assert modules[owner]["layer"] < modules[other]["layer"]
    assert modules[owner]["shared_change_owner"] == modules[other]["shared_change_owner"] == owner
    assert other not in modules[owner]["parallelizable_with"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a book", "two books", {"loans": "revise"}),
        ("Shorter", "No", dict.fromkeys(["members", "opening-hours", "loans"], "revise")),
        ("`app/members.py`", "`app/hours.py`", {"members": "revise", "opening-hours": "revise"}),
        ("## Opening hours", "## Timetable", {"opening-hours": "revise"}),
        ("## Opening hours\n", "## Timetable\nAnd holidays.\n", {"timetable": "new", "opening-hours": "obsolete"}),
        ("## Members", "## Checklist\n## Members", {"checklist-2": "new"}),
    ],
)
def test_an_edit_touches_only_its_modules(author, old, new, expected):
    author.plan(LIBRARY)
    assert author.changes(LIBRARY.replace(old, new)) == expected
    assert author.changes() == {}


def test_a_module_that_returns_continues_its_lineage(author):
    author.plan(LIBRARY)
    author.plan(LIBRARY.partition("## Opening")[0])
    assert "no longer in the requirements" in author.read("plans/opening-hours.rev-1.md")
    assert "hours" not in author.read("checklist.md")
    assert author.plan(LIBRARY)["opening-hours"]["file"] == "plans/opening-hours.rev-2.md"


def test_the_last_module_left_stays_a_module(author):
    author.plan("# A\n- one\n- two\n# B\n- three\n")
    assert author.changes("# A\n- one\n- two\n") == {"b": "obsolete"}


def test_a_title_may_read_the_same_as_a_module(author):
    assert list(author.plan("# Search\n## Search\nFind.\n## Index\nBuild.\n")) == ["search", "index"]
    assert author.changes() == {}


def test_repeated_headings_are_told_apart_by_their_text(author):
    assert list(author.plan(TWINS)) == ["api", "api-2"]
    assert author.changes("## API\nReserve a title for a week.\n## API\nList the branch libraries.\n") == {}
    assert author.changes("## API\nReserve a title for a month.\n") == {"api-2": "revise", "api": "obsolete"}


@pytest.mark.parametrize(
    "place", ["---\ntitle", "after:", "- Lend a book", " in `app/loans.py`", "## Notes", "<!-- dsh-plan", None]
)
def test_a_review_note_anywhere_overrules_the_source_from_then_on(author, place):
    author.plan(LIBRARY)
    note = "<!-- Three weeks\n     at most -->" + ("" if place == " in `app/loans.py`" else "\n")
    author.edit("plans/loans.md", place, note + place) if place else author.append("plans/loans.md", note)
    assert author.changes(given="plans/loans.md") == {"loans": "revise"}
    assert author.changes(LIBRARY.replace("a book", "a film")) == {"loans": "revise"}
    latest = author.read("plans/loans.rev-2.md")
    assert (latest.count("- Three weeks\n  at most"), latest.count("<!--")) == (1, 1)
    assert "- [ ] Review (overrules the source): Three weeks at most" in author.read("checklist.md")


@pytest.mark.parametrize("note", ["<!-- dsh-plan is slow", "<!-- is slow\n```\n## Notes\n-->", "<!-- <!-- is slow -->"])
def test_an_awkward_note_is_carried_once(author, note):
    author.plan(LIBRARY)
    author.edit("plans/loans.md", "## Notes\n", f"## Notes\n{note}\n")
    assert author.changes() == {"loans": "revise"}
    assert author.changes() == {}
    assert author.read("plans/loans.rev-1.md").count("is slow") == 1
    author.user.run("lint", "plans/loans.rev-1.md", "--strict", "--require-block")


def test_notes_labels_and_ticks_are_carried_forward(author):
    author.plan(LIBRARY)
    notes = "Ask the desk.\n\n## Requirements\n\n```html\n<!-- an example -->\n```"
    author.edit("plans/loans.md", "## Notes\n", f"## Notes\n\n{notes}\n")
    author.edit("plans/loans.md", "after:", "labels: desk\nafter:")
    author.edit("checklist.md", "[ ] Register", "[x] Register")
    author.edit("checklist.md", "[ ] Lend", "[x] Lend")
    assert author.changes() == {}
    author.plan(LIBRARY.replace("a book", "a film"))
    assert f"## Notes\n\n{notes}\n\n<!-- dsh-plan" in author.read("plans/loans.rev-1.md")
    assert "labels: [desk]" in author.read("plans/loans.rev-1.md")
    assert [line[:14] for line in author.read("checklist.md").splitlines() if "[x]" in line] == ["- [x] Register"]


@pytest.mark.parametrize("has_state", [True, False])
def test_lines_that_people_add_to_the_checklist_stay_in_their_place(author, has_state):
    author.plan(LIBRARY)
    mine = "  - [x] Ask legal\n\n#### Later\n\nSee the minutes.\n"
    author.edit("checklist.md", "`app/members.py`.\n", f"`app/members.py`.\n{mine}")
    author.edit("checklist.md", "`app/hours.py`.\n", "`app/hours.py`.\n- [ ] Order a sign\n")
    author.edit("checklist.md", "- [ ] Lend", "- [ ] Buy stamps\n* [X] Lend")
    author.edit("checklist.md", "<!--", "For the team.\n<!--")
    before = author.read("checklist.md").replace("* [X]", "\n- [x]")
    author.plan()
    assert author.read("checklist.md") == before
    if not has_state:
        (author.root / "plans/.state.json").unlink()
    author.plan(LIBRARY.replace("readers", "people").partition("## Opening")[0])
    after = author.read("checklist.md")
    assert f"members.rev-1.md)\n{mine}\n- [ ] Register people" in after
    assert after.endswith("\n\n### [Opening hours](plans/opening-hours.md)\n\n- [ ] Order a sign\n")
    assert ("readers" in after, "Show the hours" in after, "stamps\n\n- [x] Lend" in after) == (False, False, True)
    author.plan()
    assert author.read("checklist.md") == after


def test_no_outdated_item_is_taken_for_an_added_line(author):
    author.plan(LIBRARY)
    author.edit("plans/loans.md", "a book", "two books")
    author.plan()
    assert author.read("checklist.md").count("Lend") == 1


def test_the_state_of_a_large_batch_is_read_back(author):
    author.plan("".join(f"## A feature with a name that runs to some length x{n}\n- Do.\n" for n in range(200)))
    assert (author.root / "plans/.state.json").stat().st_size > 2 * 1024 * 1024
    assert "damaged" not in author.user.run("batch", "status", status=1).err


@pytest.mark.parametrize("name", ["plans/.state.json", "plans/loans.md", "plans/.modules.json", "needs.md"])
def test_a_huge_file_is_refused(author, name):
    author.plan(LIBRARY)
    with (author.root / name).open("ab") as file:
        file.truncate(2**40)
    assert "MiB" in author.user.run("batch", "plan", "needs.md", status=1).err


def test_a_temporary_file_that_a_kill_left_is_swept_up(author):
    author.user.write("needs.md", LIBRARY)
    kill = "import os, dsh_plan.batch.planning as p; os.link = lambda *_: os._exit(9); p.plan_batch('needs.md')"
    subprocess.run([sys.executable, "-c", kill], cwd=author.root)
    (left,) = (author.root / "plans").iterdir()
    os.utime(left, (0, 0))
    author.plan()
    assert not left.exists()


def test_review_works_with_the_source_gone(author):
    author.plan(LIBRARY)
    checklist = author.read("checklist.md")
    (author.root / "needs.md").unlink()
    author.append("plans/loans.md", "<!-- No fines -->\n")
    assert "checklist was not refreshed" in author.user.run("batch", "plan", "plans").err
    assert all(
        text in author.read("plans/loans.rev-1.md") for text in ("- No fines", "Lend a book", "after: [members]")
    )
    assert author.read("checklist.md") == checklist
    assert author.changes(LIBRARY) == {}
    assert "No fines" in author.read("checklist.md")


def test_standard_input_keeps_its_checklist_among_the_plans(author):
    author.user.run_apart("batch", "plan", "-", stdin=LIBRARY)
    author.append("plans/loans.md", "<!-- No fines -->\n")
    assert author.changes(given="plans") == {"loans": "revise"}
    assert "No fines" in author.read("plans/checklist.md")
    assert len(author.user.run("publish", "plans", "--json").json["drafts"]) == 3
    assert "checklist" not in author.user.run("lint", "plans", "--require-block", "--json").out
    assert "another source, standard input" in author.refusal(LIBRARY)


def test_it_works_from_inside_the_plans(author, monkeypatch):
    author.plan(LIBRARY)
    checklist = author.read("checklist.md")
    monkeypatch.chdir(author.root / "plans")
    assert author.changes(given=".") == author.changes(given="loans.md") == author.changes(given="../needs.md") == {}
    assert author.read("checklist.md") == checklist


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "Cannot read needs.md"),
        ("## 貸出\n".encode("shift_jis"), "readable encoding"),
        ("", "no module"),
        ("# Library\n## Background\n- old\n## Non-goals\n- new\n", '"Background" and "Non-goals" can only constrain'),
        (
            LIBRARY.replace("on: Members", "on: Membres"),
            'depends on "Membres", which is no module. Did you mean "Members"',
        ),
        (LIBRARY.replace("- Register", "Depends on: Loans\n- Register"), "cycle: loans -> members -> loans"),
        ("## A\nDepends on: A\n## B\n", "cycle: a -> a"),
        (TWINS + "## Web\nDepends on: API\n", "different headings"),
        ("## A\n<!-- later\n## B\n", "needs.md:2: the comment is not closed"),
    ],
)
def test_a_bad_source_names_its_cause_and_writes_nothing(author, source, cause):
    assert cause in author.refusal(source)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("## A\nSame.\n## B\nSame.\n", "## C\nSame.\n## D\nSame.\n", "Ambiguous rename"),
        ("## A\nSame.\n## B\nOther.\n", "## C\nSame.\n## D\nSame.\n## B\nOther.\n", "Ambiguous rename"),
        (TWINS, "## API\n12345\n## Web\n", "Ambiguous lineage"),
    ],
)
def test_a_guess_at_a_lineage_is_refused(author, first, second, cause):
    author.plan(first)
    assert cause in author.refusal(second)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("checklist.md", "not one that dsh-plan wrote"),
        ("plans", "not a folder"),
        ("plans/loans.md", "in the way"),
        ("plans/.state.json", "no plans to rebuild it from"),
    ],
)
def test_the_users_own_files_are_never_replaced(author, name, cause):
    author.user.write(name, "# Mine\n")
    assert cause in author.refusal(LIBRARY)


def test_plans_belong_to_one_source_even_without_the_state(author):
    author.plan(LIBRARY)
    (author.root / "plans/.state.json").unlink()
    assert "belongs to another source, needs.md" in author.refusal(LIBRARY, given="other.md")


def test_a_copied_plan_is_an_ambiguous_lineage(author):
    author.plan(LIBRARY)
    author.user.write("plans/loans.rev-1.md", author.read("plans/loans.md"))
    assert "lineage of plans/loans.rev-1.md is ambiguous" in author.refusal()


@pytest.mark.parametrize("state", ["{", "[]", '{"requirement_source": 1, "modules": []}', b"\xff\0"])
def test_a_damaged_state_is_rebuilt_unless_a_plan_is_damaged_too(author, state):
    author.plan(LIBRARY)
    author.user.write("plans/.state.json", state)
    assert author.changes() == {}
    assert len(json.loads(author.read("plans/.state.json"))["modules"]) == 3
    author.user.write("plans/.state.json", state)
    author.user.write("plans/loans.md", "gone")
    assert "damaged, and cannot be rebuilt" in author.refusal()


@pytest.mark.parametrize("name", ["plans", "checklist.md"])
def test_no_link_is_followed_out_of_the_work_tree(author, home, name):
    (author.root / name).symlink_to(home / "elsewhere")
    assert "leaves the work tree" in author.refusal(LIBRARY)
    assert not (home / "elsewhere").exists()


@pytest.mark.parametrize(
    ("link", "target", "arguments"),
    [
        ("a.md", "private/a.md", ["a.md"]),
        ("a.md", "my shop/.git/config", ["a.md"]),
        ("docs", "private", ["docs/a.md"]),
        ("split.yaml", "private/a.md", ["needs.md", "--modules", "split.yaml"]),
    ],
)
def test_nothing_is_read_through_a_link_out_of_the_work_tree(author, home, link, target, arguments):
    author.user.write(home / "private/a.md", LIBRARY)
    author.user.write("needs.md", LIBRARY)
    (author.root / link).symlink_to(home / target)
    assert "out of the work tree" in author.refusal(None, *arguments[1:], given=arguments[0])
    assert [path.name for path in (home / "private").iterdir()] == ["a.md"]


def test_a_link_within_the_work_tree_is_followed(author):
    author.user.write("docs/real.md", LIBRARY)
    (author.root / "needs.md").symlink_to("docs/real.md")
    assert len(author.plan()) == 3


def test_a_comment_in_a_title_of_a_modules_file_is_left_out(author):
    author.user.write("split.yaml", "modules: [{title: 'Desk <!-- Acme is leaving -->', text: Build it.}]")
    assert author.plan(LIBRARY, "--modules", "split.yaml")["desk"]["title"] == "Desk"


@pytest.mark.parametrize(
    ("name", "heading", "layers"),
    [
        ("en/room-booking.md", "## Requirements", {"room-directory": 0, "bookings": 1, "check-in-and-release": 3}),
        ("ja/経費精算.md", "## 要件", {"社員マスタ": 0, "経費の申請": 1, "振込データの出力": 3}),
    ],
)
def test_the_examples_give_five_clean_plans_in_their_language(author, name, heading, layers):
    modules = author.plan((PROJECT / "examples/requirements" / name).read_bytes(), given=name.partition("/")[2])
    assert (len(modules), {slug: modules[slug]["layer"] for slug in layers}) == (5, layers)
    assert all(f"\n{heading}\n" in author.read(one["file"]) for one in modules.values())
    author.user.run("lint", "plans", "--strict", "--require-block")


def test_a_renamed_source_is_told_the_way_back(author):
    author.plan(LIBRARY)
    (author.root / "needs.md").unlink()
    assert "give it its old name back" in author.refusal(LIBRARY, given="other.md")


def test_more_modules_than_a_batch_takes_are_refused(author):
    assert "501 modules, and a batch takes 500" in author.refusal("".join(f"## Part {n}a\nDo.\n" for n in range(501)))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")
def test_a_locale_that_cannot_spell_a_plan_s_name_is_named_as_the_cause(author):
    author.plan("## 会員\n- 登録。\n## 貸出\n- 本。\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "PYTHONUTF8=1" in author.user.run_apart("batch", "status", env=ascii_only, status=1).err


def test_an_edit_that_a_revision_does_not_carry_over_is_pointed_out(author):
    author.plan(LIBRARY)
    author.edit("plans/loans.md", "a book", "two books")
    author.edit("needs.md", "Shorter", "No")
    (warning,) = author.user.run("batch", "plan", "needs.md", "--json").json["warnings"]
    assert "in plans/loans.md were edited" in warning


def test_an_unknown_dependency_is_met_with_the_modules_that_there_are(author):
    assert 'name one: "Members" or "Opening hours"' in author.refusal(LIBRARY.replace("on: Members", "on: Tax"))


def test_a_chinese_source_gets_chinese_headings(author):
    author.plan("## 会员\n- 登记读者。\n## 借阅\n- 借出图书。\n")
    assert "## 备注" in author.read("plans/借阅.md")
    assert "# 检查清单" in author.read("checklist.md")


def test_a_refusal_names_twenty_unknown_dependencies_at_most(author):
    refusal = author.refusal("".join(f"## Part {n}\n\nDepends on: Missing {n}\n\n" for n in range(30)))
    assert (refusal.count("Unknown dependency"), "the rest was not checked" in refusal) == (20, True)
