"""Propose a block for a stored issue, with the evidence for each value."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from dsh_plan.backlog import Issue
from dsh_plan.block.given import checked_value
from dsh_plan.block.locate import MAX_BLOCK_BYTES
from dsh_plan.block.normal import normal_area
from dsh_plan.block.placing import salvaged, with_block, without_blocks
from dsh_plan.block.validate import objections
from dsh_plan.block.vocabulary import vocabulary
from dsh_plan.code.search import FileSearch, LikelyFile
from dsh_plan.errors import DshPlanError
from dsh_plan.evidence.labels import meaning, size_of
from dsh_plan.github.locate import find_clone
from dsh_plan.gitrepo.git import visible_files
from dsh_plan.model import Block, Json, Repo
from dsh_plan.plan.records import Blocker, Plan
from dsh_plan.schemas import schema
from dsh_plan.similar.search import IssueSearch
from dsh_plan.text.globs import is_glob
from dsh_plan.text.mentions import Tree
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.workspace.repo import Workspace

_MOST_SIMILAR, _MOST_AREAS = 10, 3
_ROOM_FOR_FILES = MAX_BLOCK_BYTES * 3 // 4
_MERE_CONTAINERS = ("src", "source", "lib", "app", "pkg", "packages", "internal", "main", "utils", "test", "tests")
_AREA_LABEL = re.compile(
    r"(?:(?:area|component|comp|module|scope|feature|topic|domain|package|pkg|領域|機能|模块) ?(?:[:：/]+|- )"
    r"|(?:area|component|a)-) ?(.+)"
)
# Labels that say what kind of issue it is, or where it stands, as `meaning` spells them.
_NO_AREA = re.compile(
    r"bug|enhancement|feat(?:ure)?(?:request)?|improvement|task|chore|story|idea|proposal|rfc|discussion|question"
    r"|duplicate|invalid|wontfix|onhold|blocked|blocker|umbrella|stale|regression|confirmed|accepted|ready|todo|inprogress"
    r"|backlog|later|triaged?|new|easy|hard|fix(?:ed)?|refactor(?:ing)?|cleanup|critical|urgent|important|high|medium"
    r"|low|major|minor|small|large|x*[sml]|[pv]?\d+|(?:needs?|priority|size|good|help|inprogress|waiting).*"
    r"|要望|改善|機能追加|緊急|至急|重要"
)


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a key has a value. `detail` is the label, the words or the file; `issue` is the other issue that says so."""

    key: str
    value: str | int
    source: str
    detail: str = ""
    issue: int | None = None

    def to_json(self) -> Json:
        more = {"detail": self.detail, "issue": self.issue}
        return {"value": self.value, "source": self.source} | {key: value for key, value in more.items() if value}


@dataclass(frozen=True, slots=True)
class Suggestion:
    """`likely_files` are offered beside the block: in it, a guess would merge packages."""

    issue: int
    title: str
    body: str
    block: Block
    evidence: tuple[Evidence, ...]
    likely_files: tuple[LikelyFile, ...]
    warnings: tuple[str, ...]

    @property
    def placeholders(self) -> list[Evidence]:
        """The values that are there only because a block must have them."""
        return [one for one in self.evidence if one.source == "default"]

    def to_json(self) -> Json:
        evidence: dict[str, list[Json]] = {}
        for one in self.evidence:
            evidence.setdefault(one.key, []).append(one.to_json())
        return {
            "issue": self.issue,
            "title": self.title,
            "body": self.body,
            "block": self.block.to_json(),
            "evidence": evidence,
            "placeholders": [one.key for one in self.placeholders],
            "likelyFiles": [one.to_json() for one in self.likely_files],
        }


def suggest_block(
    workspace: Workspace, plan: Plan, number: int, folder: Path, given: Mapping[str, object], *, offline: bool
) -> Suggestion:
    """What is right in a block that the issue has already is kept. Files come from the clone that holds `folder`.

    `given` has checked values by key. Its areas and size replace any others, and its files are added.
    """
    repo, search = workspace.repo, IssueSearch(workspace.store)
    issue = search.issues([number]).get(number)
    if issue is None or number not in plan.issues:
        remedy = "Check the number, or leave out --offline." if offline else "Check the number."
        raise search.fault or DshPlanError(f"#{number} is not an open issue of {repo}.", remedy)
    checkout = find_clone(repo, folder)
    in_use = {one.area for one in vocabulary(workspace.settings.values["areas"], search.areas())}
    old = salvaged(issue.body)
    tree = Tree(path.relative_to(checkout).as_posix() for path in visible_files(checkout) or ()) if checkout else None
    similar = _similar_blocks(issue, search)

    kept, chosen = partial(_values, old, "block"), partial(_values, given, "flag")
    files = _fitting(_usable([*chosen("files"), *(kept("files") or _named_files(issue, tree, repo))]))
    areas = (
        chosen("areas")
        or kept("areas")
        or _usable([*_label_areas(issue, in_use), *_similar_areas(similar)])[:_MOST_AREAS]
        or _usable(_folder_areas(files, tree))[:1]
        or [Evidence("areas", "general", "default")]
    )
    size = (chosen("size") or kept("size") or list(_sizes(issue, similar)))[:1]
    depends_on = _usable([*kept("dependsOn"), *_stated(plan.issues[number].blocked_by)])
    block = Block(
        tuple(str(one.value) for one in areas),
        str(size[0].value),
        files=tuple(str(one.value) for one in files),
        depends_on=tuple(int(one.value) for one in depends_on),
        acceptance=old.get("acceptance"),
    )
    evidence = (*areas, *size, *files, *depends_on, *kept("acceptance"))
    warnings = []
    if issue.reading and issue.reading.block_error:
        warnings.append(f"This replaces the invalid block of #{number}: {issue.reading.block_error}.")
    if not checkout:
        warnings.append(f"This is not a clone of {repo}, so no files are proposed.")
    likely = FileSearch(repo, folder, workspace.context.progress).offered(issue.title, issue.body, block.files)
    return Suggestion(number, issue.title, with_block(issue.body, block), block, evidence, likely, tuple(warnings))


