"""What a pull request says that it does: the issues that it closes, and the pull requests that it reverts."""

from __future__ import annotations

import re

from dsh_plan.backlog import Reading
from dsh_plan.text.references import REFERENCE, RepoNames, closed_by, named_numbers

# The title that git and GitHub give a revert quotes the title of what is undone.
_QUOTED_TITLE = re.compile(r"\brevert\b[^\"“]{0,20}[\"“](.*)[\"”]", re.IGNORECASE)
_IS_REVERT = re.compile(r"\W*(?:\w+(?:\([^()]*\))?!?: *)?revert(?:s|ed|ing)?\b", re.IGNORECASE)
_REVERTS = re.compile(
    r"\b(?:revert(?:s|ed|ing)?|rolls? back|backs? out|undo(?:es)?):?(?: (?:of|the|changes?|from|in|made))* +\Z",
    re.IGNORECASE,
)
_HEDGED = re.compile(
    r"(?:\b(?:not|never|partly|partial|partially|mostly|may|might|could|helps?|towards?)|n['’]t)"
    r"(?: (?:yet|fully|completely|entirely|quite|to|also))* (?:close|fix|resolve)\w*:? *\Z",
    re.IGNORECASE,
)
_HEDGED_AFTER = re.compile(
    r"[ ,(:-]*(?:(?:only )?(?:partially|partly|partial\)|in part\b)|(?:part|step|phase) \d"
    r"|later(?![\w-]| \w)|(?:did|does) ?n['’o]t (?:work|help))",
    re.IGNORECASE,
)
_WORDS_BEFORE = 60


def read_pull(title: str, prose: str, names: RepoNames, number: int) -> Reading:
    """`title` and `prose` hold only what a reader sees."""
    undone = _QUOTED_TITLE.search(title)
    reverts = named_numbers(undone[1], names) if undone else []
    own_title = title.replace(undone[0], " ") if undone else title
    if not undone and _IS_REVERT.match(title):
        # Without quotation marks, there is no telling its own words from those that it takes back.
        reverts, own_title = named_numbers(title, names), ""
    text = f"{own_title}\n{prose}"
    closes, hedged = closed_by(text, names), []
    for reference in REFERENCE.finditer(text):
        ref, start = names.resolve(reference), max(0, reference.start() - _WORDS_BEFORE)
        if ref and not ref.repo:
            if _REVERTS.search(text, start, reference.start()):
                reverts.append(ref.number)
            if _HEDGED.search(text, start, reference.start()) or _HEDGED_AFTER.match(text, reference.end()):
                hedged.append(ref.number)
    return Reading(
        closes=tuple(closes),
        mentions=tuple(other for other in named_numbers(f"{title}\n{prose}", names) if other != number),
        hedged=tuple(sorted(set(hedged).intersection(closes))),
        reverts=tuple(sorted(set(reverts))),
    )
