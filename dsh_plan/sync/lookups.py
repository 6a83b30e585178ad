"""Ask after what the plan waits for and the store does not list: issues of other repos, and closed ones here."""

from __future__ import annotations

import re
from dataclasses import replace

from dsh_plan.backlog import Author, Backlog, Comment, Outside, Overrides
from dsh_plan.evidence.reading import read_issue
from dsh_plan.github.api import PAGE_SIZE
from dsh_plan.github.parse import Item
from dsh_plan.model import Ref
from dsh_plan.planner import PLANNER_VERSION
from dsh_plan.planner.dependencies import find_dependencies, stated_blockers
from dsh_plan.planner.trust import Trust, same_person
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.database import decoding
from dsh_plan.store.elsewhere import Sighting
from dsh_plan.store.state import stamp_of
from dsh_plan.sync.intake import Intake
from dsh_plan.sync.session import Session
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.references import REFERENCE, RepoNames
from dsh_plan.text.visible import spoken

_NAMED = "named"
MOST_LOOKUPS = 200
# Anyone can open an issue that names thousands of others.
MOST_FOR_STRANGERS = 20
_DUPLICATE_OF = re.compile(
    r"(?:^|[.!] |(?:closing|closed)(?: this)? as (?:a )?|is a )dup(?:e|licate)? of:? ", re.I | re.M
)


