"""Dependencies stated in prose. The phrase sets are model-labelled."""

import json
from pathlib import Path
from random import Random

import pytest

from dsh_plan.backlog import Statement
from dsh_plan.evidence.prose import read_statements
from dsh_plan.evidence.prose.reader import MAX_STATEMENTS
from dsh_plan.model import Ref
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.references import RepoNames

PHRASES = Path(__file__).parents[1] / "data/phrases"
# The docs give the figures of set 4 as those for unseen text. Tuning on it calls for a new set to measure with.
SETS = ["set-1.jsonl", "set-2.jsonl", "set-3.jsonl", "set-4.jsonl"]
TAKES_BACK = {"lifts": "waits", "releases": "blocks"}


def statements(text):
    return read_statements(unix_lines(text), RepoNames(("acme/widgets",)), 900)


def edges(text):
    """What stands once the statements have been applied in order."""
    standing = set()
    for statement in statements(text):
        if statement.kind == "lifts-all":
            standing = {(kind, ref) for kind, ref in standing if kind != "waits"}
        elif statement.kind in TAKES_BACK:
            standing.discard((TAKES_BACK[statement.kind], str(statement.ref)))
        else:
            standing.add((statement.kind, str(statement.ref)))
    return standing


def labelled_edges(case):
    return {
        *(("waits", f"#{number}") for number in case["blocked_by"]),
        *(("blocks", f"#{number}") for number in case["blocks"]),
        *(("waits", ref.lower()) for ref in case["external"]),
    }


@pytest.mark.parametrize("name", SETS)
def test_a_phrase_set_is_read_with_high_precision_and_recall(name):
    cases = [json.loads(line) for line in (PHRASES / name).read_text("utf-8").splitlines()]
    found = {(index, edge) for index, case in enumerate(cases) for edge in edges(case["text"])}
    wanted = {(index, edge) for index, case in enumerate(cases) for edge in labelled_edges(case)}
    assert len(found & wanted) / len(found) >= 0.95
    assert len(found & wanted) / len(wanted) >= 0.85


def test_a_statement_quotes_its_line_as_it_is_displayed():
    assert statements("Totals are off.\n\n- **Blocked by** #7") == [Statement("waits", Ref(7), "Blocked by #7")]


@pytest.mark.parametrize("listed", ["#900, #7 and #8", "#7, #900 and #8", "#7, #8 and #900"])
def test_a_list_goes_on_past_the_issues_own_number(listed):
    assert edges(f"Blocked by {listed}.") >= {("waits", "#7"), ("waits", "#8")}


@pytest.mark.parametrize("lead", ["", "## "])
def test_code_in_a_quote_is_shown_as_left_out(lead):
    [statement] = read_statements(f"{lead}Blocked by #7, which adds `cart.total`", RepoNames())
    assert statement.quote == "Blocked by #7, which adds …"


def test_a_long_line_is_quoted_in_part():
    (statement,) = statements("Blocked by #7. " + "More words. " * 50)
    assert statement.quote.startswith("Blocked by #7.")
    assert len(statement.quote) == 200


@pytest.mark.parametrize(
    "form", ["> {}", "`{}`", "```\n{}\n```", "~~{}~~", "<!-- {} -->", 'The banner has the words "{}" in red.']
)
def test_words_that_are_not_the_authors_own_state_nothing(form):
    assert statements(form.format("Blocked by #7")) == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Blocked by #7 and #8.\n\nNo longer blocked by #7.", {("waits", "#8")}),
        ("No longer blocked by #7.\n\nBlocked by #7.", {("waits", "#7")}),
        ("Blocked by #7. Blocks #9.\n\nThis is unblocked.", {("blocks", "#9")}),
        ("Blocked by #7.\n\n> This is unblocked.", {("waits", "#7")}),
        ("Blocks #9.\n\nThis no longer blocks #9.", set()),
        ("#7 に依存します。\n\n#7 への依存はなくなりました。", set()),
    ],
)
def test_a_lift_takes_back_only_what_came_before_it(text, left):
    assert edges(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "The popup is blocked by the browser in #12.",
        "The output depends on the setting added in #12.",
        "Uploads are blocked by the firewall in #12.",
        "The sort order is dependent on the locale in #12.",
    ],
)
def test_a_sentence_about_how_the_product_behaves_states_nothing(text):
    assert edges(text) == set()


@pytest.mark.parametrize(
    "text",
    [
        "This depends on the setting added in #12.",
        "Blocked by the parser in #12.",
        "The export depends on the schema migration in #12.",
        "The export is waiting for the parser in #12.",
    ],
)
def test_a_thing_in_another_issue_blocks_when_it_or_the_subject_is_work(text):
    assert edges(text) == {("waits", "#12")}


def test_a_lead_in_may_hold_an_aside():
    assert edges("This is blocked by the following (in order):\n- #7\n- #8") == {("waits", "#7"), ("waits", "#8")}
    assert edges("Steps to reproduce (on Linux):\n- open #7") == set()


def test_an_entity_too_long_to_be_a_character_is_left_alone():
    assert edges("&#" + "9" * 5000 + ";\n\nBlocked by #7") == {("waits", "#7")}


def test_one_text_makes_a_bounded_number_of_statements():
    assert len(statements("Blocked by " + ", ".join(f"#{number}" for number in range(1, 800)))) == MAX_STATEMENTS


def test_any_text_gives_well_formed_statements():
    pieces = [
        *("blocked by ", "Depends on:", "the following", "until ", "that ", "is merged", "not ", "unblocked", "に依存"),
        *("#7", "#8", "#900", "a/b#3", " to ", " or ", "\n", "\n- ", "\n- [ ] ", "\n## ", "\n-|-\n", "(x)", "&#167;"),
        *'  ()[]|:,.~*`"§¤⟨\ue000。',
    ]
    random = Random(6)
    for _ in range(600):
        text = "".join(random.choices(pieces, k=random.randint(1, 14)))
        assert all((found.ref is None) == (found.kind == "lifts-all") for found in statements(text)), text
