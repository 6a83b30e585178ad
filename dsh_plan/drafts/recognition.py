"""Tell which issue a draft has become.

A draft has three signs: its file, its title and its text. Two that agree settle it, and one alone is a doubt.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dsh_plan.backlog import Backlog, Issue
from dsh_plan.drafts.files import read_drafts, read_plan, read_text
from dsh_plan.drafts.ledger import NO_TEXT, Ledger, digest_of
from dsh_plan.drafts.records import Draft, DraftError
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import git_output
from dsh_plan.model import Repo
from dsh_plan.plan.options import Options
from dsh_plan.planner.trust import Trust
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.store.readonly import issue_digests, reading_only, stored_issues, stored_past
from dsh_plan.store.state import read_state
from dsh_plan.text.forms import compatible
from dsh_plan.text.wording import listed
from dsh_plan.times import to_iso

# A draft may be filed well before it is committed.
_MARGIN_SECONDS = 30 * 24 * 3600
_LEAST_ITEMS = 1000


@dataclass(frozen=True, slots=True)
class Existing:
    issue: Issue
    is_open: bool
    is_trusted: bool


@dataclass(slots=True)
class Recognition:
    """`number` is the draft's issue, if it has one. `others` resemble it, and are not its issue."""

    number: int | None = None
    others: set[int] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def recognise(
    drafts: Sequence[Draft], ledger: Ledger, repo: Repo, options: Options, *, offline: bool
) -> dict[str, Recognition]:
    """By each draft's name. The issues are read only if the ledger leaves something open. Raises `DraftError`."""
    unsettled = [version for draft in drafts if not ledger.settles(draft) for version in _versions(draft)]
    by_sign: defaultdict[str, list[Existing]] = defaultdict(list)
    closed, issues = set(), list[Existing]()
    if unsettled:
        issues = _stored_issues(repo, options) if offline else _listed_issues(repo, options, unsettled)
    for one in issues:
        by_sign[_plain(one.issue.title)].append(one)
        by_sign[digest_of(one.issue.body)].append(one)
        closed |= set() if one.is_open else {one.issue.number}
    by_sign.pop(NO_TEXT, None)
    verdicts = {draft.name: _verdict(draft, ledger, by_sign, closed) for draft in drafts}
    owners: dict[int, str] = {}
    faults = []
    for name, verdict in verdicts.items():
        if verdict.number and (other := owners.setdefault(verdict.number, name)) != name:
            faults.append(
                f'{other} and {name} both match #{verdict.number}. Give one "filed-as: not {verdict.number}".'
            )
    for draft in drafts:
        if not (verdict := verdicts[draft.name]).number:
            doubts = {n: why for n, why in verdict.doubts.items() if n not in owners and not _has_owner(n, ledger)}
            faults += _questions(draft, doubts, ledger)
    if faults:
        raise DraftError("\n".join(faults))
    return verdicts


def _verdict(draft: Draft, ledger: Ledger, by_sign: dict[str, list[Existing]], closed: set[int]) -> Recognition:
    if ledger.settles(draft) and any(clue.same_key for clue in ledger.clues(draft)):
        return Recognition(ledger.issue_of(draft))
    verdict, sure = Recognition(others=set(draft.not_filed_as)), dict[int, str]()
    versions = list(_versions(draft))
    sure.update((one.filed_as, f"is the filed-as of {one.name}") for one in versions if one.filed_as)
    for clue in ledger.clues(draft):
        if clue.number:
            # Once its issue is closed, a file with a new text may well be the next round of a chore.
            is_sure = clue.is_sure and (clue.same_text or clue.number not in closed)
            (sure if is_sure else verdict.doubts).setdefault(clue.number, clue.why)
    for version in versions:
        title, text = _plain(version.title), digest_of(version.body)
        alike = [*by_sign.get(title, ()), *by_sign.get(text, ())]
        for one in sorted(alike, key=lambda one: (not one.is_open, one.issue.number)):
            number, same_title = one.issue.number, _plain(one.issue.title) == title
            is_copy = same_title and digest_of(one.issue.body) == text and (text != NO_TEXT or one.is_open)
            why = "has its title and text" if is_copy else "has its title" if same_title else "has its text"
            if is_copy and one.is_trusted:
                sure.setdefault(number, why)
            elif is_copy or one.is_trusted:
                verdict.doubts.setdefault(number, why if one.is_trusted else f"{why}, but an outsider filed it")
            elif number not in verdict.others:
                verdict.others.add(number)
                verdict.warnings.append(f"{draft.name} counts as new, though an outsider's #{number} {why}.")
    verdict.others |= verdict.doubts.keys()
    verdict.doubts = {number: why for number, why in verdict.doubts.items() if number not in draft.not_filed_as}
    verdict.number = next((number for number in sure if number not in draft.not_filed_as), None)
    if number := verdict.number:
        remedy = f'If it is a new draft, put "filed-as: not {number}" in its front matter.'
        verdict.warnings = [f"{draft.name} is skipped, since #{number} {sure[number]}. {remedy}"]
    return verdict


