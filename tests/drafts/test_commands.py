"""draft, areas, similar and suggest."""

import io

import pytest

from dsh_plan.block import parse_block
from dsh_plan.drafts.front_matter import read_draft
from tests.support.drafts import GOOD_BLOCK

LEAST = ("draft", "--title", "Round totals", "--area", "tax", "--size", "S")


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def test_draft_needs_no_repo_and_takes_several_values_after_a_flag(user, github, home, monkeypatch):
    monkeypatch.chdir(home)
    body = user.run(*LEAST, "--file", "a.py", "b/*.py", "--depends-on=3", "#4", "--area", "PDF").out
    block = parse_block(body)
    assert (block.areas, block.files, block.depends_on) == (("tax", "pdf"), ("a.py", "b/*.py"), (3, 4))
    assert user.run("areas", "--json").json == {"areas": []}
    assert not github.seen
    assert not (home / "dsh-plan").exists()


def test_draft_names_the_missing_flags_in_a_pipe_and_asks_on_a_terminal(user, monkeypatch):
    assert "--area and --size" in user.run(*LEAST[:3], status=2).err
    monkeypatch.setattr("sys.stdin", Keyboard("\ntax, pdf\nhuge\nm\n"))
    outcome = user.run(*LEAST[:3], "--json")
    assert outcome.json["block"] == {"v": 1, "areas": ["tax", "pdf"], "size": "M"}
    assert 'size "huge"' in outcome.err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--title", "a\nb"), "title"),
        (("--title", "x" * 257), "256"),
        (("--after", " "), "after"),
        (("--body-file", "gone.md"), "gone.md"),
        (("--body-file", "latin.md"), "UTF-8"),
        (("--body-file", "long.md"), "65,536"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_draft_refuses_what_could_not_be_filed(user, flags, words):
    user.write("latin.md", b"caf\xe9")
    user.write("long.md", "x" * 65536)
    assert words in user.run(*LEAST, *flags, "-o", "new.md", status=1).err
    assert not (user.clone / "new.md").exists()


def test_a_draft_file_keeps_the_front_matter_and_is_replaced_only_by_force(user):
    path = user.write("a.md", f"---\nlabels: bug\n---\nText\n\n{GOOD_BLOCK}".encode("utf-16"))
    before, flags = path.read_bytes(), (*LEAST, "--after", "issues/base.md", "--body-file", path, "-o", path)
    assert "--force" in user.run(*flags, status=1).err
    assert path.read_bytes() == before
    assert "replaces" in user.run(*flags, "--force").err
    draft = read_draft(path.read_text(), "a.md")
    assert (draft.title, draft.labels, draft.after) == ("Round totals", ("bug",), ("base",))
    assert parse_block(draft.body).areas == ("tax",)


def test_a_piped_body_is_exact_in_any_locale(user):
    outcome = user.run_apart(*LEAST, "--body-file", "-", stdin="消費税\x1b[2J", env={"PYTHONIOENCODING": "ascii"})
    assert outcome.out.startswith("消費税\x1b[2J\n")


def test_draft_and_areas_know_the_settings_and_the_stored_issues(user, github):
    user.write(".dsh-plan.yaml", "areas: [Taxes]\n")
    github.open(1, GOOD_BLOCK, title="Totals are not rounded")
    github.open(2, GOOD_BLOCK, title="Round the totals")
    areas = user.run("areas", "--refresh", "--json").json["areas"]
    assert [tuple(area.values()) for area in areas] == [("cart", 2, False), ("taxes", 0, True)]
    assert user.run("areas").out.split()[:2] == ["2", "cart"]
    requests, made = len(github.seen), user.run(*LEAST, "--json").json
    assert (made["knownAreas"], made["newAreas"], made["similar"][0]["issue"]) == (["cart", "taxes"], ["tax"], 2)
    assert all(words in user.run(*LEAST).err for words in ('Did you mean "taxes"?', "looks like #2"))
    assert len(github.seen) == requests


def test_similar_syncs_ranks_and_flags_a_weak_list(user, github):
    github.open(1, " ".join(f"word{n}" for n in range(300)), title="Voucher \x1b[2J expires early")
    github.open(2, "A voucher is mentioned", title="Logo")
    found = user.run("similar", "vouchers", "--json").json
    assert ([one["issue"] for one in found["results"]], found["lowRelevance"]) == ([1, 2], False)
    weak = user.run("similar", "word7", "among", "unrelated", "things")
    assert "#1" in weak.out
    assert "\x1b" not in weak.out
    assert "weak" in weak.err
    assert user.run("similar", "nothing", "--json").json == {"results": [], "closed": [], "lowRelevance": True}


@pytest.mark.parametrize(
    ("fields", "areas", "source"),
    [
        ({"labels": ["bug", "Area: Gift Cards", "mobile"]}, ["gift-cards"], "label"),
        ({"labels": ["P1", "enhancement", "good first issue", "mobile"]}, ["mobile"], "label"),
        ({"title": "Basket empties after login"}, ["cart"], "similar"),
        ({"body": "In `rates.py`", "labels": ["bug"]}, ["tax"], "folder"),
        ({"body": "<!-- such as rates.py -->"}, ["general"], "default"),
    ],
)
def test_suggest_finds_an_area_in_the_best_evidence(user, github, fields, areas, source):
    user.write("shop/tax/src/rates.py", "")
    github.open(1, GOOD_BLOCK, title="The basket empties on login")
    github.open(2, **fields)
    proposed = user.run("suggest", "#2", "--json").json
    assert (proposed["block"]["areas"], proposed["evidence"]["areas"][0]["source"]) == (areas, source)


def test_suggest_works_on_the_latest_text_and_proposes_only_blockers_that_stand(user, github):
    for number in (1, 2, 3):
        github.open(number, labels=["size/L"])
    user.run("sync")
    github.wait()
    github.update(3, body="Depends on #1 and #2. Depends on #99.")
    github.say(3, "No longer blocked by #2.")
    outcome = user.run("suggest", "https://github.com/octo/shop/issues/3")
    assert outcome.out.startswith("Depends on #1 and #2.")
    assert (parse_block(outcome.out).depends_on, parse_block(outcome.out).size) == ((1,), "L")
    assert "size/L" in outcome.err


def test_suggest_keeps_what_is_right_in_a_bad_block(user, github):
    github.open(1, "Text\n\n<!-- dsh-plan\nareas: pdf\nsize: vast\nacceptance: It prints\n-->")
    outcome = user.run("suggest", 1)
    assert parse_block(outcome.out).to_json() == {"v": 1, "areas": ["pdf"], "size": "M", "acceptance": "It prints"}
    assert "invalid block" in outcome.err


def test_suggest_takes_no_files_from_a_clone_of_another_repo(user, github):
    user.write("a.py", "")
    user.git("remote", "set-url", "origin", "https://github.com/other/thing")
    github.open(1, "In a.py")
    assert "files" not in user.run("suggest", 1, "-R", "octo/shop", "--json").json["block"]


@pytest.mark.parametrize(("name", "status"), [("7", 1), ("2", 1), ("other/thing#1", 1), ("soon", 2)])
def test_suggest_prints_no_body_for_what_is_not_an_open_issue_here(user, github, name, status):
    github.open(1)
    github.open(2, is_pull=True)
    assert user.run("suggest", name, status=status).out == ""


def test_draft_takes_this_repos_issues_by_url(user):
    names = ("https://github.com/Octo/shop/issues/9", "octo/shop#4", "5,6")
    assert parse_block(user.run(*LEAST, "--depends-on", *names).out).depends_on == (9, 4, 5, 6)
    assert "other/shop" in user.run(*LEAST, "--depends-on", "https://github.com/other/shop/issues/9", status=1).err


def test_draft_counts_files_that_a_shell_completed_in_a_subfolder_from_the_top(user, monkeypatch):
    for name in ("README.md", "src/README.md", "docs/a.md"):
        user.write(name, "")
    monkeypatch.chdir(user.write("src/税.py", "").parent)
    body = user.run(*LEAST, "--file", "税.py", "../docs/a.md", "README.md", "src/new.py").out
    assert parse_block(body).files == ("src/税.py", "docs/a.md", "README.md", "src/new.py")


@pytest.mark.parametrize(
    ("flags", "status"), [(["-o", "issues/"], 1), (["-o", ""], 2), (["-o", "issues/a.md", "--after", "a"], 1)]
)
def test_draft_writes_nothing_for_an_output_that_was_not_meant(user, flags, status):
    assert user.run(*LEAST, *flags, status=status).out == ""
    assert not (user.clone / "issues").exists()


def test_suggest_fails_on_a_body_that_may_be_old_or_is_too_long_but_feeds_no_pipe_an_empty_one(user, github):
    github.open(1, "Text")
    github.open(2, "x" * 65530)
    assert "65,536" in user.run("suggest", 2, status=1).err
    github.allowance = 0
    outcome = user.run("suggest", 1, status=1)
    assert (outcome.out[:4], "recent edit" in outcome.err) == ("Text", True)
    assert user.run("suggest", 1, "--offline").out == outcome.out


def test_labels_and_a_milestone_go_into_the_front_matter(user):
    flags = ["draft", "--title", "A", "--area", "a", "--size", "S", "--milestone", "1.10"]
    flags += ["--label", "bug, good first issue", "--label", "P1"]
    assert "\nlabels: [bug, 'good first issue', P1]\nmilestone: '1.10'\n---\n" in user.run(*flags).out
    assert user.run(*flags, "--json").json["labels"] == ["bug", "good first issue", "P1"]
    assert "line break" in user.run(*flags, "--label", "a\nafter: b", status=1).err
