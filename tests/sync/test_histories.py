"""Whatever people do, and wherever the syncs stop, the plan ends as that of a fresh store."""

import random
from contextlib import suppress

import pytest

from dsh_plan.errors import SyncError
from tests.support.github import HALF_A_BODY, HANG_UP
from tests.support.hub import Answer

LIB = "other/lib"
PHRASES = ["Blocked by {}", "Blocks {}", "No longer blocked by {}", "Fixes {}", "Reverts {}", "Part of {}", "- [ ] {}"]


class People:
    def __init__(self, github, rng):
        self.github, self.rng, self.last = github, rng, 0
        self.foreign = [github.open(number, repo=LIB) for number in (1, 2, 3)]
        for _ in range(14):
            self.open(None)

    def act(self, quietly):
        loud = [self.open, self.toggle, self.edit, self.say, self.say, self.reword, self.block, self.adopt, self.wait]
        loud += [self.merge, self.visit, self.toggle]
        quiet = [self.unsay, self.remove, self.abroad, self.block_quietly, self.adopt_quietly, self.rename]
        quiet += [self.hide, self.adopt_abroad]
        self.rng.choice(loud + quiet if quietly else loud)(self.pick())

    def own(self):
        return [ticket for ticket in self.github.tickets.values() if ticket.repo == self.github.slug]

    def pick(self):
        return self.rng.choice(self.own())

    def text(self):
        other = self.rng.choice([f"#{self.rng.randint(1, self.last + 1)}"] * 4 + [f"{LIB}#{self.rng.randint(1, 4)}"])
        return self.rng.choice(PHRASES).format(other)

    def open(self, ticket):
        self.last += 1
        self.github.open(self.last, self.text(), is_pull=self.rng.random() < 0.15)

    def merge(self, ticket):
        self.last += 1
        self.github.open(self.last, self.rng.choice([f"Fixes #{ticket.number}", self.text()]), is_pull=True)
        self.github.end(self.last, self.rng.choice(["keeper", "maintainer"]), merged=True)

    def visit(self, ticket):
        """Whether this counts depends on how much `keeper` has closed lately."""
        self.github.say(ticket.number, self.text(), "keeper", "CONTRIBUTOR")

    def wait(self, ticket):
        self.github.wait(self.rng.choice([1, 30, 600, 4000]))

    def toggle(self, ticket):
        self.github.update(ticket.number, is_open=not ticket.is_open)
        reason = "reopened" if ticket.is_open else self.rng.choice(["completed", "duplicate", "not_planned"])
        ticket.extra = {"state_reason": reason, "closed_by": {"login": self.rng.choice(["keeper", "maintainer"])}}
        if self.rng.random() < 0.5:
            self.github.say(ticket.number, f"Duplicate of #{self.pick().number}")

    def edit(self, ticket):
        self.github.update(ticket.number, body=self.text(), labels=[self.rng.choice(["P0", "P3", "bug"])])

    def say(self, ticket):
        for _ in range(self.rng.choice([1, 1, 6])):
            self.github.say(ticket.number, self.text(), self.rng.choice(["maintainer", "helper[bot]"]))

    def reword(self, ticket):
        for note in ticket.notes[:1]:
            note.body, note.updated = self.text(), self.github.clock

    def unsay(self, ticket):
        del ticket.notes[:1]

    def hide(self, ticket):
        for note in ticket.notes[:1]:
            note.minimized = None if note.minimized else {"reason": "outdated"}

    def adopt_abroad(self, ticket):
        if not ticket.is_pull:
            ticket.parent = self.rng.choice(self.foreign)
            ticket.parent.blockers = [self.pick()]

    def block(self, ticket):
        self.block_quietly(ticket)
        self.github.update(ticket.number)

    def block_quietly(self, ticket):
        ticket.blockers = self.rng.sample(self.own() + self.foreign, self.rng.randint(0, 2))

    def adopt(self, ticket):
        self.adopt_quietly(ticket)
        self.github.update(ticket.number)

    def adopt_quietly(self, ticket):
        elders = [one for one in self.own() if one.number < ticket.number and not one.is_pull]
        ticket.parent = None if ticket.is_pull else self.rng.choice([None, *elders])

    def abroad(self, ticket):
        one = self.rng.choice(self.foreign)
        one.is_open, one.parent = not one.is_open, None if ticket.is_pull else ticket

    def remove(self, ticket):
        if self.rng.random() < 0.5:
            self.github.delete(ticket.number)
        else:
            self.github.transfer(ticket.number, LIB, 100 + ticket.number)

    def rename(self, ticket):
        if self.github.slug != "octo/store" and self.rng.random() < 0.2:
            self.github.rename("octo/store")


def sync_with_trouble(mirror, github, rng, act):
    """Most are cut short, by the rate limit or by a fault, and people go on working between the requests."""
    last = len(github.seen) + rng.randint(0, 14)
    trouble = rng.choice([None, None, None, HANG_UP, HALF_A_BODY, Answer(502, {})])
    github.allowance = rng.choice([None, rng.randint(1, 9)])

    def intercept(seen):
        if rng.random() < 0.15:
            act()
        return trouble if len(github.seen) > last else None

    github.intercept = intercept
    with suppress(SyncError):
        mirror.sync(full=rng.random() < 0.1)
    github.recover()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("quietly", [False, True])
def test_any_history_ends_in_the_plan_of_a_fresh_store(github, mirror, monkeypatch, seed, quietly):
    # Small pages put cursors everywhere, and odd seeds make this a repo too large to list each time.
    monkeypatch.setattr("dsh_plan.sync.run.ALWAYS_RELISTED", 5 if seed % 2 else 500)
    monkeypatch.setattr("dsh_plan.sync.run.MOST_RECHECKED", 100)
    monkeypatch.setattr("dsh_plan.sync.past.KEPT", 7 if seed % 3 else 1000)
    for module in ("github.api", "sync.listing", "sync.outlook", "sync.lookups"):
        monkeypatch.setattr(f"dsh_plan.{module}.PAGE_SIZE", 5)
    rng = random.Random(seed)
    people = People(github, rng)
    for _ in range(10):
        for _ in range(rng.randint(0, 9)):
            people.act(quietly)
        sync_with_trouble(mirror, github, rng, lambda: people.act(quietly))
    if quietly:
        github.wait(86400)
    mirror.sync()
    assert mirror.content() == mirror.fresh_content()
