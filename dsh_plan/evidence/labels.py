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
    ("low", r"(?:not|non) (?:a )?(?:urgent|important|critical|blocking|blocker)|nonblocking"),
    ("medium", r"important long ?term"),
    (
        "critical",
        r"critical|crit|urgent|blocker|blocking|highest|very high|immediate|emergency|asap|top(?= prio|$)"
        r"|緊急|紧急|至急|最高|最",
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
_ANY_LEVEL = "|".join(spellings for _, spellings in _LEVEL_WORDS)
# A "P" may as well stand for a product or a page, so nothing but a level may follow it.
_BARE_P = re.compile(rf"p (?!(?:very )?(?:(?:{_ANY_LEVEL})(?: |$))+(?:bug|priority)?$)(?!.*(?:prio|severity))")
_GIVES_NONE = re.compile(r"^(?:needs?|no|missing) |\b(?:not|non) (?:high|major|top|low)\b")
_ANSWER = re.compile(rf"(?:(?:{_PRIORITY}) ?)?(?:[0-9] ?)?(?:very )?(?:{_ANY_LEVEL})?(?: priority| severity| p[0-9])?")
# A label in one of these groups names a part of the product, whatever its words.
_TOPIC = re.compile(
    r"(?:p )?(?:a|area|component|comp|feature|feat|module|mod|topic|scope|package|pkg|platform|os|integration|provider|"
    r"store|launcher|page|api|ui|theme|domain|plugin|rule|error)"
)
_NAMESPACE = re.compile(r"[:/：]")

_SIZE_WORD = r"size|effort|estimate|est|complexity|difficulty|t ?shirt(?: size)?"
_SIZE = re.compile(
    rf"(?:(?:{_SIZE_WORD}) |(?:サイズ|規模|工数) ?)(.+)|(.+) (?:size|effort|complexity)|(x{{0,2}}[sl]|m)"
)
_POINTS = re.compile(r"(?:story ?)?(?:points?|pts?|sp)")
_NUMBER = r"[0-9]{1,3}(?:\.[0-9]{1,2})?"
_AMOUNT = re.compile(
    rf"(?P<name>[a-z -]{{0,20}}?)[\W_]{{0,4}}"
    rf"(?:{_NUMBER} ?(?:[-–~]|to) ?)?(?P<number>{_NUMBER})\+?[ -]?(?P<unit>[a-z ]{{0,12}})"
)
# The most of each unit that is S, and M.
_UNITS = (
    (_POINTS.pattern, 2, 5),
    (r"m|mins?|minutes?", 120, 360),
    (r"h|hrs?|hours?", 2, 6),
    (r"d|days?", 0.25, 0.75),
    (r"w|weeks?|months?", 0, 0),
)
_SIZES = {
    "S": ("xxs", "xs", "s", "small", "tiny", "x small", "extra small", "low", "trivial", "easy", "simple", "小"),
    "M": ("m", "medium", "med", "moderate", "half a day", "half day", "中"),
    "L": ("l", "xl", "xxl", "large", "huge", "x large", "extra large", "very large", "high", "hard", "complex", "大"),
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
    (
        "inprogress",
        r"(?:work |fix )?in ?progress|wip|doing|in (?:dev|development|work|flight)|being worked on|working on it"
        r"|claimed|(?:in|under|ready for) (?:code |pr )?review|code review|in (?:qa|test|testing)"
        r"|ready (?:for qa|to merge)|has (?:a |open )?pr|pr (?:open|opened|submitted|exists|pending)"
        r"|(?:fixed )?(?:pending|awaiting) (?:release|merge)"
        r"|作業中|対応中|進行中|レビュー中|进行中|处理中|开发中",
    ),
    ("bug", r"bugs|bug (?:report|confirmed)|(?:confirmed|critical|urgent) bug|defect|バグ|不具合|缺陷"),
    ("umbrella", r"epics?|(?:tracking|meta|umbrella)(?: issue)?|エピック"),
)
# What keeps its meaning in any group that is no topic: "bot:blocked", "crew:epic".
_IN_ANY_GROUP = ("blocked", "umbrella", "inprogress", "onhold", "needsinfo", "needsdecision", "wontfix")
_NO_STATE = re.compile(r"not?|was|needs?|has|in|from|part of|child of|parent|skip")
# These say that work has begun only in a group of states.
_UNDER_WAY = re.compile(
    r"(?:status|state|stage|workflow|bot|agent(?: task)?) (?:review|reviewing|started|working|running|implementing)"
)
_DASHBOARD = re.compile(
    r"\W*(?:\[[^\]]{1,30}\] ?)?(?:[\w-]+ ){0,3}(?:dashboard|(?:daily|weekly|monthly) (?:[\w-]+ ){0,2}"
    r"(?:report|digest|summary|status|activity))(?:\W*| ?\(.*\)|\W+(?:\w+ )?\d[\w ,/-]*| for .*)",
    re.IGNORECASE,
)
_ASKS_FOR_WORK = re.compile(
    r"\b(?:add|fix|build|create|implement|improve|update|remove|redesign|bug|feat|fail\w*|broken|\w*error)\b",
    re.IGNORECASE,
)
_ORNAMENT = re.compile(r"^[\W\d_]+|\([^()]*\)|[^\w)]{1,9}$")
_MACHINE = re.compile(r"renovate|[-_](?:ro)?bot$", re.IGNORECASE)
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
    if _UNDER_WAY.fullmatch(_words(label)):
        return "inprogress"
    # A board's columns are often numbered: "2 - In Progress".
    words = _GROUP.sub("", re.sub("^[0-9] ", "", _words(label)))
    group, *names = map(_words, _NAMESPACE.split(label))
    if same := _same(words):
        return same
    if names and not (_is_topic(label) or _NO_STATE.fullmatch(group)) and names[-1] not in ("meta", "tracking"):
        same = group if group == "blocked" else _same(names[-1]) or names[-1].replace(" ", "")
    return same if same and same in _IN_ANY_GROUP else words.replace(" ", "") or label


def _same(words: str) -> str | None:
    return next((name for name, same in _SAME if re.fullmatch(same, words)), None)


def _is_topic(label: str) -> bool:
    group, *names = _NAMESPACE.split(label)
    return bool(names and _TOPIC.fullmatch(_words(group)))


@lru_cache(maxsize=4096)
def usual_level(label: str) -> str | None:
    words = _words(label)
    numbered, is_area = _NUMBERED.search(words), _is_topic(label) and not words.endswith(" priority")
    if numbered:
        words = re.sub("non ?blocking", "", words)
    if _ALONE.fullmatch(alone := _GROUP.sub("", words)):
        words = alone.replace("show stopper", "blocker").replace("showstopper", "blocker")
    elif _GIVES_NONE.search(words) or not (
        numbered or (_MARKED.search(words) and not _BARE_P.match(words) and not is_area)
    ):
        return None
    # A word outranks a number, since some projects count up: "p5-urgent".
    for level, spellings in _LEVEL_WORDS:
        if re.search(rf"(?<![a-z])(?:{spellings})(?![a-z低])", words.replace("重要度", "")):
            return level
    return LEVELS[min(int(numbered[1]), len(LEVELS) - 1)] if numbered else None


def level_named(answer: str) -> str | None:
    """The level that a field or a form gives, such as "High" or "P1". A bare number may count either way."""
    words = _words(answer)
    return usual_level(f"priority {words}") if _ANSWER.fullmatch(words) and not words.isdigit() else None


def priority_of(issue: Issue, priority_labels: tuple[tuple[str, str], ...]) -> tuple[str, str] | None:
    """The highest level that a label gives, and that label. A severity counts only where no priority is given.

    `priority_labels` are the user's own, each with its level.
    """
    levels = {_name(label): level for label, level in priority_labels}
    found = [
        ("severity" in label.lower(), LEVELS.index(level), label)
        for label in issue.labels
        if (level := levels.get(_name(label)) or usual_level(label))
    ]
    return (LEVELS[min(found)[1]], min(found)[2]) if found else None


def hold_of(issue: Issue, hold_labels: tuple[str, ...]) -> str | None:
    holds = {form(label) for label in hold_labels for form in (meaning, _name)}
    return min((label for label in issue.labels if {meaning(label), _name(label)} & holds), default=None)


def size_named(answer: str) -> str | None:
    """The size that a word, a number of points or a length of time gives."""
    words = _words(answer)
    named = (size for size, names in _SIZES.items() if words in names)
    amount = _AMOUNT.fullmatch(answer.lower().strip())
    if amount and amount["name"] in ("", "about", "less than", "under"):
        return _size_of_amount(float(amount["number"]), amount["unit"])
    return next(named, None)


def _size_of_amount(number: float, unit: str) -> str | None:
    limits = next((limits for units, *limits in _UNITS if re.fullmatch(units, unit)), None)
    return "SML"[sum(number > limit for limit in limits)] if limits else None


@lru_cache(maxsize=4096)
def size_labelled(label: str) -> str | None:
    if amount := _AMOUNT.fullmatch(re.sub(r"^\W+", "", label.lower())):
        name, unit = _words(amount["name"]), amount["unit"]
        if _POINTS.fullmatch(name or unit) or re.fullmatch(rf"(?!complexity|difficulty)(?:{_SIZE_WORD}|weight)", name):
            return _size_of_amount(float(amount["number"]), unit or "points")
    match = _SIZE.fullmatch(_words(label))
    return size_named(re.sub("^[0-9] (?=[a-z]{3})", "", match[1] or match[2] or match[3])) if match else None


def size_of(issue: Issue) -> tuple[str, str] | None:
    """The largest size that a label gives, and that label."""
    found = [(size, label) for label in issue.labels if (size := size_labelled(label))]
    return min(found, key=lambda one: ("LMS".index(one[0]), one[1]), default=None)


def is_dashboard(issue: Issue) -> bool:
    """Whether a bot keeps it as a report. A person who writes of a dashboard wants one built."""
    if issue.reading and issue.reading.is_dashboard:
        return True
    by_machine = issue.author.bot or _is_machine(issue.author.login)
    return bool(by_machine and _DASHBOARD.fullmatch(issue.title) and not _ASKS_FOR_WORK.search(issue.title))


@lru_cache(maxsize=4096)
def _is_machine(login: str | None) -> bool:
    return bool(_MACHINE.search(login or ""))


def name_of(heading: str) -> str:
    """A heading's words in lower case, without a number, an emoji or an aside."""
    return " ".join(_ORNAMENT.sub("", heading.lower()).split()).rstrip(" :")


def label_meaning(issue: Issue, wanted: str) -> str | None:
    return _label_meaning(tuple(issue.labels), wanted)


@lru_cache(maxsize=4096)
def _label_meaning(labels: tuple[str, ...], wanted: str) -> str | None:
    return min((label for label in labels if meaning(label) == wanted), default=None)


def title_prefixes(title: str) -> tuple[str, ...]:
    """The tags in brackets that open a title, and then its word before a colon or a dash."""
    prefixes = []
    title, position = unicodedata.normalize("NFKC", title[:120]).lower(), 0
    while tag := _TAG.match(title, position):
        prefixes.append(tag[1])
        position = tag.end()
    if prefix := _PREFIX.match(title, position):
        prefixes.append(prefix[1] or prefix[2])
    return tuple(prefixes)


@lru_cache(maxsize=4096)
def kinds_of(issue_type: str | None, labels: tuple[str, ...], prefixes: tuple[str, ...] = ()) -> frozenset[str]:
    """The meanings of an issue's type, labels and title prefixes. `bug` and `umbrella` are among them if it is one."""
    names = [*labels, issue_type, *("bug" if word in _FIXES else word for word in prefixes)]
    return frozenset(meaning(name) for name in names if name)
