import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.batch.desk import LIBRARY
from tests.support.user import PROJECT

TWINS = "## API\nList the branch libraries.\n## API\nReserve a title for a week.\n"


def test_plans_record_their_place_and_lint_clean(desk):
    modules = desk.plan(LIBRARY + "\n## Fines\nDepends on: Loans\n")
    assert {slug: (one["layer"], one["kind"]) for slug, one in modules.items()} == {
        "members": (0, "foundation"),
        "opening-hours": (0, "feature"),
        "loans": (1, "feature"),
        "fines": (2, "follow-on"),
    }
    front = yaml.safe_load(desk.read("plans/loans.md").split("---\n")[1])
    relations = {"depends_on": ["members"], "blocks": ["fines"], "parallelizable_with": ["opening-hours"]}
    assert front["after"] == ["members"]
    assert (
        [front["batch"][key] for key in relations]
        == [modules["loans"][key] for key in relations]
        == [*relations.values()]
    )
    assert "Shorter queues" in desk.read("plans/loans.md")
    desk.user.run("lint", "plans", "--strict", "--require-block")
    state = json.loads(desk.read("plans/.state.json"))
    assert (state["requirement_source"], state["modules"][0]["latest_plan_file"]) == ("needs.md", "members.md")


@pytest.mark.parametrize(
    ("source", "owner", "other"),
    [
        ("## A\n`src/x.py`\n## B\n`src/x.py`\n", "a", "b"),
        ("## A\n`src/x.py`\n## B\n`src/*.py`\n", "a", "b"),
        ("## A\n`README.md`\nDepends on: C\n## B\n`README.md`\n## C\nDepends on: B\n", "b", "a"),
    ],
)
def test_two_modules_that_name_one_file_are_never_parallel(desk, source, owner, other):
    modules = desk.plan(source)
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
def test_an_edit_touches_only_its_modules(desk, old, new, expected):
    desk.plan(LIBRARY)
    assert desk.changes(LIBRARY.replace(old, new)) == expected
    assert desk.changes() == {}


def test_a_module_that_returns_continues_its_lineage(desk):
    desk.plan(LIBRARY)
    desk.plan(LIBRARY.partition("## Opening")[0])
    assert "no longer in the requirements" in desk.read("plans/opening-hours.rev-1.md")
    assert "hours" not in desk.read("checklist.md")
    assert desk.plan(LIBRARY)["opening-hours"]["file"] == "plans/opening-hours.rev-2.md"


def test_the_last_module_left_stays_a_module(desk):
    desk.plan("# A\n- one\n- two\n# B\n- three\n")
    assert desk.changes("# A\n- one\n- two\n") == {"b": "obsolete"}


def test_a_title_may_read_the_same_as_a_module(desk):
    assert list(desk.plan("# Search\n## Search\nFind.\n## Index\nBuild.\n")) == ["search", "index"]
    assert desk.changes() == {}


def test_repeated_headings_are_told_apart_by_their_text(desk):
    assert list(desk.plan(TWINS)) == ["api", "api-2"]
    assert desk.changes("## API\nReserve a title for a week.\n## API\nList the branch libraries.\n") == {}
    assert desk.changes("## API\nReserve a title for a month.\n") == {"api-2": "revise", "api": "obsolete"}


@pytest.mark.parametrize(
    "place", ["---\ntitle", "after:", "- Lend a book", " in `app/loans.py`", "## Notes", "<!-- dsh-plan", None]
)
def test_a_review_note_anywhere_overrules_the_source_from_then_on(desk, place):
    desk.plan(LIBRARY)
    note = "<!-- Three weeks\n     at most -->" + ("" if place == " in `app/loans.py`" else "\n")
    desk.edit("plans/loans.md", place, note + place) if place else desk.append("plans/loans.md", note)
    assert desk.changes(given="plans/loans.md") == {"loans": "revise"}
    assert desk.changes(LIBRARY.replace("a book", "a film")) == {"loans": "revise"}
    latest = desk.read("plans/loans.rev-2.md")
    assert (latest.count("- Three weeks\n  at most"), latest.count("<!--")) == (1, 1)
    assert "- [ ] Review (overrules the source): Three weeks at most" in desk.read("checklist.md")


