"""Reading a draft's front matter, title and body."""

import random
from dataclasses import replace

import pytest
import yaml

from dsh_plan.drafts.front_matter import read_draft, render_draft
from dsh_plan.drafts.records import Draft, DraftError


def read(front):
    return read_draft(f"---\n{front}\n---\n# Heading\n\nText\n", "a.md")


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("title: [ui] Fix #12: totals", "[ui] Fix #12: totals"),
        ('Title: "Say \\"no\\""  # a note', 'Say "no"'),
        ("title: 'Tax' or 'VAT'", "'Tax' or 'VAT'"),
        ("title：送料：計算", "送料：計算"),
        ("title: >-\n  Two\n  labels: lines", "Two labels: lines"),
        ("title: Two\n  lines", "Two lines"),
        ("title: 1.10", "1.10"),
        ("title:", "Heading"),
        ("title:\u00a0Quelle\u00a0taxe\u00a0?", "Quelle taxe\u00a0?"),
        ("title: Tax <!-- for Acme -->", "Tax"),
        ("title: 'Keep <!-- a -->' <!-- b -->", "Keep <!-- a -->"),
        ("title: Keep `<!-- a -->`", "Keep `<!-- a -->`"),
        ("batch:\n  title: Other\n  labels: [x]", "Heading"),
    ],
)
def test_a_title_is_taken_as_typed(typed, title):
    assert read(typed).title == title


@pytest.mark.parametrize(
    "typed",
    [
        "labels: [no, 'area: tax']",
        "labels: no, area: tax,  # two",
        "label:\n- no\n- area: tax\n- no",
        'LABELS:\n\t* no # first\n\n\t* "area: tax"',
        "labels: [\n  no,\n  area: tax,\n]",
        "labels:\u00a0[no,\u00a0area: tax] <!-- two -->",
        "labels： no、“area: tax”",
    ],
)
def test_a_list_may_be_typed_in_many_ways(typed):
    assert read(typed).labels == ("no", "area: tax")


def test_logins_lose_their_at_sign_and_drafts_their_folder_and_suffix():
    draft = read("assignees: @one @me\nafter: [./issues/01.md, v1.2]\nmilestone: 2.10  # soon\nabout: x")
    assert (draft.assignees, draft.after, draft.milestone) == (("one", "@me"), ("01", "v1.2"), "2.10")
    assert draft.ignored == ("about",)


@pytest.mark.parametrize(
    ("text", "body", "line"),
    [
        ("\ufeff\r\n# Tax ##\r\n\r\nText", "Text", 4),
        *((f"{start}Tax\n\n## Steps", "## Steps", 3) for start in ("#", "#\u00a0", "＃\u3000", "\u200b# ", "\t##")),
        ("<!-- a -->\n#Tax\n## Steps", "<!-- a -->\n# Tax\n## Steps", 1),
        ("# <!-- a --> Tax <!-- b -->\nText <!-- c -->", "Text <!-- c -->", 2),
        ("# Tax <!-- a\nb -->\nText", "Text", 2),
        ("# Tax <!-- dsh-plan\nv: 1\n-->", "<!-- dsh-plan\nv: 1\n-->", 2),
        ("Tax\n===\nText", "Text", 3),
        ("```\n# code\n```\n# Tax", "```\n# code\n```\n# Tax", 1),
        ("---\n\nSome words\n\n---\n# Tax", "---\n\nSome words\n\n---\n# Tax", 1),
        ("\n--- \ntitle: Tax\n...\n\n# Stays", "# Stays", 6),
    ],
)
def test_only_a_heading_that_opens_the_body_and_gives_the_title_leaves_it(text, body, line):
    draft = read_draft(text, "a.md")
    assert (draft.title, draft.body, draft.body_line) == ("Tax", body, line)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Only text", "a.md:1: the draft has no title"),
        ("**Tax**\n\n## Steps", "a.md:1: the draft has no title"),
        ("#12 is back.\n\n## Steps", "a.md:1: the draft has no title"),
        ("# Tax <!-- a\n\nText", "unclosed comment"),
        ("---\ntitle: A\n\nText", "a.md:1: the front matter is not closed"),
        ("---\ntitle: A\ntitle: B\n---", 'a.md:3: "title" is repeated'),
        ("---\ntitle: A\nafer: b\n---", 'did you mean "after"'),
        ("---\ntitle: A\nparnet: 3\n---", 'did you mean "parent"'),
        ("---\ntitle: A\nafter: [b\n---", "a.md:3: the list"),
        ("---\ntitle: A\nstray words\n---", "a.md:3: cannot read"),
    ],
)
def test_a_slip_is_reported_with_its_place(text, words):
    with pytest.raises(DraftError, match=words):
        read_draft(text, "a.md")


def test_what_is_written_reads_back_here_and_as_yaml():
    rng = random.Random(3)
    parts = [*"ab'\"#:,[]{}-\\|>~、：税 ", "null", "no", "12", ": ", " #", "---", "<!--", "-->"]

    def word():
        return "".join(rng.choices(parts, k=rng.randrange(1, 6))).strip() or "x"

    for _ in range(500):
        draft = Draft(title=word(), labels=tuple({word(): 0, word(): 0}), milestone=word(), body="Text\n")
        text = render_draft(draft)
        assert replace(read_draft(text, ""), body_line=1) == draft, text
        values = yaml.safe_load("\n".join(text.split("\n")[1:4]))
        assert values == {"title": draft.title, "labels": list(draft.labels), "milestone": draft.milestone}


def test_any_text_gives_a_titled_draft_or_an_error_that_names_the_file():
    rng = random.Random(5)
    parts = ["---\n", "\n", "title:", "labels:", "after: ", "- ", "[", "]", "'", '"', "# ", "  ", "x", ">", "\r", "\\"]

    def outcome(text):
        try:
            return bool(read_draft(text, "a.md").title)
        except DraftError as error:
            return str(error).startswith("a.md")

    texts = ("---\n" + "".join(rng.choices(parts, k=rng.randrange(14))) + "\n---\n" for _ in range(3000))
    assert [text for text in texts if not outcome(text)] == []
