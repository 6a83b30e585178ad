import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_plan.triage.criteria import load_criteria
from tests.support.model import HANG_UP, OMIT

IDS = list(load_criteria().questions)
EASY = dict(zip(IDS, (0.9, 0.1, 0.1, 0.1, 0.1), strict=True))
RISKY = EASY | {"touches_side_effects": 0.8}
RECORD = "tmp/issues/1/triage.json"


@pytest.fixture(autouse=True)
def _issue(user, github):
    github.open(1, "Rename `refresh_token`.\n\n```\nkept as it is\n```", title="Tidy the name", labels=["auth"])


def test_a_model_is_sent_the_whole_issue_and_counts_but_no_code(user, github, model):
    user.write("a b*.py", "def refresh_token(): db.write(PRIVATE)\n")
    user.write("b.py", "refresh_token(); input()\n")
    user.write("c.py", "no_refresh_tokens.save()\n")
    user.git("add", ".")
    user.write("untracked.py", "refresh_token()\n")
    user.git("config", "color.ui", "always")
    model.scores = RISKY
    record = user.run("triage", "#1", "--summary", "A rename.", "--json").json
    assert [call.state for call in model.calls] == [record["state"]]
    assert record["state"] == {
        "title": "Tidy the name",
        "body": github[1].body,
        "labels": ["auth"],
        "summary_en": "A rename.",
        "grep": {"identifiers": ["refresh_token"], "files_hit": 2, "files_with_writes": 1},
    }
    assert [set(one) for one in model.calls[-1].questions.values()] == [{"type", "instructions", "criteria"}] * 5
    assert (record["tier"], record["source"], record["scores"]) == ("L", "model", RISKY)
    assert record == json.loads((user.clone / RECORD).read_text("utf-8"))
    assert "tmp" not in user.git("status", "--porcelain", "--untracked-files=all")


def test_no_piece_of_a_secret_is_sent_as_an_identifier(user, github, model):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEowHideKCAQ\n-----END PRIVATE KEY-----"
    github.open(2, f"```\n{key}\ndb://me:myHideWord@host\neyJhbGciOiJIUzI1NiJ9.e30.aaHideBb\nopenPool()\n```")
    user.run("triage", 2)
    assert model.calls[-1].state["grep"]["identifiers"] == ["openPool"]


def test_a_body_too_long_for_a_model_is_cut_and_says_so(user, github):
    github.open(2, "長" * 60_000)
    state = user.run("triage", 2, "--questions").json["state"]
    assert (state["body"], state["body_cut"]) == ("長" * 28_000, True)


def test_without_a_model_three_lines_say_that_it_is_a_guess(user):
    outcome = user.run("triage", 1)
    tier, source, reason = outcome.out.splitlines()
    assert (tier, outcome.err) == ("tier: M", "")
    assert source.startswith("source: heuristic (not_allowed")
    assert reason.startswith("uncertain: there is no evidence")


def test_without_a_model_a_confident_likely_file_makes_an_issue_small(user, github):
    github.open(2, "See shop/total.py.", title="Round once")
    assert user.run("triage", 2, "--json").json["tier"] == "M"
    user.write("shop/total.py", "print(1)\n")
    user.git("add", ".")
    user.git("commit", "-m", "Start")
    record = user.run("triage", 2, "--json").json
    assert (record["tier"], record["uncertain"]) == ("S", False)
    assert "1 confident likely file" in record["reason"]


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda model: model.fail(401, model.key.encode()), "http_401"),
        (lambda model: model.fail(429, Retry_After="3600"), "http_429"),
        (lambda model: model.fail(200, b"{" + model.key.encode()), "bad_json"),
        (lambda model: model.scores.update(is_local_change=float("nan")), "bad_json"),
        (lambda model: model.scores.update(is_local_change=7), "bad_json"),
        (lambda model: model.scores.update(has_ui_change=OMIT), "bad_json"),
        (lambda model: setattr(model, "intercept", lambda call: HANG_UP), "timeout"),
    ],
)
def test_no_fault_of_the_model_stops_a_triage_or_shows_the_key(user, model, trouble, reason):
    trouble(model)
    outcome = user.run("triage", 1, "--json")
    assert (outcome.json["source"], outcome.json["fallback_reason"]) == ("heuristic", reason)
    assert "127.0.0.1" in outcome.err
    assert model.key not in outcome.out + outcome.err + (user.clone / RECORD).read_text("utf-8")