@pytest.mark.parametrize("note", ["<!-- dsh-plan is slow", "<!-- is slow\n```\n## Notes\n-->", "<!-- <!-- is slow -->"])
def test_an_awkward_note_is_carried_once(desk, note):
    desk.plan(LIBRARY)
    desk.edit("plans/loans.md", "## Notes\n", f"## Notes\n{note}\n")
    assert desk.changes() == {"loans": "revise"}
    assert desk.changes() == {}
    assert desk.read("plans/loans.rev-1.md").count("is slow") == 1
    desk.user.run("lint", "plans/loans.rev-1.md", "--strict", "--require-block")


def test_notes_labels_and_ticks_are_carried_forward(desk):
    desk.plan(LIBRARY)
    notes = "Ask the desk.\n\n## Requirements\n\n```html\n<!-- an example -->\n```"
    desk.edit("plans/loans.md", "## Notes\n", f"## Notes\n\n{notes}\n")
    desk.edit("plans/loans.md", "after:", "labels: desk\nafter:")
    desk.edit("checklist.md", "[ ] Register", "[x] Register")
    desk.edit("checklist.md", "[ ] Lend", "[x] Lend")
    assert desk.changes() == {}
    desk.plan(LIBRARY.replace("a book", "a film"))
    assert f"## Notes\n\n{notes}\n\n<!-- dsh-plan" in desk.read("plans/loans.rev-1.md")
    assert "labels: [desk]" in desk.read("plans/loans.rev-1.md")
    assert [line[:14] for line in desk.read("checklist.md").splitlines() if "[x]" in line] == ["- [x] Register"]


@pytest.mark.parametrize("has_state", [True, False])
def test_lines_that_people_add_to_the_checklist_stay_in_their_place(desk, has_state):
    desk.plan(LIBRARY)
    mine = "  - [x] Ask legal\n\n#### Later\n\nSee the minutes.\n"
    desk.edit("checklist.md", "`app/members.py`.\n", f"`app/members.py`.\n{mine}")
    desk.edit("checklist.md", "`app/hours.py`.\n", "`app/hours.py`.\n- [ ] Order a sign\n")
    desk.edit("checklist.md", "- [ ] Lend", "- [ ] Buy stamps\n* [X] Lend")
    desk.edit("checklist.md", "<!--", "For the team.\n<!--")
    before = desk.read("checklist.md").replace("* [X]", "\n- [x]")
    desk.plan()
    assert desk.read("checklist.md") == before
    if not has_state:
        (desk.root / "plans/.state.json").unlink()
    desk.plan(LIBRARY.replace("readers", "people").partition("## Opening")[0])
    after = desk.read("checklist.md")
    assert f"members.rev-1.md)\n{mine}\n- [ ] Register people" in after
    assert after.endswith("\n\n### [Opening hours](plans/opening-hours.md)\n\n- [ ] Order a sign\n")
    assert ("readers" in after, "Show the hours" in after, "stamps\n\n- [x] Lend" in after) == (False, False, True)
    desk.plan()
    assert desk.read("checklist.md") == after


def test_no_outdated_item_is_taken_for_an_added_line(desk):
    desk.plan(LIBRARY)
    desk.edit("plans/loans.md", "a book", "two books")
    desk.plan()
    assert desk.read("checklist.md").count("Lend") == 1


def test_the_state_of_a_large_batch_is_read_back(desk):
    desk.plan("".join(f"## A feature with a name that runs to some length x{n}\n- Do.\n" for n in range(200)))
    assert (desk.root / "plans/.state.json").stat().st_size > 2 * 1024 * 1024
    assert "damaged" not in desk.user.run("batch", "status", status=1).err


@pytest.mark.parametrize("name", ["plans/.state.json", "plans/loans.md", "plans/.modules.json", "needs.md"])
def test_a_huge_file_is_refused(desk, name):
    desk.plan(LIBRARY)
    with (desk.root / name).open("ab") as file:
        file.truncate(2**40)
    assert "MiB" in desk.user.run("batch", "plan", "needs.md", status=1).err


