"""Requirements as people write them."""

import random

import pytest

from dsh_plan.batch.records import BatchError
from dsh_plan.batch.source import read_source
from dsh_plan.batch.statements import named_paths
from dsh_plan.drafts.comments import split_comments
from tests.batch.author import LIBRARY


def graph(text):
    modules = read_source(text, "needs.md").modules
    return {one.key: [modules[at].key for at in one.needs] for one in modules}


def hashes(text):
    source = read_source(text, "needs.md")
    return source.constraints_hash, [(one.key, one.excerpt_hash, one.needs, one.files) for one in source.modules]


SAME = {
    "crlf and a bom": "\ufeff" + LIBRARY.replace("\n", "\r\n"),
    "numbered": LIBRARY.replace("## Lo", "## 2. Lo").replace("## Me", "## 3.1 Me").replace("## Op", "## FR-4: Op"),
    "setext": LIBRARY.replace("# Town library", "Town library\n===").replace("## Members", "Members\n-------"),
    "one level": LIBRARY.replace("##", "#"),
    "no title": LIBRARY.replace("# Town library\n", ""),
    "three levels": LIBRARY.replace("## ", "### ")
    .replace("### Goals", "## Goals")
    .replace("### Lo", "## Features\n### Lo"),
    "closed and bold": LIBRARY.replace("## Members", "## **Members** ##"),
    "no space": LIBRARY.replace("## ", "##"),
    "an input method": LIBRARY.replace("## ", "＃＃\u3000").replace("- ", "・"),
    "no-break spaces": LIBRARY.replace(" ", "\u00a0"),
    "narrow spaces": LIBRARY.replace(" ", "\u202f"),
    "a wide space": LIBRARY.replace("Depends on: ", "Depends\u3000on\u3000:  ").replace("\u3000:", ":"),
    "zero-width spaces": LIBRARY.replace("## ", "\u200b## "),
    "one level and no space": LIBRARY.replace("## ", "# ").replace("# ", "#"),
    "one heading with no space": LIBRARY.replace("##", "#").replace("# Members", "#Members"),
    "a comment in a heading": LIBRARY.replace("## Members", "## Members <!-- Acme is leaving -->"),
    "contents with no links": LIBRARY.replace("## Goals", "## Contents\n1. Loans\n2. Opening hours\n\n## Goals"),
    "a history": LIBRARY + "\n## Revision history\n\n| Date | Change |\n|--|--|\n| 2024-01-05 | Draft |\n",
    "other bullets": LIBRARY.replace("- ", "*   "),
    "rewrapped": LIBRARY.replace("a book in", "a book\n  in").replace("\n\n", "  \n\n\n"),
    "rules": LIBRARY.replace("\n## ", "\n---\n\n## "),
    "front matter": "---\nstatus: draft\n---\n" + LIBRARY,
    "contents": LIBRARY.replace("## Goals", "## Table of contents\n- [Loans](#loans)\n\n## Goals"),
    "comments": LIBRARY.replace("a book", "a <!-- or two --> book").replace(
        "## Me", "<!--\n## Fines\n\n```\n-->\n## Me"
    ),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_way_a_source_is_typed_changes_nothing(text):
    assert graph(text) == {"loans": ["members"], "members": [], "opening-hours": []}
    assert hashes(text) == hashes(LIBRARY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "- Members: register\n  - by mail\n- **Loans** lend (depends on: Members)\n",
            {"members": [], "loans": ["members"]},
        ),
        (
            "# Library\n\nIntro.\n\n1. Add search.\n2. Add fines\n   Depends on: 1\n",
            {"add-search": [], "add-fines": ["add-search"]},
        ),
        ("# Library\n## Loans\nLend.\n### Renewals\nTwice.\n", {"loans": []}),
        ("# Library\n## Web\n### A\n### B\n## App\n### C\n", {"web": [], "app": []}),
        ("# Library\n## A\n## B\n# Appendix\n## Tables\n", {"a": [], "b": []}),
        ("# Library requirements\nIntro.\n# A\nx\n# B\ny\n", {"a": [], "b": []}),
        ("## Scope\n### In\n### Out\n## Scope picker\n## Goal tracker\n", {"scope-picker": [], "goal-tracker": []}),
        ("## A\n```\n## B\nDepends on: Z\n```\n> ## C\n## 2FA\n", {"a": [], "2fa": []}),
        ("## A\n#12 is related.\n\n#general hears of it.\n## B\n", {"a": [], "b": []}),
        ("## Editor\n## Revision history\n- Show who changed a page.\n", {"editor": [], "revision-history": []}),
        ("## A\n## Contents\nDepends on: A\n- Use API v2.\n", {"a": [], "contents": ["a"]}),
        ("## 編集\n## 改訂履歴\n- 差分を表示する。\n", {"編集": [], "改訂履歴": []}),
        ("## 第1章 会員\n## 非機能要件\n## ２．貸出\n依存：会員\n", {"会員": [], "貸出": ["会員"]}),
        ("## 一、背景与目标\n## 二、会员\n## 三、借阅\n依赖：会员\n", {"会员": [], "借阅": ["会员"]}),
    ],
)
def test_modules_are_found(text, expected):
    assert graph(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Depends on: Search, sort and filter, Members",
        "- **Depends on**: `members` and [Search, sort and filter](#search).",
        "_Depends on:_ 1, 2",
        "Depends on: 1. Members, 2. Search, sort and filter",
        "Blocked by: the Members module (for cards, mostly); search-sort-and-filter",
        "Depends on:\n- Members\n- Search, sort and filter: for the list\n\nMore text.",
        "### Dependencies\n* Cards\n* Section 2",
        "Lend books. Depends on Members & §2",
        "Depends on: Members\nDepends on: none\nDepends on: Goals\nRequires: 2",
    ],
)
def test_dependencies_are_read_as_typed(line):
    text = f"## Goals\n## 1. Members\n### Cards\n## 2. Search, sort and filter\n## 3. Loans\n{line}\n"
    assert graph(text)["loans"] == ["members", "search-sort-and-filter"]