def _questions(draft: Draft, doubts: dict[int, str], ledger: Ledger) -> Iterator[str]:
    if doubts:
        found = listed([f"#{number} {why}" for number, why in doubts.items()], most=5)
        nots = ", ".join(map(str, sorted({*doubts, *draft.not_filed_as})))
        remedy = f'Put "filed-as: {next(iter(doubts))}" in its front matter if so, or else "filed-as: not {nots}".'
        yield f"{draft.name} may be filed already: {found}. {remedy}"
    # The script itself follows up an attempt under the draft's present name and title.
    elif any(not clue.number and not clue.same_key for clue in ledger.clues(draft)):
        remedy = f"Look on GitHub. In {ledger.path}, replace the ? with its number, or delete that line."
        yield f"{draft.name} has changed since an attempt that may or may not have filed it. {remedy}"


def _has_owner(number: int, ledger: Ledger) -> bool:
    """Whether a file that the ledger names for the issue still holds its draft."""
    for path in ledger.files_of(number):
        with suppress(DraftError):
            if any(
                ledger.settles(one) and ledger.issue_of(one) == number for one in read_drafts([str(path)], path.parent)
            ):
                return True
    return False


def _versions(draft: Draft) -> Iterator[Draft]:
    """Any revision of a module may be the one that was filed."""
    yield draft
    if lineage := draft.lineage:
        for path in sorted(Path(draft.name).parent.glob(f"{lineage.slug}.*md")):
            with suppress(DraftError):
                plan = read_plan(read_text(path), str(path))
                if plan and plan.lineage.id == lineage.id and plan.lineage.rev < lineage.rev:
                    yield plan.draft


def _plain(title: str) -> str:
    return " ".join(compatible(title).casefold().split())


def _stored_issues(repo: Repo, options: Options) -> list[Existing]:
    with reading_only(store_path(data_folder(), repo)) as database:
        if not database:
            return []
        state, issues = read_state(database), stored_issues(database, issue_digests(database))
        trust = Trust(
            Backlog(repo, (), closed=stored_past(database), private=state.private, viewer=state.viewer), options
        )
        return [Existing(issue, True, trust.trusts(issue.author)) for issue in issues]


def _listed_issues(repo: Repo, options: Options, drafts: Sequence[Draft]) -> list[Existing]:
    """The store keeps only open issues, so these come from GitHub itself."""
    try:
        return list(_newest_first(repo, options, drafts))
    except DshPlanError as error:
        remedy = "With --offline, only the ledger and the stored issues are compared."
        raise DraftError(f"Cannot tell which drafts are filed already. {error}", remedy) from None


def _newest_first(repo: Repo, options: Options, drafts: Sequence[Draft]) -> Iterator[Existing]:
    from dsh_plan.github.api import Api
    from dsh_plan.github.client import Client
    from dsh_plan.github.hosts import api_url, find_token

    earliest = cache(lambda: to_iso(max(0, min(_written_at(Path(draft.name)) for draft in drafts) - _MARGIN_SECONDS)))
    with reading_only(store_path(data_folder(), repo)) as database:
        closed = stored_past(database) if database else ()
    with closing(Client(api_url(repo.host), repo.host, find_token(repo.host))) as client:
        api = Api(client, repo.slug)
        trust = Trust(Backlog(repo, (), closed=closed, private=api.repo().private, viewer=api.viewer()), options)
        url: str | None = api.newest_items_url()
        seen = 0
        while url:
            page = api.items(url)
            issues = (item for item in page.rows if not item.issue.is_pull_request)
            yield from (Existing(item.issue, item.is_open, trust.trusts(item.issue.author)) for item in issues)
            seen += len(page.rows)
            is_far_enough = seen >= _LEAST_ITEMS and all(item.issue.created_at < earliest() for item in page.rows)
            url = None if is_far_enough else page.next_url


def _written_at(path: Path) -> float:
    """When the file was first there, as far as git or the disk can tell."""
    if git_output(path.parent, "rev-parse", "--is-shallow-repository") == "true\n":
        return 0
    log = git_output(path.parent, "--literal-pathspecs", "log", "--follow", "--format=%at", "--", path.name) or ""
    return min([path.stat().st_mtime, *(int(line) for line in log.splitlines() if line.isdecimal())])