def test_a_temporary_file_that_a_kill_left_is_swept_up(desk):
    desk.user.write("needs.md", LIBRARY)
    kill = "import os, dsh_plan.batch.planning as p; os.link = lambda *_: os._exit(9); p.plan_batch('needs.md')"
    subprocess.run([sys.executable, "-c", kill], cwd=desk.root)
    (left,) = (desk.root / "plans").iterdir()
    os.utime(left, (0, 0))
    desk.plan()
    assert not left.exists()


def test_review_works_with_the_source_gone(desk):
    desk.plan(LIBRARY)
    checklist = desk.read("checklist.md")
    (desk.root / "needs.md").unlink()
    desk.append("plans/loans.md", "<!-- No fines -->\n")
    assert "checklist was not refreshed" in desk.user.run("batch", "plan", "plans").err
    assert all(text in desk.read("plans/loans.rev-1.md") for text in ("- No fines", "Lend a book", "after: [members]"))
    assert desk.read("checklist.md") == checklist
    assert desk.changes(LIBRARY) == {}
    assert "No fines" in desk.read("checklist.md")


def test_standard_input_keeps_its_checklist_among_the_plans(desk):
    desk.user.run_apart("batch", "plan", "-", stdin=LIBRARY)
    desk.append("plans/loans.md", "<!-- No fines -->\n")
    assert desk.changes(given="plans") == {"loans": "revise"}
    assert "No fines" in desk.read("plans/checklist.md")
    assert len(desk.user.run("publish", "plans", "--json").json["drafts"]) == 3
    assert "checklist" not in desk.user.run("lint", "plans", "--require-block", "--json").out
    assert "another source, standard input" in desk.refusal(LIBRARY)


def test_it_works_from_inside_the_plans(desk, monkeypatch):
    desk.plan(LIBRARY)
    checklist = desk.read("checklist.md")
    monkeypatch.chdir(desk.root / "plans")
    assert desk.changes(given=".") == desk.changes(given="loans.md") == desk.changes(given="../needs.md") == {}
    assert desk.read("checklist.md") == checklist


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
def test_a_bad_source_names_its_cause_and_writes_nothing(desk, source, cause):
    assert cause in desk.refusal(source)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("## A\nSame.\n## B\nSame.\n", "## C\nSame.\n## D\nSame.\n", "Ambiguous rename"),
        ("## A\nSame.\n## B\nOther.\n", "## C\nSame.\n## D\nSame.\n## B\nOther.\n", "Ambiguous rename"),
        (TWINS, "## API\n12345\n## Web\n", "Ambiguous lineage"),
    ],
)
def test_a_guess_at_a_lineage_is_refused(desk, first, second, cause):
    desk.plan(first)
    assert cause in desk.refusal(second)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("checklist.md", "not one that dsh-plan wrote"),
        ("plans", "not a folder"),
        ("plans/loans.md", "in the way"),
        ("plans/.state.json", "no plans to rebuild it from"),
    ],
)
def test_the_users_own_files_are_never_replaced(desk, name, cause):
    desk.user.write(name, "# Mine\n")
    assert cause in desk.refusal(LIBRARY)


def test_plans_belong_to_one_source_even_without_the_state(desk):
    desk.plan(LIBRARY)
    (desk.root / "plans/.state.json").unlink()
    assert "belongs to another source, needs.md" in desk.refusal(LIBRARY, given="other.md")


def test_a_copied_plan_is_an_ambiguous_lineage(desk):
    desk.plan(LIBRARY)
    desk.user.write("plans/loans.rev-1.md", desk.read("plans/loans.md"))
    assert "lineage of plans/loans.rev-1.md is ambiguous" in desk.refusal()


@pytest.mark.parametrize("state", ["{", "[]", '{"requirement_source": 1, "modules": []}', b"\xff\0"])
def test_a_damaged_state_is_rebuilt_unless_a_plan_is_damaged_too(desk, state):
    desk.plan(LIBRARY)
    desk.user.write("plans/.state.json", state)
    assert desk.changes() == {}
    assert len(json.loads(desk.read("plans/.state.json"))["modules"]) == 3
    desk.user.write("plans/.state.json", state)
    desk.user.write("plans/loans.md", "gone")
    assert "damaged, and cannot be rebuilt" in desk.refusal()


