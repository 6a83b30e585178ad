"""What `suggest` and `draft` make of likely files, and of having found nothing."""

import pytest

from dsh_plan.block import parse_block

TITLE, BODY = "Invoice rounding is wrong", "`round_total` loses a cent."
DRAFT = ("draft", "--title", TITLE, "--area", "tax", "--size", "S", "--body-file", "body.md")
GUESS = {"path": "shop/invoice.py", "reason": "defines `round_total`", "confident": True}


@pytest.fixture(autouse=True)
def body_file(user):
    user.write("body.md", BODY)


def test_a_confident_guess_is_offered_beside_the_block_and_not_in_it(shop, github):
    github.open(1, BODY, title=TITLE)
    for command in (("suggest", 1), DRAFT):
        answer, outcome = shop.run(*command, "--json").json, shop.run(*command)
        assert answer["likelyFiles"] == [GUESS]
        assert "files" not in answer["block"]
        assert "shop/invoice.py  defines `round_total`" in outcome.err
        assert "invoice.py" not in outcome.out


@pytest.mark.parametrize("entry", ["shop/invoice.py", "shop", "shop/*.py"])
def test_a_file_that_the_block_covers_is_not_offered_again(shop, github, entry):
    github.open(1, BODY, title=TITLE)
    for command in (("suggest", 1), DRAFT):
        answer = shop.run(*command, "--file", entry, "--json").json
        assert (answer["block"]["files"], answer["likelyFiles"]) == ([entry], [])


def test_suggest_calls_a_placeholder_what_it_is(user, github):
    user.write("src/a.py", "")
    github.open(1, "In src/a.py")
    outcome = user.run("suggest", 1)
    assert parse_block(outcome.out).areas == ("general",)
    assert [line.split()[0] for line in outcome.err.splitlines() if line.startswith("  ")] == ["files"]
    assert ("Give --area." in outcome.err, "Give --size." in outcome.err) == (True, True)
    assert user.run("suggest", 1, "--json").json["placeholders"] == ["areas", "size"]


def test_flags_replace_the_area_and_size_and_add_to_the_files(user, github):
    github.open(1, "<!-- dsh-plan\nv: 1\nareas: [pdf]\nsize: L\nfiles: [a.py]\n-->", labels=["size/M"])
    answer = user.run("suggest", 1, "--area", "Tax,cart", "--size", "s", "--file", "b.py", "--json").json
    assert answer["block"] == {"v": 1, "areas": ["tax", "cart"], "size": "S", "files": ["b.py", "a.py"]}
    assert (answer["evidence"]["size"], answer["placeholders"]) == ([{"value": "S", "source": "flag"}], [])


@pytest.mark.parametrize("flags", [("--size", "vast"), ("--area", "a --> b"), ("--file", "/etc/passwd")])
def test_a_bad_flag_is_refused_before_any_request(user, github, flags):
    assert user.run("suggest", 1, *flags, status=1).out == ""
    assert not github.seen