def test_a_missing_key_is_named(user):
    user.run("config", "set", "allowExternalJudgment", "true")
    user.run("config", "set", "decision.provider", "liquid")
    outcome = user.run("triage", 1, "--json")
    assert outcome.json["fallback_reason"] == "no_api_key"
    assert "LIQUID_API_KEY" in outcome.err


def test_offline_nobody_is_asked(user, github, model):
    user.run("sync")
    before = len(github.seen), len(model.calls)
    assert user.run("triage", 1, "--offline", "--json").json["fallback_reason"] == "offline"
    assert (len(github.seen), len(model.calls)) == before


def test_the_caller_can_score_the_questions_and_then_no_model_is_asked(user, model):
    asked = user.run("triage", 1, "--questions").json
    assert (list(asked["questions"]), asked["state"]["title"]) == (IDS, "Tidy the name")
    assert not (user.clone / "tmp").exists()
    record = user.run_apart("triage", 1, "--scores", "-", "--json", stdin=json.dumps(EASY)).json
    assert (record["tier"], record["source"], model.calls) == ("S", "agent", [])


def test_an_issue_opened_since_the_last_sync_is_fetched(user, github):
    user.run("sync")
    github.wait()
    github.open(2, title="Fix a typo")
    assert user.run("triage", 2, "--json").json["tier"] == "S"


@pytest.mark.parametrize(("arguments", "why"), [([9], "not an open issue"), ([1, "--offline"], "dsh-plan sync")])
def test_with_no_state_the_tier_is_m(user, arguments, why):
    outcome = user.run("triage", *arguments, "--json")
    assert (outcome.json["tier"], outcome.json["source"]) == ("M", "default")
    assert why in outcome.err


def test_confirm_uses_the_signals_or_says_that_it_has_none(user):
    user.run("triage", 1, "--summary", "A rename.")
    record = user.run("triage", 1, "confirm", "--json").json
    assert (record["state_from"], record["state"]["summary_en"]) == ("issue", "A rename.")
    assert "There is no tmp/issues/1/research.md" in record["note"]
    user.write("tmp/issues/1/research.md", "## 難易度シグナル\n- changed_files: 1\n".encode("utf-16"))
    record = user.run("triage", 1, "confirm", "--json").json
    assert (record["state"], record["tier"], "note" in record) == ({"changed_files": 1}, "S", False)


def test_promote_goes_on_from_the_recorded_tier_and_history_is_flat(user, github):
    user.run("triage", 1, "--set", "l")
    assert user.run("triage", 1, "promote", "--json").json["tier"] == "L"
    user.write("tmp/issues/1/plan.md", "# Side-effect identifiers\n- a\n- b\n- c\n# Tasks\n- a\n")
    record = user.run("triage", 1, "promote", "--json").json
    assert (record["tier"], record["previous_tier"], record["source"], github.seen) == ("XL", "L", "rule", [])
    assert [(one["source"], "history" in one) for one in record["history"]] == [("human", False), ("rule", False)]


def test_a_work_tree_without_a_record_takes_the_tier_from_the_store(user):
    user.run("triage", 1, "--set", "S")
    shutil.rmtree(user.clone / "tmp")
    assert user.run("triage", 1, "promote", "--json").json["tier"] == "S"


