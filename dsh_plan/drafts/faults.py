"""What would keep a readable draft from being filed as it was meant. `publish` and the linter both ask here."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dsh_plan.drafts.records import MAX_BODY, MAX_TITLE, Draft, DraftFault
from dsh_plan.text.wording import quoted

# The most that one more number adds to a body.
_ROOM_FOR_A_NUMBER = 14
_WAITS = re.compile(r"(?i)depends[ _-]?on|dependencies|blocked[ _-]?by")


def past_limits(draft: Draft) -> Iterator[DraftFault]:
    if len(draft.title) > MAX_TITLE:
        message = f"the title has {len(draft.title):,} characters; shorten it to {MAX_TITLE}"
        yield draft.fault("title", "too-large", message)
    if len(draft.body) > (room := MAX_BODY - _ROOM_FOR_A_NUMBER * len(draft.after)):
        message = f"the body has {len(draft.body):,} characters; shorten it to {room:,}, for GitHub's limit"
        yield DraftFault(draft.name, draft.body_line, "too-large", message)
    single = (draft.title, draft.milestone, draft.type, draft.parent)
    if "\0" in "".join([*filter(None, single), *draft.labels, *draft.assignees]):
        yield DraftFault(draft.name, 1, "front-matter", "the front matter holds a null character; remove it")


def copies(drafts: Sequence[Draft]) -> Iterator[DraftFault]:
    """The second would be taken for the first."""
    titles, first = Counter(draft.title for draft in drafts), dict[tuple[str, ...], str]()
    for draft in drafts:
        signs = [("file name and title", *([draft.lineage.id] if draft.lineage else [draft.stem, draft.title]))]
        if titles[draft.title] > 1:
            from dsh_plan.drafts.ledger import digest_of

            signs.append(("title and text", draft.title, digest_of(draft.body)))
        for sign in signs:
            if (other := first.setdefault(sign, draft.name)) != draft.name:
                message = f"the draft has the same {sign[0]} as {other}; retitle one, or leave it out"
                yield draft.fault("title", "duplicate-draft", message)
                break


def lost_waits(draft: Draft) -> Iterator[DraftFault]:
    """Other tools' drafts have such keys, so they stop nothing."""
    for key in draft.ignored:
        if _WAITS.fullmatch(key) and key in draft.lines:
            remedy = 'name drafts in "after", and issues in the block\'s dependsOn'
            yield draft.fault(key, "ignored-key", f"{quoted(key)} is ignored in front matter; {remedy}", key)


def lost_parent(draft: Draft) -> DraftFault:
    message = f"parent {quoted(draft.parent or '')} is ignored; give an issue's number or URL, or one of the drafts"
    return draft.fault("parent", "ignored-key", message, draft.parent or "")
