"""How alive an issue is: the signals, what each is worth, and the words for them.

Worth is counted in points. An issue loses a point each time that the days since a maintainer took it up double, and
another each time that the days since anyone did.
"""

from __future__ import annotations

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from dsh_plan.model import Json, quick_record
from dsh_plan.text.wording import count, listed

MANY_VOTES = 5
MENTION_DAYS = 14
# Until a maintainer answers it, a stranger's issue counts as at least this old.
UNANSWERED_DAYS = 2


class Signal(NamedTuple):
    """The `words` of one that counts for an issue follow "It", and those of any other follow "but"."""

    points: int
    words: str


SIGNALS = {
    "maintainer": Signal(1, "was also filed by one"),
    "bug": Signal(1, "is a bug"),
    "concrete": Signal(1, "gives concrete details"),
    "milestone": Signal(1, "has a milestone"),
    "votes": Signal(1, f"has {MANY_VOTES} or more votes"),
    "mention": Signal(2, "was recently mentioned in #{mentionedIn}"),
    "idea": Signal(-2, "it reads as a question or an idea"),
    "blank": Signal(-10, "its body says next to nothing"),
    "unanswered": Signal(0, "no maintainer has answered it"),
}


@quick_record
class Momentum:
    """`days` have passed since the issue was filed or, if `discussed`, since a maintainer last commented on it.

    `comment_days` are those since a later comment by someone else.
    """

    issue: int
    days: int
    discussed: bool
    comment_days: int | None
    signals: tuple[str, ...]
    mentioned_in: int | None

    @property
    def points(self) -> int:
        return _points(self.days, self.days if self.comment_days is None else self.comment_days, self.signals)

    def to_json(self) -> Json:
        since = "discussed" if self.discussed else "filed"
        facts = {"issue": self.issue, "since": since, "days": self.days, "signals": list(self.signals)}
        if self.comment_days is not None:
            facts["commentDays"] = self.comment_days
        if self.mentioned_in is not None:
            facts["mentionedIn"] = self.mentioned_in
        return facts


@lru_cache(maxsize=4096)
def _points(days: int, since_anyone: int, signals: tuple[str, ...]) -> int:
    least = UNANSWERED_DAYS if "unanswered" in signals else 0
    lost = _doublings(max(days, least)) + _doublings(max(since_anyone, least))
    return sum(SIGNALS[name].points for name in signals) - lost


def _doublings(days: int) -> int:
    """0 up to one day, 1 from two days, 2 from four, and so on."""
    return max(0, days.bit_length() - 1)


def momentum_note(facts: Json) -> str:
    if "commentDays" in facts:
        return f"discussed {_ago(facts['commentDays'])}"
    return f"{facts['since']} {_ago(facts['days'])}"


def momentum_lead(facts: Json, rivals: Container[str]) -> str:
    """Its time, and what counts for it that is not among a rival's signals. The time alone may be no better."""
    extra = [name for name in facts["signals"] if name not in rivals and SIGNALS[name].points > 0]
    words = [SIGNALS[name].words.format(**facts) for name in extra if name != "maintainer"]
    words += ["comes from a maintainer"] * ("maintainer" in extra)
    return momentum_note(facts) + (f"; it {listed(words)}" if words else "")


def momentum_sentence(facts: Json) -> str:
    """One sentence on the time, and one on the signals if there are any."""
    signals = [name for name in facts["signals"] if (name, facts["since"]) != ("maintainer", "filed")]
    by = " by a maintainer" if facts["since"] == "discussed" or "maintainer" in facts["signals"] else ""
    text = f"#{facts['issue']} was {facts['since']}{by} {_ago(facts['days'])}"
    if "commentDays" in facts:
        text += f", and the last comment came {_ago(facts['commentDays'])}"
    good = listed([SIGNALS[name].words.format(**facts) for name in signals if SIGNALS[name].points > 0])
    bad = listed([SIGNALS[name].words for name in signals if SIGNALS[name].points <= 0])
    return text + (f". It {good}" if good else "") + (f", but {bad}" if bad else "")


def _ago(days: int) -> str:
    for unit, length in (("year", 365), ("month", 30), ("day", 1)):
        if days >= 2 * length:
            return f"{count(days // length, unit)} ago"
    return "yesterday" if days else "today"