def test_a_later_word_from_another_worktree_outranks_this_one_s_record(user):
    user.run("triage", 1, "--set", "S")
    earlier = json.loads((user.clone / RECORD).read_text("utf-8")) | {"timestamp": "2020-01-01T00:00:00Z"}
    user.run("triage", 1, "--set", "XL")
    user.write(RECORD, json.dumps(earlier))
    assert user.run("triage", 1, "promote", "--json").json["tier"] == "XL"


def test_a_tier_that_was_edited_in_the_record_counts(user):
    user.run("triage", 1, "--set", "S")
    user.write(RECORD, '{"tier": "L"}\r\n'.encode("utf-16"))
    assert user.run("triage", 1, "promote", "--json").json["tier"] == "L"


def test_a_record_that_cannot_be_written_is_named_and_reaches_no_store(user, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied", ".tmp")

    with monkeypatch.context() as patch:
        patch.setattr("dsh_plan.triage.folder.write_atomically", refuse)
        assert f"Cannot write {RECORD}: Permission denied" in user.run("triage", 1, "--set", "XL", status=1).err
    assert user.run("triage", 1, "promote", "--json").json["previous_tier"] is None


def test_a_summary_that_the_signals_replace_is_not_dropped_in_silence(user):
    user.write("tmp/issues/1/research.md", "## Difficulty signals\n- changed_files: 1\n")
    assert "--summary is not used" in user.run("triage", 1, "confirm", "--summary", "A rename.").err


def test_an_xl_issue_is_to_be_split_until_it_gets_another_tier(user):
    user.run("triage", 1, "--set", "XL")
    assert "split" in user.run("plan").err.lower()
    user.run("triage", 1, "--set", "L")
    assert "split" not in user.run("plan").err.lower()


def test_another_repo_s_issue_of_the_same_number_lends_no_tier(user):
    user.run("triage", 1, "--set", "XL", "-R", "octo/other")
    record = user.run("triage", 1, "promote", "--json").json
    assert (record["tier"], record["previous_tier"], len(record["history"])) == ("M", None, 1)


def test_runs_at_the_same_time_all_reach_the_history(user):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda tier: user.run_apart("triage", 1, "--set", tier), "SML"))
    history = user.run("triage", 1, "promote", "--json").json["history"]
    assert sorted(one["tier"] for one in history) == ["L", "M", "S"]


def test_replaced_criteria_give_their_own_questions_and_rules(user, model):
    text = (
        user.run("triage", "--show-criteria").out.replace("touches_side_effects", "risky").replace(">= 0.6", ">= 0.9")
    )
    path = user.write("mine.json", text)
    model.scores = EASY | {"risky": 0.8}
    record = user.run("triage", 1, "--criteria", path, "--json").json
    assert (record["tier"], record["scores"]["risky"], record["criteria_file"]) == ("M", 0.8, str(path))
    assert "does not know risky" in user.run("triage", 1, "--criteria", path, "--offline").out


@pytest.mark.parametrize(
    "arguments", [[], ["x"], [1, "later"], [1, "--set", "S", "--questions"], [1, "promote", "--questions"]]
)
def test_wrong_usage_records_nothing(user, arguments):
    user.run("triage", *arguments, status=2)
    assert not (user.clone / "tmp").exists()


@pytest.mark.parametrize(
    "damage", [b"", b'{"tier": "S"', b"[]", b'{"tier": 3}', b'{"tier": "S", "history": 1}', b"\xff"]
)
def test_a_damaged_record_is_kept_aside_each_time(user, damage):
    for number in (1, 2):
        user.write(RECORD, damage)
        assert f"triage.json.damaged-{number}" in user.run("triage", 1, "--set", "S").err
    assert [path.read_bytes() for path in user.clone.glob(f"{RECORD}.*")] == [damage] * 2


