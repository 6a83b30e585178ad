"""Likely files in the choice of work."""

import pytest

from dsh_plan.code import search
from tests.support.backlogs import block

ROUNDING = "`round_invoice_total` in shop/invoice.py is wrong."


@pytest.fixture
def shop(clone, github):
    clone.write("shop/invoice.py", "def round_invoice_total(lines):\n    return sum(lines)\n")
    clone.write("shop/mailer.py", "def send_receipt(address):\n    smtp_retry(address)\n")
    clone.git("add", "--all")
    clone.git("commit", "--message", "Open")
    github.open(1, "See `round_invoice_total`.", title="Invoice rounding")
    return clone


def second_and_third(github, **second):
    github.open(2, "`round_invoice_total` drops a cent.", title="Invoice total", **second)
    github.open(3, "`send_receipt` gives up.", title="Mailer")


def start(user):
    started = user.run("start", "--no-branch", "--json").json
    return started["package"]["id"], [warning["message"] for warning in started["warnings"]]


def test_start_prefers_work_that_is_unlikely_to_collide_and_says_so(shop, github):
    second_and_third(github)
    assert start(shop) == ("wp-1", [])
    collision = "Going by likely files, wp-2 may collide with wp-1 in shop/invoice.py"
    assert start(shop) == ("wp-3", [f"{collision}, so wp-3 was started in its place."])
    assert start(shop) == ("wp-2", [f"{collision}."])


def test_a_guess_puts_nothing_before_more_urgent_work(shop, github):
    second_and_third(github, labels=["P0"])
    shop.run("start", 1, "--no-branch")
    assert [one["id"] for one in shop.run("ready", "--disjoint", "--json").json["packages"]] == ["wp-2", "wp-3"]
    assert start(shop)[0] == "wp-2"


def test_urgent_work_that_names_a_busy_file_is_not_passed_over_in_silence(clone, github):
    github.open(1, block(size="L", files=["a.py"]))
    github.open(2, block(size="L", files=["a.py"]), labels=["P0"])
    github.open(3)
    clone.run("start", 1, "--no-branch")
    name, [warning] = start(clone)
    assert (name, warning.startswith("wp-2 ranks higher")) == ("wp-3", True)


def test_disjoint_hides_no_guess_and_counts_what_it_knows_nothing_about(shop, github):
    second_and_third(github)
    github.open(4, "Zzz.", title="Qqq")
    ready = shop.run("ready", "--disjoint", "--json").json
    assert [one["id"] for one in ready["packages"]] == ["wp-1", "wp-3", "wp-4", "wp-2"]
    assert ready["collisions"] == [{"package": "wp-2", "with": "wp-1", "path": "shop/invoice.py"}]
    assert ready["unknown"] == ["wp-4"]
    text = shop.run("ready", "--disjoint").out
    assert "wp-2 may collide with wp-1 in shop/invoice.py" in text
    assert "Nothing is known about the files of 1 package" in text


def test_a_guess_may_collide_with_a_named_folder_but_not_in_an_ignored_file(shop, github):
    github.open(2, block(size="L", files=["shop/"]), assignees=["colleague"])
    assert shop.run("ready", "--disjoint", "--json").json["collisions"][0]["with"] == "wp-2"
    shop.write(".dsh-plan.yaml", "ignoreFiles: [invoice.py]\n")
    assert shop.run("ready", "--disjoint", "--json").json["collisions"] == []


def test_next_names_a_companion_without_opening_the_index(shop, github, monkeypatch, order):
    github.open(2, ROUNDING, title="Invoice total")
    assert shop.run("next", "--json").json["goesWith"] is None
    shop.run("show", 1)
    shop.run("sync")
    assert order() == ["wp-1", "wp-2"]
    monkeypatch.delattr(search, "FileSearch")
    assert "dsh-plan group 1 2" in shop.run("next").out
    shop.run("ungroup", 2)
    assert shop.run("next", "--json").json["goesWith"] is None
    shop.run("group", 1, 2)
    assert shop.run("next", "--json").json["goesWith"] is None
