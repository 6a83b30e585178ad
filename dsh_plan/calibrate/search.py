"""What each way of withholding weak results would have lost, and how much noise it would have let through."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass

from dsh_plan.calibrate.cases import SPLITS, Case, check_splits, read_cases
from dsh_plan.model import Json

GRID = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 0.9)
# Above every threshold.
_NEVER = float("inf")


@dataclass(frozen=True, slots=True)
class Row:
    """`unretrieved` cases have a relevant issue that their results lack. No policy can help or harm them."""

    split: str
    policy: str
    threshold: float
    cases: int
    lost: int
    answerable: int
    noise: int
    unanswerable: int
    flagged: int
    undecidable: int
    unjudged: int
    unretrieved: int


@dataclass(frozen=True, slots=True)
class SearchReplay:
    sha256: str
    rows: tuple[Row, ...]
    repeated_ids: tuple[str, ...]

    def to_json(self) -> Json:
        return {"inputSha256": self.sha256, "rows": [asdict(row) for row in self.rows]}


def _leaders(case: Case, many: int) -> list[float] | None:
    """The best scores. Results are ranked, so one without a score in the first places may have been among them."""
    if len(case.scores) < many or None in case.scores[:many]:
        return None
    return sorted((score for score in case.scores if score is not None), reverse=True)


def _signal(case: Case) -> float | None:
    return None if case.keyword_hits is None else _NEVER if case.keyword_hits else case.similarity_max


def _best(case: Case) -> float | None:
    return scores[0] if (scores := _leaders(case, 1)) else None


def _gap(case: Case) -> float | None:
    # Unrounded, 0.03 - 0.02 is below 0.01.
    return round(scores[0] - scores[1], 12) if (scores := _leaders(case, 2)) else None


# The number that each policy holds against the threshold, or None where the case does not tell.
POLICIES: dict[str, Callable[[Case], float | None]] = {
    "baseline": lambda case: _NEVER,
    "no-signal": _signal,
    "top-score": _best,
    "flag": _best,
    "gap": _gap,
}


def replay_search(data: bytes, name: str) -> SearchReplay:
    cases = read_cases(data, name)
    check_splits(cases, name)
    rows = [
        _row(own, policy, threshold)
        for split in SPLITS
        if (own := [case for case in cases if case.split == split])
        for policy in POLICIES
        for threshold in GRID
    ]
    repeated = tuple(key for key, times in Counter(case.id for case in cases).items() if key and times > 1)
    return SearchReplay(hashlib.sha256(data).hexdigest(), tuple(rows), repeated)


def _row(cases: list[Case], policy: str, threshold: float) -> Row:
    measures = [POLICIES[policy](case) for case in cases]
    weak = [measure is not None and measure < threshold for measure in measures]
    kinds = Counter(map(_kind, cases))
    withheld = Counter(_kind(case) for case, is_weak in zip(cases, weak, strict=True) if is_weak and policy != "flag")
    return Row(
        cases[0].split,
        policy,
        threshold,
        cases=len(cases),
        lost=withheld["answerable"],
        answerable=kinds["answerable"],
        noise=kinds["unanswerable"] - withheld["unanswerable"],
        unanswerable=kinds["unanswerable"],
        flagged=sum(weak) if policy == "flag" else 0,
        undecidable=measures.count(None),
        unjudged=kinds["unjudged"],
        unretrieved=kinds["unretrieved"],
    )


def _kind(case: Case) -> str:
    if case.relevant is None:
        return "unjudged"
    if not case.relevant:
        return "unanswerable"
    return "unretrieved" if case.relevant.isdisjoint(case.issues) else "answerable"