@pytest.mark.parametrize("link", ["tmp", "tmp/issues", "tmp/issues/1"])
@pytest.mark.parametrize("target", ["../outside", ".git"])
def test_a_linked_folder_is_not_followed_out_of_the_work_tree(user, link, target):
    (user.clone / target).mkdir(exist_ok=True)
    before = sorted((user.clone / target).iterdir())
    (user.clone / link).parent.mkdir(parents=True, exist_ok=True)
    (user.clone / link).symlink_to(user.clone / target)
    assert f"{link} is a link" in user.run("triage", 1, status=1).err
    assert sorted((user.clone / target).iterdir()) == before


@pytest.mark.parametrize("name", ["1/research.md", "1/plan.md", "1/triage.json", ".gitignore"])
def test_a_linked_file_outside_is_neither_read_nor_written(user, home, name):
    text = '{"tier": "XL"}' if name.endswith("json") else "# Difficulty signals\nac_count: 0\n# Tasks\n" + "- a\n" * 5
    (home / "private").write_text(text)
    (user.clone / "tmp/issues/1").mkdir(parents=True)
    (user.clone / "tmp/issues" / name).symlink_to(home / "private")
    outcomes = [user.run("triage", 1, stage, "--json") for stage in ("confirm", "promote")]
    assert [(one.json["tier"], one.json["previous_tier"]) for one in outcomes] == [("M", None), ("M", "M")]
    assert name in "".join(one.err for one in outcomes)
    assert (home / "private").read_text() == text


def test_the_user_s_own_gitignore_is_added_to_once(user):
    path = user.write("tmp/issues/.gitignore", "*.log")
    for _ in range(2):
        user.run("triage", 1, "--set", "S")
    assert path.read_text() == "*.log\ntriage.json*\n"


def test_a_gitignore_that_git_cannot_read_still_keeps_the_record_out(user):
    user.write("tmp/issues/.gitignore", "*\r\n".encode("utf-16"))
    user.run("triage", 1, "--set", "S")
    assert "triage.json" not in user.git("status", "--porcelain", "--untracked-files=all")


def test_an_identifier_is_never_an_option_or_a_pattern(user, github):
    user.write("a.txt", "use --invert-match here\n")
    user.write("b.txt", "costs $price\n")
    user.write("c.txt", "other\n")
    user.git("add", ".")
    github.open(2, "`--invert-match` `--no-index` `$price` `.*` `--open-files-in-pager=touch made` `$(touch made)`")
    assert user.run("triage", 2, "--json").json["state"]["grep"]["files_hit"] == 2
    assert not (user.clone / "made").exists()


def test_outside_a_clone_there_is_no_grep(user, home, monkeypatch):
    monkeypatch.chdir(home)
    outcome = user.run("triage", 1, "-R", "octo/shop", "--json")
    assert "grep" not in outcome.json["state"]
    assert "no clone" in outcome.err
    assert (home / RECORD).exists()


def test_what_github_hides_is_not_sent_but_a_block_is(user, github):
    block = "<!-- dsh-plan\nv: 1\nareas: [a]\nsize: S\n-->\n"
    github.open(2, f"{block.replace('S', 'S  # private')}\nShown.\n\n<!-- private -->\n")
    assert user.run("triage", 2, "--questions").json["state"]["body"] == f"Shown.\n\n{block}"


def test_the_same_plan_moves_the_tier_up_once(user):
    user.run("triage", 1, "--set", "S")
    user.write("tmp/issues/1/plan.md", "# Side-effect identifiers\n- a\n")
    assert [user.run("triage", 1, "promote", "--json").json["tier"] for _ in range(3)] == ["M"] * 3


def test_an_issue_that_cannot_be_fetched_keeps_its_tier(user):
    user.run("triage", 1, "--set", "XL")
    assert user.run("triage", 1, "--offline", "--json").json["tier"] == "XL"


def test_a_huge_record_is_set_aside_unread(user):
    record = user.write("tmp/issues/1/triage.json", '{"tier": "XL"}' + " " * 17 * 2**20)
    assert "triage.json.damaged-1" in user.run("triage", 1, "--set", "S").err
    assert record.with_suffix(".json.damaged-1").stat().st_size > 17 * 2**20