@pytest.mark.parametrize("name", ["plans", "checklist.md"])
def test_no_link_is_followed_out_of_the_work_tree(desk, home, name):
    (desk.root / name).symlink_to(home / "elsewhere")
    assert "leaves the work tree" in desk.refusal(LIBRARY)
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
def test_nothing_is_read_through_a_link_out_of_the_work_tree(desk, home, link, target, arguments):
    desk.user.write(home / "private/a.md", LIBRARY)
    desk.user.write("needs.md", LIBRARY)
    (desk.root / link).symlink_to(home / target)
    assert "out of the work tree" in desk.refusal(None, *arguments[1:], given=arguments[0])
    assert [path.name for path in (home / "private").iterdir()] == ["a.md"]


def test_a_link_within_the_work_tree_is_followed(desk):
    desk.user.write("docs/real.md", LIBRARY)
    (desk.root / "needs.md").symlink_to("docs/real.md")
    assert len(desk.plan()) == 3


def test_a_comment_in_a_title_of_a_modules_file_is_left_out(desk):
    desk.user.write("split.yaml", "modules: [{title: 'Desk <!-- Acme is leaving -->', text: Build it.}]")
    assert desk.plan(LIBRARY, "--modules", "split.yaml")["desk"]["title"] == "Desk"


@pytest.mark.parametrize(
    ("name", "heading", "layers"),
    [
        ("en/room-booking.md", "## Requirements", {"room-directory": 0, "bookings": 1, "check-in-and-release": 3}),
        ("ja/経費精算.md", "## 要件", {"社員マスタ": 0, "経費の申請": 1, "振込データの出力": 3}),
    ],
)
def test_the_examples_give_five_clean_plans_in_their_language(desk, name, heading, layers):
    modules = desk.plan((PROJECT / "examples/requirements" / name).read_bytes(), given=name.partition("/")[2])
    assert (len(modules), {slug: modules[slug]["layer"] for slug in layers}) == (5, layers)
    assert all(f"\n{heading}\n" in desk.read(one["file"]) for one in modules.values())
    desk.user.run("lint", "plans", "--strict", "--require-block")


def test_a_renamed_source_is_told_the_way_back(desk):
    desk.plan(LIBRARY)
    (desk.root / "needs.md").unlink()
    assert "give it its old name back" in desk.refusal(LIBRARY, given="other.md")


def test_more_modules_than_a_batch_takes_are_refused(desk):
    assert "501 modules, and a batch takes 500" in desk.refusal("".join(f"## Part {n}a\nDo.\n" for n in range(501)))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")
def test_a_locale_that_cannot_spell_a_plan_s_name_is_named_as_the_cause(desk):
    desk.plan("## 会員\n- 登録。\n## 貸出\n- 本。\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "PYTHONUTF8=1" in desk.user.run_apart("batch", "status", env=ascii_only, status=1).err


def test_an_edit_that_a_revision_does_not_carry_over_is_pointed_out(desk):
    desk.plan(LIBRARY)
    desk.edit("plans/loans.md", "a book", "two books")
    desk.edit("needs.md", "Shorter", "No")
    (warning,) = desk.user.run("batch", "plan", "needs.md", "--json").json["warnings"]
    assert "in plans/loans.md were edited" in warning


def test_an_unknown_dependency_is_met_with_the_modules_that_there_are(desk):
    assert 'name one: "Members" or "Opening hours"' in desk.refusal(LIBRARY.replace("on: Members", "on: Tax"))


def test_a_chinese_source_gets_chinese_headings(desk):
    desk.plan("## 会员\n- 登记读者。\n## 借阅\n- 借出图书。\n")
    assert "## 备注" in desk.read("plans/借阅.md")
    assert "# 检查清单" in desk.read("checklist.md")


def test_a_refusal_names_twenty_unknown_dependencies_at_most(desk):
    refusal = desk.refusal("".join(f"## Part {n}\n\nDepends on: Missing {n}\n\n" for n in range(30)))
    assert (refusal.count("Unknown dependency"), "the rest was not checked" in refusal) == (20, True)
