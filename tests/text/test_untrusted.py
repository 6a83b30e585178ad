"""A prompt holds all that GitHub shows of a text, and nothing else."""

import re
from html.parser import HTMLParser
from itertools import count
from random import Random

import pytest
from markdown_it import MarkdownIt

from dsh_plan.decision.state import Thread
from dsh_plan.evidence.reading import read_issue
from dsh_plan.plan.records import PlannedIssue
from dsh_plan.text.references import RepoNames
from dsh_plan.text.untrusted import one_line, without_hidden
from dsh_plan.workspace.brief import issue_text
from dsh_plan.workspace.details import IssueDetails, Post
from tests.support.backlogs import MEMBER, STRANGER, block, issue, plan_of


@pytest.mark.parametrize(
    "text",
    [
        '[x]: https://a.example "SECRET"\nshown',
        "[SECRET\nSECRET]:\n  <SECRET SECRET>\n  'SECRET\nSECRET'\n\nshown",
        "> - [//]: # (SECRET\n>   SECRET)\n\nshown",
        '[shown][SECRET]\n\n[secret]: /a "SECRET"\n[secret]: /SECRET',
        '[shown](/a(b) "SECRET") [a](<SECRET SECRET>) [](/SECRET)',
        "![SECRET [SECRET](/b)](/a (SECRET)) shown",
        '> <a\n> title="SECRET > SECRET" href="/a">shown</a> <img alt=SECRET> <SECRET SECRET>',
        "<div hidden><div>SECRET</div>\n\nSECRET\n\n</div>\n\nshown",
        'a <span style="display: none">SECRET</span> <video src=a>SECRET</video> <svg>SECRET\n\nshown',
        "shown <? SECRET ?> <!DOCTYPE SECRET> <![CDATA[ SECRET ]]>",
        "<?php\n\nSECRET ?>\nshown",
        "<div>\n`<!-- SECRET -->`\n```\n<!-- SECRET --></ SECRET>\n```\nshown",
        "shown\n<div><!--\n\nSECRET --> SECRET",
        "shown\n<div title='\n\nSECRET",
        "| a |\n|---|\n| shown | SECRET |\nb | SECRET",
        "a | b | c\n:-|-|-\n` | <!-- SECRET --> | ` shown",
        "```js SECRET\nshown\n```",
        "```mermaid\n%% SECRET\nshown\n```",
        "[^a]: SECRET\n\n    SECRET\n\n[^SECRET]: b\n\nshown `[^a]`\n\n[^SECRET2]:",
        "a[^1]\n[^1]: shown\n\n    <!-- SECRET -->\n\n[^1]: SECRET",
        "\u200b```\n<!-- SECRET -->\nshown",
        "https://a.example/` <!-- SECRET --> ` shown",
        '[a](/b "`") <!-- SECRET --> ` shown',
        "<pre>\n</script>\n[x]: / 'SECRET'\n\nshown",
        ">" * 40 + " [x]: / 'SECRET'\n\nshown",
    ],
)
def test_what_github_hides_is_left_out(text):
    result = without_hidden(text)
    assert "SECRET" not in result
    assert "shown" in result


@pytest.mark.parametrize(
    "text",
    [
        '# Title\n\n> 1. *a* < b && c > d &amp; "e"\n>    f\n\n- [ ] [link](https://a.example/b_(c)) <https://a.example>',
        '```html\n<!-- a -->\n\n\n\n<b title="c">&#8203;\n[x]: / "d"\n```\n\n    <e f>\n\n`<g>` \\<h> <i@j.example>',
        'Text\n[x]: / "cannot interrupt a paragraph"\n\n[Bug]: it crashes\n\na[0][1] and [b](c d)',
        "| a | b |\n|---|:-:|\n| `c \\| d` | e |\n\nf | g | h",
        "<details>\n<summary>Log</summary>\n\ntext\n\n</details>",
        '<script src="a.js">b</script>',
        "Cited[^1].\n\n[^1]: The note.\n\n    More.",
        "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم a\xa0b",
    ],
)
def test_what_github_shows_stays_as_it_is(text):
    assert without_hidden(text) == text


def test_links_and_images_keep_their_addresses():
    text = '[a][x] ![b](/c "d") <img width=9 src="/e" alt="f">\n\n[X]: /g "h"'
    assert without_hidden(text) == '[a](/g) ![](/c) <img src="/e">'


@pytest.mark.parametrize("hidden", [*"\1\xad\u034f\u180e\u200d\u2064\u3164\ufe01\ufe0f\U000e0041", "\u200c\u200d" * 9])
def test_invisible_characters_are_left_out(hidden):
    entities = "".join(f"&#{ord(one)};" for one in hidden)
    assert without_hidden(f"a{hidden}b{entities}c") == one_line(f"a{hidden}bc") == "abc"


# Each W becomes a word of its own.
LINES = [
    *("", "", "", "W W", "# W", "```", "``` x W", "W `W", "`W` W", "<!-- W -->", "W <!-- W", "W --> W", "`<!-- W -->`"),
    *("<div>", "</div>", '<b title="W">', 'W <b title="W', 'W"> W', "<? W ?>", "W <? W ?>", "<!X W>", "W <x W> W"),
    *(
        '[x]: / "W"',
        "[y]:\n/",
        "/ 'W",
        "W '",
        '"W"',
        "[W][x]",
        "![W][y]",
        '[W](/ "W")',
        "[W](/",
        "#  [z]: W",
        '"W")',
        "![W",
        "W W](/)",
    ),
    "\n| W | W |\n|---|---|\n| W | `W | W` |\nW | <b title='W'> | W\n",
]


class Page(HTMLParser):
    text = ""

    def handle_data(self, data):
        self.text += f" {data}"


def test_the_words_are_those_on_the_page_that_markdown_it_renders():
    random, parser, numbers = Random(3), MarkdownIt().enable("table"), count()
    for _ in range(1000):
        margin = random.choice(["", "", "> "])
        lines = "\n".join(random.choices(LINES, k=random.randint(1, 6))).split("\n")
        text = re.sub("W", lambda _: f"w{next(numbers)}", "".join(f"{margin}{line}\n" for line in lines))
        page = Page()
        page.feed(parser.render(text))
        # Python versions differ on a comment or a tag that raw HTML leaves open.
        if not page.rawdata:
            assert re.findall(r"w\d+", without_hidden(text)) == re.findall(r"w\d+", page.text), text


@pytest.mark.parametrize("author", [MEMBER, STRANGER])
def test_a_block_is_in_a_prompt_only_if_its_author_is_trusted(author):
    own = issue(1, block(files=["cart.py"]).replace("-->", "acceptance: It pays\n-->"), author=author)
    planned = PlannedIssue.from_json(1, plan_of(own).issues[1].to_json())
    brief = issue_text(IssueDetails(planned, Post("", False, "", "", own.body), (), ()), 100)
    state = Thread(read_issue(own, RepoNames()), MEMBER.__eq__).state("full")
    assert ["cart.py" in brief, "It pays" in brief, "cart.py" in str(state)] == [author == MEMBER] * 3