def test_a_loose_label_that_names_no_module_only_warns_and_an_issue_goes_into_the_block():
    source = read_source(
        "## A\nRequires: Python 3\n\nIt depends on the weather.\n## B\nDepends on: #12, A\n", "needs.md"
    )
    assert [warning.split(",")[0] for warning in source.warnings] == ['"A" depends on "Python 3"']
    assert (source.modules[1].block.depends_on, source.modules[1].needs) == ((12,), (0,))


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("In `a/b.py:12`, **c/d.ts** and e/f.go.", ("a/b.py", "c/d.ts", "e/f.go")),
        (
            "`./src/ui/`, `src\\x.cs`, `src/{a,b}.ts`, lib/**/*.rb",
            ("src/ui/", "src/x.cs", "src/{a,b}.ts", "lib/**/*.rb"),
        ),
        (
            "設定はconfig.yamlと`src/請求.py`に、app/[id]/page.tsxも",
            ("config.yaml", "src/請求.py", "app/[id]/page.tsx"),
        ),
        ("Node.js, and/or `user.email`, `text/html`, `GET /api/x.json`, `/etc/a.conf`, `../a.py`, CSV/表, I/O", ()),
        ("https://example.com/a.py, example.com/b.html, `python src/a.py`\n```\nsrc/b.py\n```", ()),
    ],
)
def test_paths_are_told_from_other_words(text, paths):
    assert named_paths(text) == paths


def test_a_history_that_is_left_out_is_named_and_a_list_of_headings_is_not():
    (warning,) = read_source(SAME["a history"], "needs.md").warnings
    assert warning.startswith('"Revision history"')
    assert read_source(SAME["contents"], "needs.md").warnings == []


@pytest.mark.parametrize(("count", "stem"), [(101, "p"), (50, "p" * 50)])
def test_no_name_on_a_long_line_of_dependencies_is_dropped(count, stem):
    names = [f"{stem}{n}" for n in range(count)]
    text = "".join(f"## {name}\n" for name in names) + "## Last\nDepends on:"
    with pytest.raises(BatchError, match="as a list"):
        graph(text + ", ".join(names))
    assert graph(text + "".join(f"\n- {name}" for name in names))["last"] == names


def test_comments_in_code_stay():
    text = "`<!-- a -->`\n\n```\n<!-- b -->\n```\n"
    assert split_comments(text) == (text, [])


def test_any_text_gives_modules_or_a_message():
    rng = random.Random(3)
    parts = [
        *"#`*-<>:,[]()\n\n\n \t・。",
        "## ",
        "# ",
        "- ",
        "1. ",
        "<!--",
        "-->",
        "```",
        "===",
        "Depends on: ",
        "a/b.py",
        "A",
    ]
    planned = 0
    for _ in range(600):
        try:
            modules = read_source("".join(rng.choices(parts, k=rng.randint(0, 40))), "needs.md").modules
        except BatchError:
            continue
        planned += 1
        assert all(one.key and one.title and one.block.areas for one in modules)
    assert planned > 50


@pytest.mark.parametrize("lines", ["Depends on: A,\nB", "Depends on: A and\nB", "Depends on: A\nand B", "依存：A、\nB"])
def test_a_wrapped_line_of_dependencies_loses_none(lines):
    assert graph(f"## A\n## B\n## C\n{lines},\nSize: small\n")["c"] == ["a", "b"]


def test_a_second_label_on_a_line_counts_too():
    source = read_source("## A\n## B\n## C\nRequires: A; depends on: B. **Blocked by:** #12\n", "a.md")
    assert (source.modules[2].needs, source.modules[2].block.depends_on, source.warnings) == ((0, 1), (12,), [])


@pytest.mark.parametrize(
    ("lines", "acceptance"),
    [
        ("Done when: a room is\nbooked once\nPriority: high\n**Files:** a.py", "a room is booked once"),
        ("**Done when:**\n- [ ] it books\n- it cancels\n\nAsk Legal.\n- Soon", "it books; it cancels"),
        ("- Done when:\n  - it books\n- Add a page", "it books"),
    ],
)
def test_the_acceptance_line_has_the_criteria_and_no_more(lines, acceptance):
    assert read_source(f"## A\n{lines}\n## B\n", "a.md").modules[0].block.acceptance == acceptance


@pytest.mark.parametrize("form", ["- {}\n- B", "## {}\nText.\n## B", "- [ ] 1. {}\n- [ ] 2. B"])
def test_a_title_keeps_code_that_looks_like_emphasis(form):
    first = read_source(form.format("Move `__init__` and `*.py` from `app` to **lib**"), "a.md").modules[0]
    assert first.title == "Move `__init__` and `*.py` from app to lib"
