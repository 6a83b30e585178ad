"""Pieces of messages."""

from dsh_plan.text.wording import count, duration, listed, nearest, quoted


def test_a_count_agrees_with_its_noun():
    assert [count(1, "file"), count(1200, "file"), count(0, "entry", "entries")] == [
        "1 file",
        "1,200 files",
        "0 entries",
    ]


def test_a_list_is_joined_and_may_be_cut():
    assert [listed("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", "or", most=2) == "a, b or 3 more"


def test_a_quotation_is_cut_and_cannot_steer_the_terminal():
    assert quoted("abcdefgh", most=6) == '"abc..."'
    assert quoted("税\x1b\u200b\ud800") == r'"税\x1b\u200b\ud800"'


def test_a_duration_takes_a_unit_that_keeps_it_exact_enough():
    spans = [duration(seconds) for seconds in (-1, 60, 5400, 86400, 200000)]
    assert spans == ["0 seconds", "1 minute", "90 minutes", "24 hours", "2 days"]


def test_only_a_near_word_is_suggested():
    assert [nearest(word, ["dependsOn", "size"]) for word in ("DEPNDSON", "owner")] == ["dependsOn", None]