def _values(values: Mapping[str, Any], source: str, key: str) -> list[Evidence]:
    found = values.get(key) or []
    return [Evidence(key, value, source) for value in (found if isinstance(found, list) else [found])]


def _usable(found: Iterable[Evidence]) -> list[Evidence]:
    """The first evidence for each list item that the schema allows."""
    first: dict[str | int, Evidence] = {}
    for one in found:
        first.setdefault(one.value, one)
    return [one for one in first.values() if not objections({one.key: [one.value]})]


def _fitting(files: list[Evidence]) -> list[Evidence]:
    """Only those from the text give way."""
    most = schema("block")["properties"]["files"]["maxItems"]
    del files[max(most, sum(one.source != "text" for one in files)) :]
    while sum(len(str(one.value).encode()) for one in files if one.source == "text") > _ROOM_FOR_FILES:
        files.pop()
    checked_value("files", [one.value for one in files])
    return files


def _named_files(issue: Issue, tree: Tree | None, repo: Repo) -> Iterator[Evidence]:
    text = f"{issue.title}\n{without_hidden(without_blocks(issue.body))}"
    named = tree.named_in(text, repo.slug) if tree else {}
    for path, typed in named.items():
        # "See a.py in src/" is no reason to claim all of src.
        if not any(other.startswith(f"{path}/") for other in named):
            yield Evidence("files", path, "text", typed)


def _label_areas(issue: Issue, in_use: Collection[str]) -> list[Evidence]:
    """Labels that are marked as areas or are in the vocabulary; failing those, any that is one word for a topic."""
    sure, likely = [], []
    for label in issue.labels:
        name = re.sub(r"^\W+|\W+$(?<![+#])", "", normal_area(label))
        marked = _AREA_LABEL.fullmatch(name)
        area = Evidence("areas", "-".join((marked[1] if marked else name).split()), "label", label)
        if marked or area.value in in_use:
            sure.append(area)
        elif re.fullmatch(r"\w{2,}", name) and not _NO_AREA.fullmatch(meaning(label)):
            likely.append(area)
    return sure or likely


def _similar_blocks(issue: Issue, search: IssueSearch) -> list[tuple[Issue, Block]]:
    numbers = [match.issue for match in search.related([issue.number], limit=_MOST_SIMILAR)]
    others = sorted(search.issues(numbers).values(), key=lambda other: numbers.index(other.number))
    return [(other, other.reading.block) for other in others if other.reading and other.reading.block]


def _similar_areas(similar: list[tuple[Issue, Block]]) -> Iterator[Evidence]:
    for other, block in similar:
        yield from (Evidence("areas", area, "similar", other.title, other.number) for area in block.areas)


def _folder_areas(files: list[Evidence], tree: Tree | None) -> Iterator[Evidence]:
    """The first file's folders, innermost first, less those such as `src` that any project has."""
    for path in (str(one.value) for one in files[:1]):
        folders = path.split("/")[: None if tree and tree.is_folder(path) else -1]
        for folder in reversed(folders):
            if not is_glob(folder) and folder.lower() not in _MERE_CONTAINERS:
                yield Evidence("areas", "-".join(normal_area(folder).lstrip(".").split()), "folder", path)


def _sizes(issue: Issue, similar: list[tuple[Issue, Block]]) -> Iterator[Evidence]:
    """The best founded first."""
    if labelled := size_of(issue):
        yield Evidence("size", labelled[0], "label", labelled[1])
    yield from (Evidence("size", block.size, "similar", other.title, other.number) for other, block in similar)
    yield Evidence("size", "M", "default")


def _stated(blockers: Iterable[Blocker]) -> Iterator[Evidence]:
    for blocker in blockers:
        if blocker.source in ("text", "native") and not blocker.ref.repo:
            yield Evidence("dependsOn", blocker.ref.number, blocker.source, blocker.quote, blocker.via)
