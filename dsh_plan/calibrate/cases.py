"""The file of searches that `similar --capture` writes and a person judges."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from dsh_plan.backlog import Match
from dsh_plan.disk import MIB, decode, encoding_of, read_file
from dsh_plan.model import Json
from dsh_plan.similar.search import IssueSearch
from dsh_plan.similar.terms import Terms, body_lines, terms_of
from dsh_plan.text.wording import quoted
from dsh_plan.triage.given import InputError, finite, json_values, shown

MAX_CASES_BYTES = 64 * MIB
SPLITS = ("dev", "holdout")


@dataclass(frozen=True, slots=True)
class Case:
    """A score that is missing or not finite is None. So is `relevant`, until someone has judged the case."""

    line: int
    id: str
    group: str
    split: str
    keyword_hits: float | None
    similarity_max: float | None
    issues: tuple[int, ...]
    scores: tuple[float | None, ...]
    relevant: frozenset[int] | None


def read_cases(data: bytes, name: str) -> list[Case]:
    """One object a line; or objects over several lines, or in a list, as a formatter leaves them."""
    cases = []
    for line, value in json_values(data, name):
        for one in value if isinstance(value, list) else [value]:
            try:
                cases.append(_case(line, one))
            except InputError as error:
                raise InputError(f"{name}:{line}: {error.cause}", error.remedy) from None
    return cases


def check_splits(cases: list[Case], name: str) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if case.group and (other := first.setdefault(case.group, case)).split != case.split:
            cause = (
                f"the group {quoted(case.group)} is in {case.split} here, and in {other.split} on line {other.line}."
            )
            raise InputError(f"{name}:{case.line}: {cause}", "Keep a group in one split, or holdout is no fair check.")


def capture(path: Path, query: str, matches: list[Match], search: IssueSearch) -> Json:
    """Append a case. A file that holds something other than cases is refused untouched."""
    data = read_file(path, MAX_CASES_BYTES) if path.exists() else b""
    cases, group = read_cases(data, str(path)), " ".join(query.casefold().split())
    taken = {case.id for case in cases}
    title, _, body = query.partition("\n")
    case = {
        "id": next(name for number in count(len(cases) + 1) if (name := f"q{number}") not in taken),
        "query": query,
        "relevant": None,
        "group": group,
        "split": next((case.split for case in cases if case.group == group), SPLITS[0]),
        "keywordHits": _keyword_hits(terms_of(title, body_lines(body)), matches, search),
        "similarityMax": max((match.score for match in search.similar(title, body, limit=1)), default=0.0),
        "results": [match.to_json() for match in matches],
    }
    gap = "" if not decode(data) or decode(data).endswith("\n") else "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(f"{gap}{json.dumps(case, ensure_ascii=False)}\n".encode(encoding_of(data), "backslashreplace"))
    return case


def _keyword_hits(query: Terms, matches: list[Match], search: IssueSearch) -> int:
    """The results that hold at least half of the query's terms. Every result holds one, so that would say nothing."""
    wanted = query.frequencies().keys()
    issues = search.issues(match.issue for match in matches).values()
    held = (terms_of(issue.title, body_lines(issue.body)).frequencies().keys() & wanted for issue in issues)
    return sum(2 * len(terms) >= len(wanted) for terms in held)


def _case(line: int, value: object) -> Case:
    if not isinstance(value, dict) or not isinstance(results := value.get("results"), list):
        raise InputError('this is not a case with a list of "results".', "`dsh-plan similar --capture` writes cases.")
    if (split := str(value.get("split") or SPLITS[0]).strip().lower()) not in SPLITS:
        raise InputError(f'"split" is {shown(value["split"])}.', 'Write "dev" or "holdout".')
    if not all(isinstance(result, dict) for result in results):
        raise InputError(f'"results" is {shown(results)}.', 'Write each as {"issue": 12, "score": 0.4}.')
    return Case(
        line,
        _name(value.get("id")),
        _name(value.get("group")),
        split,
        finite(value.get("keywordHits")),
        finite(value.get("similarityMax")),
        tuple(_issue(result.get("issue"), "results") for result in results),
        tuple(finite(result.get("score")) for result in results),
        _relevant(value.get("relevant")),
    )


def _name(value: object) -> str:
    return "" if value is None else str(value).strip()


def _relevant(value: object) -> frozenset[int] | None:
    if value is None:
        return None
    return frozenset(_issue(one, "relevant") for one in (value if isinstance(value, list) else [value]))


def _issue(value: object, key: str) -> int:
    if number := re.fullmatch(r"#?([1-9][0-9]{0,14})(?:\.0)?", str(value).strip()):
        return int(number[1])
    raise InputError(f'"{key}" holds {shown(value)} for an issue.', "Write issue numbers, or [] for none.")
