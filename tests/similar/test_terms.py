"""What counts as a term, and how alike two texts are."""

from collections import defaultdict

import pytest

from dsh_plan.similar.terms import body_lines, cosine, keyword_match, rarity, terms_of, vector

EVEN = defaultdict(lambda: 1.0)


def terms(title, body=""):
    return terms_of(title, body_lines(body))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("The Coupons of a cart_total", {"coupon", "cart", "total"}),
        ("[Bug][ui] Crash in 2.10.1", {"crash", "2.10.1"}),
        ("【要望】送料計算", {"送料", "料計", "計算"}),
        ("ＰＤＦをｶｰﾄ", {"pdf", "をカ", "カー", "ート"}),
        ("税 status class", {"税", "status", "class"}),
        ("Route [id] breaks", {"route", "id", "break"}),
        ("[Checkout]", {"checkout"}),
    ],
)
def test_terms_are_words_and_cjk_bigrams_without_the_prefix(title, expected):
    assert set(terms(title).title) == expected


def test_the_title_weighs_triple_and_a_pasted_log_is_capped():
    log = "\n".join(f"timeout {number}" for number in range(500))
    frequencies = terms("refund", f"invoice\n{log}").frequencies()
    assert (frequencies["refund"], frequencies["invoice"], frequencies["timeout"]) == (3, 1, 6)


def test_comments_blocks_and_screenshots_say_nothing():
    body = "<!-- hint -->\nledger ![image](https://example.com/a.png)\n<!-- dsh-plan\nv: 1\n-->"
    assert set(terms("", body).body) == {"ledger"}


def test_copies_of_a_line_are_equal_whatever_their_case_spacing_and_ticks():
    assert body_lines("- [x] I  searched\r\n") == body_lines("- [ ] i searched") == ["i searched"]


def test_the_cosine_runs_from_nothing_shared_to_the_same_text():
    one, other, empty = (vector(terms(title), EVEN) for title in ("gift card", "dark theme", "?"))
    assert (cosine(one, one), cosine(one, other), cosine(one, empty)) == (pytest.approx(1), 0, 0)


def test_a_rare_term_weighs_more_and_none_weighs_nothing():
    assert rarity(1, 1000) > rarity(100, 1000) > rarity(1000, 1000) > 0


def test_a_keyword_counts_more_in_the_title():
    query = vector(terms("voucher"), EVEN)
    assert keyword_match(query, terms("voucher")) > keyword_match(query, terms("x", "voucher")) > 0
