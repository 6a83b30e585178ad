import json
import random

import pytest

from dsh_plan.decision.state import Thread, prose
from dsh_plan.evidence.reading import read_issue
from dsh_plan.text.references import RepoNames
from tests.support.backlogs import BOT, MEMBER, STRANGER, block, comment, days_ago, issue

HOME = RepoNames(("octo/shop",))


def thread(body="", **fields):
    return Thread(read_issue(issue(1, body, **fields), HOME), lambda author: author != STRANGER)


def said(state):
    return [one["text"] for one in state["thread"].get("comments", ())]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("a\n```sh\nhidden\n```\nb", "a\n[code]\nb"),
        ("a\r\n~~~\r\nhidden\r\n~~~\r\nb", "a\n[code]\nb"),
        ("a\n````\n```\nhidden\n```\n````\nb", "a\n[code]\nb"),
        ("a\n```\nhidden", "a\n[code]"),
        ("a\n\n    hidden\n\n    hidden\n\nb", "a\n\n    [code]\n\nb"),
        ("- a\n  ```\n  hidden\n  ```\n> ```\n> hidden\n> ```", "- a\n  [code]\n> [code]"),
        ("a <pre>hidden</pre> b", "a [code] b"),
        ("a\n<DETAILS open>\n<summary>hidden</summary>\n\nhidden\n</details>\nb", "a\n[details]\nb"),
        ("<details>hidden<details>hidden</details>hidden</details> b", "[details] b"),
        ("<details>\n\n```\n</details>\n```\nhidden\n</details> b", "[details] b"),
        ("a <details>hidden", "a [details]"),
        ("a <!-- hidden --> b\u200b </details>", "a  b </details>"),
        ("`<details>` stays, as does `save()`", "`<details>` stays, as does `save()`"),
    ],
)
def test_code_details_and_hidden_text_are_not_sent(text, sent):
    assert prose(text) == sent


def test_the_state_has_the_title_labels_areas_files_and_thread():
    posts = [comment("Later.", at=days_ago(1)), comment("Earlier.", at=days_ago(2)), comment("Beep.", BOT)]
    state = thread("Slow.\n\n" + block(files=["a.py"]), title="Cart", labels=["bug"], comments=posts).state("full")
    assert state == {
        "number": 1,
        "title": "Cart",
        "labels": ["bug"],
        "areas": ["shop"],
        "files": ["a.py"],
        "thread": {
            "body": "Slow.",
            "comments": [
                {"date": "2026-02-27", "author": "maintainer", "text": "Earlier."},
                {"date": "2026-02-28", "author": "maintainer", "text": "Later."},
            ],
            "note": "Later posts overrule earlier ones.",
        },
    }


def test_a_long_thread_keeps_its_start_and_its_newest_comments():
    assert len(thread("b" * 4000).state("full")["thread"]["body"]) == 4000
    assert said(thread(comments=list(map(str, range(30)))).state("full")) == list(map(str, range(10, 30)))
    state = thread("b" * 3000, comments=[letter * 900 for letter in "vwxyz"]).state("full")
    assert (state["thread"]["body"], said(state)) == ("b" * 1500, [letter * 800 for letter in "xyz"])


def test_a_stranger_is_heard_only_on_their_own_issue_and_never_in_the_vouched_view():
    posts = [comment("Ours.", MEMBER), comment("Theirs.", STRANGER)]
    assert said(thread(comments=posts).state("full")) == ["Ours."]
    own = thread("Theirs.", title="Theirs", comments=posts, author=STRANGER)
    assert said(own.state("full")) == ["Ours.", "Theirs."]
    assert "Theirs" not in json.dumps(own.state("vouched"))


def test_mentions_are_of_this_repo_and_outside_code_blocks():
    text = "See #2, octo/shop#3, octo/lib#4 and #1.\n```\n#5\n```"
    assert thread(text, comments=["https://github.com/octo/shop/issues/6"]).mentions(HOME) == [2, 3, 6]


def test_random_threads_stay_within_their_limits_and_hide_what_they_should():
    rng = random.Random(2)
    pieces = ["word " * 90, "## 見出し", "- item", "> quote", "a `span`", "```\nhidden\n```", "<!-- hidden -->"]
    pieces += ["<details><summary>hidden</summary>\n\n```\nhidden\n```\n</details>", "<pre>\nhidden\n</pre>"]

    def text():
        return "\n\n".join(rng.choices(pieces, k=rng.randrange(25)))

    for _ in range(25):
        whole = thread(text(), comments=[text() for _ in range(rng.randrange(8))])
        for view, most in (("full", 4000), ("brief", 400)):
            state = whole.state(view)
            assert len(state["thread"]["body"]) + sum(map(len, said(state))) <= most
            assert "hidden" not in json.dumps(state)