class Lookups:
    """What trusted people name is looked up at any cost the first time. The rest takes only what can be spared."""

    def __init__(self, session: Session) -> None:
        self._session, options = session, session.options
        # Each with whether it was asked after as a parent, of which more is read.
        self._asked: set[tuple[Ref, bool]] = set()
        self._parents: set[Ref] = set()
        self._sightings: dict[Ref, Sighting] = {}
        self._listed_closed = False
        self._spare = session.spare()
        self._for_strangers = min(MOST_FOR_STRANGERS, self._spare // 2)
        # What is read from a thread is kept, so it must not depend on how much of the past is known.
        self._trust = Trust(
            Backlog(session.repo, (), private=session.state.private, viewer=session.state.viewer), options
        )
        # Another repo may be public where this one is not, so only its own people are trusted there.
        self._trust_abroad = Trust(Backlog(session.repo, (), viewer=session.state.viewer), options)

    def run(self) -> bool:
        """Whether anything was asked, as the answers may lead on to an original, a parent or a changed count."""
        session, named = self._session, self._named()
        with session.step():
            session.elsewhere.keep_only(named)
            self._sightings = session.elsewhere.sightings()
        if self._list_closed(
            {ref.number for ref in named if named[ref] and not ref.repo and ref not in self._sightings}
        ):
            return True
        needed, spared = [], []
        unasked = (ref for ref in named if self._asked.isdisjoint([(ref, True), (ref, ref in self._parents)]))
        for ref in sorted(unasked, key=lambda ref: (self._checked_at(ref), ref)):
            is_due = not self._checked_at(ref)
            if is_due and named[ref]:
                needed.append(ref)
            elif (is_due or (ref.repo and ref not in session.sighted)) and self._may_spare(named[ref]):
                spared.append(ref)
        refs = [*needed, *spared][: MOST_LOOKUPS - len(self._asked)]
        self._asked.update((ref, ref in self._parents) for ref in refs)
        session.each("other issues", refs, self._look_up)
        return bool(refs)

    def due(self) -> int:
        """How many of those that trusted people name are still to be looked up."""
        named = self._named()
        with self._session.database.reading():
            self._sightings = self._session.elsewhere.sightings()
        return sum(trusted and not self._checked_at(ref) for ref, trusted in named.items())

    def ask(self, ref: Ref) -> None:
        """Look one up ahead of its turn. Call `due` first."""
        if (asked := (ref, ref in self._parents)) not in self._asked:
            self._asked.add(asked)
            self._session.attempt("other issues", ref, self._look_up)

    def _named(self) -> dict[Ref, bool]:
        """The planner knows whose words count, so it says what to ask after. That holds until something changes."""
        session, database = self._session, self._session.database
        told = Overrides(added=session.overrides.added, lifted=session.overrides.lifted)
        with database.reading(), decoding():
            if not told.added and not session.items.name_others():
                return {}
            stamp = stamp_of(database.revision, session.state, PLANNER_VERSION, told, session.options)
            if (kept := database.get(_NAMED, {})).get("stamp") == stamp:
                self._parents = set(map(Ref.parse, kept["parents"]))
                return {Ref.parse(ref): trusted for ref, trusted in kept["named"].items()}
            backlog = read_backlog(database, session.repo, session.state)
        items = {item.number: item for item in backlog.issues}
        issues = {number: item for number, item in items.items() if not item.is_pull_request}
        found = find_dependencies(backlog, items, issues, told, Trust(backlog, session.options), {})
        self._parents = found.parents_elsewhere
        with database.writing():
            named = {str(ref): trusted for ref, trusted in found.named.items()}
            database.set(_NAMED, {"stamp": stamp, "named": named, "parents": list(map(str, self._parents))})
        return found.named

    def _checked_at(self, ref: Ref) -> float:
        sighting = self._sightings.get(ref)
        if sighting and sighting.state == "open" and ref in self._parents:
            return sighting.checked_at if sighting.outside and not sighting.outside.blockers_unread else 0
        return sighting.checked_at if sighting else 0

    def _may_spare(self, trusted: bool) -> bool:
        if not self._spare or not (trusted or self._for_strangers):
            return False
        self._spare -= 1
        self._for_strangers -= not trusted
        return True

    def _list_closed(self, numbers: set[int]) -> bool:
        """Read this repo's closed items a page at a time, once, where that is cheaper than asking after each."""
        session, last = self._session, max(numbers, default=0)
        pages = last // PAGE_SIZE + 1
        if pages >= min(len(numbers), self._spare) or self._listed_closed:
            return False
        self._listed_closed = True
        url: str | None = session.api.items_url("closed")
        while url and pages and last in numbers:
            page, pages = session.api.items(url), pages - 1
            with session.step():
                for item in page.rows:
                    if item.issue.number in numbers and not item.is_open:
                        numbers.remove(item.issue.number)
                        session.elsewhere.put(session.ref(item), session.sighting(item, page.date))
            url = page.next_url
        return True

    def _look_up(self, ref: Ref) -> None:
        session, before = self._session, self._sightings.get(ref)
        # What a parent waits for, and what a thread says, can change while the issue itself does not.
        etag = before.etag if before and ref not in self._parents else None
        page = session.api.item(ref.number, ref.repo, etag)
        item = page.rows[0] if page.rows else None
        # A refusal, such as for single sign-on, does not say that an open issue has gone.
        if before and (page.unchanged or (page.refusal and before.state == "open")):
            sighting = before
        elif item is None:
            sighting = Sighting("unreadable")
        elif (now := session.ref(item)) != ref and not (now.repo and ref.repo):
            # It was transferred out of this repo or into it, and goes on blocking under its new number.
            sighting = Sighting("duplicate", outside=Outside(original=now))
        elif item.is_open and not ref.repo:
            intake = Intake(session, [item], page.date)
            with session.step():
                intake.store()
            return
        else:
            sighting = self._read(ref, item, replace(session.sighting(item, page.date), etag=page.etag))
        if sighting.state != "unreadable":
            session.looked_up.add(ref)
        with session.step():
            session.elsewhere.put(ref, replace(sighting, checked_at=page.date))
            session.items.want_blockers_of_waiters({ref: item.open_waiters} if item and item.is_open else {})

    def _read(self, ref: Ref, item: Item, sighting: Sighting) -> Sighting:
        if item.is_open and ref in self._parents:
            return replace(sighting, etag=None, outside=self._handed_down(item))
        if item.may_be_duplicate and (original := self._original(item)):
            return Sighting("duplicate", outside=Outside(original=original))
        return replace(sighting, etag=None) if item.may_be_duplicate else sighting

    def _original(self, item: Item) -> Ref | None:
        """GitHub's REST API does not name it, but the last "Duplicate of #12" in the thread does."""
        trust = self._trust_abroad if self._session.ref(item).repo else self._trust
        names, found = self._names_in(item), None
        for comment in self._thread(item):
            is_theirs = any(same_person(comment.author, one) for one in (item.issue.author, Author(item.closed_by)))
            if is_theirs or trust.trusts(comment.author):
                text = "\n".join(line for _, lines in spoken(unix_lines(comment.body)) for line in lines)
                for words in _DUPLICATE_OF.finditer(text):
                    if reference := REFERENCE.match(text, words.end()):
                        found = names.resolve(reference) or found
        return found and self._from_here(found, item)

    def _handed_down(self, item: Item) -> Outside:
        session = self._session
        native = (session.api.blockers(item.issue.number, item.repo) if item.open_blockers else None) or []
        issue = read_issue(replace(item.issue, comments=self._thread(item)), self._names_in(item))
        stated = stated_blockers({issue.number: issue}, self._trust_abroad)
        refs = {self._from_here(blocker.ref, item) for _, blocker in stated if not blocker.by_stranger}
        return Outside(
            parent=session.parent_of(item),
            blocked_by=tuple(sorted(refs | {session.ref(one) for one in native})),
            blockers_unread=sum(one.is_open for one in native) < item.open_blockers,
        )

    def _thread(self, item: Item) -> tuple[Comment, ...]:
        return tuple(self._session.api.thread(item.issue.number, item.repo)) if item.issue.comment_count else ()

    def _names_in(self, item: Item) -> RepoNames:
        return RepoNames((item.repo,), self._session.repo.host)

    def _from_here(self, ref: Ref, on: Item) -> Ref:
        return self._session.names.ref(ref.number, ref.repo or on.repo)
