"""What labels, issue types and the prefixes of titles say, in the spellings that projects use."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from dsh_plan.backlog import Issue
from dsh_plan.model import LEVELS

_PRIORITY = r"priority|prio|pri|importance|urgency|severity|sev|p|優先度|優先順位|重要度|優先|优先级|優先級|优先"
# Most specific first: "important longterm" is not "important".
_LEVEL_WORDS = (
    ("low", r"(?:not|non) (?:urgent|important|critical)"),
    ("medium", r"important long ?term"),
    (
        "critical",
        r"critical|crit|urgent|blocker|blocking|highest|very high|immediate|emergency|asap|top|緊急|紧急|至急|最高|最",
    ),
    ("high", r"high|important|major|must(?: have)?|soon|高|重要"),
    ("medium", r"medium|med|mid|middle|normal|moderate|should(?: have)?|中|通常|普通|一般"),
    ("low", r"low|lowest|minor|trivial|backlog|nice to have|could(?: have)?|someday|later|chore|低|最低"),
)
# These mean a priority even with no word such as "priority" beside them.
_ALONE = re.compile(
    r"(?:release |ship |launch |beta )?blocker|show ?stopper|(?:very )?(?:critical|urgent|important|high|medium|low)"
    r"|(?:critical|urgent) (?:bug|fix|issue)|bug (?:critical|urgent)|nice to have|asap|emergency|緊急|紧急|至急|重要"
)
_MARKED = re.compile(rf"(?:^| )(?:{_PRIORITY})(?: |$)|優先|优先|重要度")
_NUMBERED = re.compile(rf"(?:^| )(?:{_PRIORITY}) ?(?:p ?)?([0-9])(?: |$)")
_ASKS_FOR_ONE = re.compile(r"^(?:needs?|no|missing) ")

_SIZE = re.compile(
    r"(?:(?:size|effort|estimate|t ?shirt(?: size)?) |(?:サイズ|規模|工数) ?)(.+)|(.+) (?:size|effort)|(x{0,2}[sl]|m)"
)
_SIZES = {
    "S": ("xxs", "xs", "s", "small", "tiny", "x small", "extra small", "low", "小"),
    "M": ("m", "medium", "中"),
    "L": ("l", "xl", "xxl", "large", "huge", "x large", "extra large", "high", "大"),
}

# What a label's name may stand under without changing its meaning: "status: on hold", "kind/bug", "S-blocked".
_GROUP = re.compile(
    r"^(?:(?:issue )?type|issue|kind|category|status|state|resolution|triage|closed?|flag|is|meta|[scrtk]"
    r"|種別|状態|类型) (?!issue$)"
)
_SAME = (
    ("wontfix", r"won ?t ?(?:fix|do)|will not fix|not planned|対応しない"),
    ("duplicate", r"dupe?|duplicated|重複|重复"),
    ("question", r"questions|質問"),
    ("onhold", r"hold|保留"),
    ("needsinfo", r"(?:needs?|awaiting|waiting (?:for|on)) ?(?:more )?info(?:rmation)?"),
    ("needsinfo", r"(?:more )?info(?:rmation)? (?:needed|required)"),
    ("needsdecision", r"(?:needs?|awaiting) (?:a )?decision|decision (?:needed|required)"),
    ("needsrfc", r"needs? (?:an )?rfc|rfc (?:needed|required)"),
    ("blocked", r"blocked (?:by|on) .+|blocked (?:upstream|externally|external)|ブロック中"),
    ("bug", r"bugs|bug (?:report|confirmed)|(?:confirmed|critical|urgent) bug|defect|バグ|不具合|缺陷"),
    ("umbrella", r"epics?|(?:tracking|meta|umbrella)(?: issue)?|エピック"),
)
_TAG = re.compile(r"\W{0,4}?[\[【(]([^\[\]【】()]{1,30})[\]】)]")
_PREFIX = re.compile(
    r"\W{0,4}([^\W\d]+(?: issue| report)?)(?:[ -]?#?[\d.]+)?(?:\([^()]{0,40}\))?!?(?: ?:| [-–—|] )|(tracking issue)\b"
)
# As a title's prefix these name a bug. As a label they may as well say that a fix exists.
_FIXES = ("fix", "bugfix", "hotfix")


@lru_cache(maxsize=4096)
def _words(label: str) -> str:
    """Lower-case words with one space between them, without emoji or marks."""
    label = re.sub(r"(?<!\w):\w+:", " ", unicodedata.normalize("NFKC", label))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", label).lower()))


@lru_cache(maxsize=4096)
def _name(label: str) -> str:
    """A label without its case and separators. Marks stay, since "prio ★" and "prio ★★★" differ only in them."""
    return re.sub(r"(?<=\w)[\s:/_-]+(?=\S)", "", unicodedata.normalize("NFKC", label).lower())


@lru_cache(maxsize=4096)
def meaning(label: str) -> str:
    """One spelling for all the usual spellings of a label."""
    words = _GROUP.sub("", _words(label))
    return next((name for name, same in _SAME if re.fullmatch(same, words)), words.replace(" ", "") or label)


@lru_cache(maxsize=4096)
def _usual_level(label: str) -> str | None:
    words = _words(label)
    numbered = _NUMBERED.search(words)
    if _ALONE.fullmatch(alone := _GROUP.sub("", words)):
        words = alone.replace("show stopper", "blocker").replace("showstopper", "blocker")
    elif not (numbered or _MARKED.search(words)) or _ASKS_FOR_ONE.match(words):
        return None
    # A word outranks a number, since some projects count up: "p5-urgent".
    for level, spellings in _LEVEL_WORDS:
        if re.search(rf"(?<![a-z])(?:{spellings})(?![a-z低])", words.replace("重要度", "")):
            return level
    return LEVELS[min(int(numbered[1]), len(LEVELS) - 1)] if numbered else None


def priority_of(issue: Issue, priority_labels: tuple[tuple[str, str], ...]) -> tuple[str, str] | None:
    """The highest level that a label gives, and that label. A severity counts only where no priority is given.

    `priority_labels` are the user's own, each with its level.
    """
    levels = {_name(label): level for label, level in priority_labels}
    found = [
        ("severity" in label.lower(), LEVELS.index(level), label)
        for label in issue.labels
        if (level := levels.get(_name(label)) or _usual_level(label))
    ]
    return (LEVELS[min(found)[1]], min(found)[2]) if found else None


def hold_of(issue: Issue, hold_labels: tuple[str, ...]) -> str | None:
    holds = {form(label) for label in hold_labels for form in (meaning, _name)}
    return min((label for label in issue.labels if {meaning(label), _name(label)} & holds), default=None)


def size_of(issue: Issue) -> str | None:
    """The largest size that a label gives."""
    words = {match[1] or match[2] or match[3] for label in issue.labels if (match := _SIZE.fullmatch(_words(label)))}
    return next((size for size in "LMS" if words.intersection(_SIZES[size])), None) if words else None


def label_meaning(issue: Issue, wanted: str) -> str | None:
    return min((label for label in issue.labels if meaning(label) == wanted), default=None)


def kinds_of(issue: Issue) -> set[str]:
    """The meanings of an issue's type, labels and title prefixes. `bug` and `umbrella` are among them if it is one."""
    prefixes = []
    title, position = unicodedata.normalize("NFKC", issue.title[:120]).lower(), 0
    while tag := _TAG.match(title, position):
        prefixes.append(tag[1])
        position = tag.end()
    if prefix := _PREFIX.match(title, position):
        prefixes.append(prefix[1] or prefix[2])
    names = [*issue.labels, issue.type or "", *("bug" if word in _FIXES else word for word in prefixes)]
    return {meaning(name) for name in names if name}
