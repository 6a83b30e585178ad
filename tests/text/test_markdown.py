"""The scanner, against a full CommonMark parser, and what is left of a text as its author's own words."""

import re
from itertools import count
from random import Random

import pytest
from markdown_it import MarkdownIt

from dsh_plan.text.markdown import inline_spans, leaves, unix_lines
from dsh_plan.text.visible import CODE, spoken

# Each W becomes a word of its own, so that two parsers can be compared by the words that they call code.
LINES = [
    *("", "", "W", "W W", "# `W`", "---", "===", "-", "```", "```", "````", "~~~", "``` W", "```W`"),
    *("`W`", "`W", "W`", "``W ` W``", "\\`W", "<!-- W", "W -->", "<!-- `W` -->", "W <!-- `W` -->"),
]
CONTAINERS = [("> ", "> "), ("- ", "  "), ("1. ", "   "), ("2) ", "   "), ("-\t", "\t"), ("", "  ")]


def random_lines(random, depth=0):
    lines = []
    for _ in range(random.randint(1, 4)):
        if depth < 2 and random.random() < 0.3:
            first, rest = random.choice(CONTAINERS)
            lines += [(rest if at else first) + line for at, line in enumerate(random_lines(random, depth + 1))]
        elif random.random() < 0.1:
            # Straight after text in a container, markdown-it-py departs from CommonMark on such a line.
            lines += ["", random.choice(["    ", "\t"]) + random.choice(LINES)]
        else:
            lines.append(random.choice(LINES))
    return lines


def words(pieces):
    return set(re.findall(r"w\d+", " ".join(pieces)))


def code_by_scanner(text):
    for leaf in leaves(text):
        if leaf.kind in ("fence", "indented"):
            yield text[leaf.start : leaf.end]
        elif leaf.kind in ("paragraph", "heading"):
            yield from (
                text[start:end] for kind, start, end in inline_spans(text, leaf.start, leaf.end) if kind == "code"
            )


def code_by_parser(parser, text):
    for token in parser.parse(text):
        if token.type in ("fence", "code_block"):
            yield f"{token.info} {token.content}"
        yield from (child.content for child in token.children or () if child.type == "code_inline")


def test_the_scanner_and_markdown_it_agree_on_what_is_code():
    random, parser, numbers = Random(5), MarkdownIt(), count()
    for _ in range(1000):
        text = re.sub("W", lambda _: f"w{next(numbers)}", "\n".join(random_lines(random))) + "\n"
        assert words(code_by_scanner(text)) == words(code_by_parser(parser, text)), text


def test_a_leaf_knows_its_kind_and_what_holds_it():
    text = "Title\n==\n- a\n  - b\n\n> c\nlazy\n\n<pre>\n\nd</pre>\n***"
    assert [(leaf.kind, leaf.list_depth, leaf.quoted, text[leaf.start : leaf.end]) for leaf in leaves(text)] == [
        ("heading", 0, False, "Title"),
        ("paragraph", 1, False, "a"),
        ("paragraph", 2, False, "b"),
        ("paragraph", 0, True, "c\nlazy"),
        ("pre", 0, False, "<pre>\n\nd</pre>"),
        ("rule", 0, False, "***"),
    ]


def test_only_line_ends_and_the_byte_order_mark_are_changed():
    assert unix_lines("\ufeffa\r\nb\rc\u2028d\n") == "a\nb\nc\u2028d\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a `b` c", [f"a {CODE} c"]),
        ("a<!-- b -->~~c~~<del>d</del>", ["a"]),
        ("a<br>b", ["a", "b"]),
        ("> a\n\n    b\n\n```\nc\n```\nd", ["d"]),
        ("<blockquote>\n\na\n\n</blockquote>\n\nb", ["b"]),
        ("> [!NOTE]\n> a", ["[!NOTE]", "a"]),
        ("a\n<!-- never closed\n\nb", ["a"]),
    ],
)
def test_an_author_says_only_what_is_not_code_hidden_struck_or_quoted(text, said):
    assert [line for _, lines in spoken(text) for line in lines if line] == said
