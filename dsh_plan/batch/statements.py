"""What a module's text states: the paths that it names, what it depends on, and when it is done."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dsh_plan.batch.headings import LONGEST_LINE, evenly_spaced, folded, plain, split_number
from dsh_plan.batch.records import BatchError
from dsh_plan.block.given import checked_value
from dsh_plan.errors import BlockError
from dsh_plan.evidence.files import named_files
from dsh_plan.schemas import schema
from dsh_plan.text.visible import spoken
from dsh_plan.text.wording import quoted

_FIRM = r"depends? ?[ _-]?(?:up)?on|blocked[ _-]by|依存先?|依赖于?|依賴於?"
_LOOSE = r"dependenc(?:y|ies)|depends|requires|prerequisites?|after|needs|依存関係|前提|前置(?:依赖|模块)?"
_LABEL = re.compile(
    rf"(?:^|(?<=[.;] )|(?<=[。(（]))[*_]{{0,2}}"
    rf"(?:(?P<firm>{_FIRM})|{_LOOSE})[*_]{{0,2}} ?[:：][*_]{{0,2}}(?P<names>.*)",
    re.IGNORECASE,
)
_IN_PROSE = re.compile(
    r"(?:^|(?<=\. )|(?<=\())(?:(?:this|it) (?:module |feature )?)?(?:depends on |blocked by |依赖于?)(?P<names>.+)"
    r"|(?:^|(?<=。))(?P<before>[^。]{1,200})に依存(?:する|します)?(?:。|$)",
    re.IGNORECASE,
)
_NEXT_LABEL = re.compile(rf"(?i)(?:[.;] |。)(?=[*_]{{0,2}}(?:{_FIRM}|{_LOOSE})[*_]{{0,2}} ?[:：])")
# A line that opens with a label of any kind does not go on with the one above.
_FIELD = r"[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}[:：](?![/\d])"
_WRAPPED = re.compile(rf"(?:(?<=[,，、&])|(?<= and)|(?=\nand ))\n(?!{_FIELD})")
_HEADING = re.compile(rf"{_FIRM}|{_LOOSE}", re.IGNORECASE)
_SEPARATOR = re.compile(r"(\s*[,;，、；]\s*(?:and\s+)?|\s+(?:and|&|\+|/)\s+|および|[・と和与])")
_MOST_PARTS = 200
_NOTHING = re.compile(r"none|nothing|n/a|no|tbd|[-–—]*|(?:特に)?(?:なし|無し)|[无無]")
_EXPLANATION = re.compile(r"[.。](?:\s|$)|。|\s[–—-]\s|:\s")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]|[)）]\W*$")
_DRESSING = re.compile(r"^(?:the|section|chapter|§) ?|\s(?:module|section|feature)$|機能$|模块$", re.IGNORECASE)
_ACCEPTANCE = re.compile(r"(?i:acceptance(?: criteria)?|done when)|(?:受け?入れ?|完了)(?:基準|条件)|验收标准")
_COLON = re.compile(r"[:：][*_]{0,2}")

_SUFFIXES = (
    "bash|c|cc|cfg|cjs|conf|cpp|cs|css|csv|dart|erb|ex|exs|go|gradle|graphql|h|hpp|html|ini|java|js|json|jsx|kt|kts|lua"
    "|md|mdx|mjs|php|po|prisma|proto|ps1|py|pyi|rb|rs|rst|scala|scss|sh|sql|svelte|svg|swift|tf|toml|ts|tsx|txt|vue|xml"
    "|yaml|yml"
)
_FILE_NAME = re.compile(rf"(?![A-Z][a-z0-9]*\.js$)[\w.*-]*[\w*]\.(?:{_SUFFIXES})|(?:Docker|Make|Gem|Proc)file|go\.mod")
_FOLDERS = r"\.\w*|src|lib|apps?|packages|pkg|cmd|internal|tests?|docs?|scripts|config|db|web|frontend|backend|crates"
_PATH = re.compile(
    rf"(?![\w-]+\.(?:com|org|net|io|dev|jp|cn)/)(?:.+/(?:[^/]*\.[A-Za-z{{][\w,{{}}]*|\*+)?|(?:{_FOLDERS})/.+)"
)
_URL = re.compile(r"\b[a-z][a-z0-9+.-]{1,20}://[^\s)`]+|\b[\w.+-]{1,64}@[\w.-]+")
_WORD = re.compile(r"(?<!`)`+(?P<code>[^`]{1,300})`+|(?P<bare>(?:\{[!-z]+\}|(?<=/)\[\w+\]|[\w./\\*@~-])+)", re.ASCII)
_MAY_BE_PATH = re.compile(r"[./\\]|file")
# A template's other documents, which the tasks cite.
_COMPANION = re.compile(
    r"(?:.*/)?(?:spec|plan|tasks|research|quickstart|data-model|design|requirements|constitution)\.md"
)
_FOLDER = re.compile(r".*/\.?[a-z\d_-]*")
_CHANGED = re.compile(
    r"(?i)\b(?:rewrite|refactor|restructure|move|rename|delete|remove|replace) (?:the |all of )?`?([^\s`]+)"
)
_PLACE = re.compile(r"(?:::?[\w:.-]+|#L\d[\dL-]*)$")


@dataclass(frozen=True, slots=True)
class Need:
    """The names on one line. A `firm` label leaves no doubt that they are modules; `labelled` is false in prose."""

    names: str
    firm: bool = False
    labelled: bool = True


def stated_needs(text: str) -> Iterator[Need]:
    # The list under a bare label, or under a heading, holds the names.
    below: tuple[int, bool] | None = None
    for leaf, lines in spoken(text, keep_code=True):
        if below and leaf.list_depth > below[0]:
            yield from [Need(lines[0], below[1])] if leaf.opens_item else ()
            continue
        below = None
        if leaf.kind == "heading":
            below = (0, False) if _HEADING.fullmatch(split_number(lines[0])[1]) else None
            continue
        whole = _WRAPPED.sub(" ", "\n".join(map(evenly_spaced, lines)))
        for line in _NEXT_LABEL.sub("\n", whole).split("\n"):
            if label := _LABEL.search(line):
                below = None if label["names"].strip() else (leaf.list_depth, bool(label["firm"]))
                yield Need(label["names"], bool(label["firm"]))
            elif prose := _IN_PROSE.search(line):
                yield Need(prose["names"] or prose["before"], labelled=False)


def split_names(names: str, is_known: Callable[[str], bool], labelled: bool) -> Iterator[str]:
    """The names in a list of them. A heading may hold a comma or an "and", so the longest that is known wins."""
    line = plain(names)
    if whole := next(filter(is_known, _spellings(line)), None):
        yield whole
        return
    # A number's full stop, as in "2. Search", ends no sentence.
    ends = (end.start() for end in _EXPLANATION.finditer(line) if not line[: end.start()][-1:].isdigit())
    cut = next(ends, None)
    parts = _SEPARATOR.split(_ASIDE.sub(lambda aside: "" if _SEPARATOR.search(aside[0]) else aside[0], line[:cut]))
    if labelled and (len(parts) > _MOST_PARTS or (cut is None and len(names) > LONGEST_LINE)):
        cause = f"The line of dependencies that starts {quoted(line[:40])} is too long to read."
        raise BatchError(cause, "Give the names as a list under the label.")
    del parts[_MOST_PARTS:]
    at = 0
    while at < len(parts):
        for end in range(min(len(parts), at + 15), at, -2):
            if name := next(filter(is_known, _spellings("".join(parts[at:end]))), None):
                break
        else:
            end, name = at + 1, _ASIDE.sub("", parts[at]).strip(" .")
        if is_known(name) or not _NOTHING.fullmatch(folded(name)):
            yield name
        at = end + 1


def _spellings(name: str) -> list[str]:
    bare = _ASIDE.sub("", name).strip(" .\"'“”「」『』[]")
    return [one for one in (name.strip(), bare, _DRESSING.sub("", bare), split_number(bare)[1]) if one]


def named_paths(text: str) -> tuple[str, ...]:
    """In the text's order. The checkout is not consulted: most of these files are yet to be written."""
    typed: list[str] = []
    for _, lines in spoken(text, keep_code=True):
        for word in _WORD.finditer(_URL.sub(" ", "\n".join(lines))):
            if not _MAY_BE_PATH.search(word[0]):
                continue
            path = _PLACE.sub("", word["code"].strip() if word["code"] else _unemphasised(word["bare"]))
            path = path.replace("\\", "/")
            # In prose, a final slash is too little to go by: it may stand between two Japanese words.
            is_folder = path.endswith("/") and not word["code"] and not re.match(rf"(?:{_FOLDERS})/", path)
            is_path = _PATH.fullmatch(path) and not is_folder and " " not in path.partition("/")[0]
            if (is_path and not re.search(r" [/-]|[<>=$|]|^@", path)) or _FILE_NAME.fullmatch(path):
                typed.append(path)
    paths: list[str] = []
    for path in dict.fromkeys([*typed, *named_files(text)]):
        try:
            checked = checked_value("files", path)
        except BlockError:
            continue
        paths += checked if isinstance(checked, list) else []
    return tuple(dict.fromkeys(paths))


def in_passing(text: str, paths: Iterable[str]) -> set[str]:
    """Folders and cited documents only say where things are, unless they are listed as files or changed whole."""
    meant = {one.removeprefix("./").rstrip("/.,") for one in [*named_files(text), *_CHANGED.findall(text)]}
    return {
        one for one in paths if one.rstrip("/") not in meant and (_FOLDER.fullmatch(one) or _COMPANION.fullmatch(one))
    }


def _unemphasised(word: str) -> str:
    word = word.rstrip(".")
    emphasis = re.fullmatch(r"(\*{1,2}|_)([^*_/].*?)\.?\1", word)
    return emphasis[2] if emphasis else word


def stated_acceptance(text: str) -> str | None:
    """What follows a label or a heading such as "Done when", if it fits in a block."""
    criteria: list[str] = []
    room = schema("block")["properties"]["acceptance"]["maxLength"]
    for one in filter(str.strip, _criteria(text)):
        criteria.append(one.strip(" .。"))
        if (room := room - len(criteria[-1].strip())) < 0:
            return None
    try:
        value = checked_value("acceptance", "; ".join(criteria))
    except BlockError:
        return None
    return value if isinstance(value, str) else None


def _criteria(text: str) -> Iterator[str]:
    # The list under a bare label holds the criteria too.
    is_below, list_below = False, None
    for leaf, lines in spoken(text, keep_code=True):
        if list_below is not None and leaf.list_depth <= list_below:
            list_below = None
        if leaf.kind == "heading":
            is_below = bool(_ACCEPTANCE.fullmatch(split_number(lines[0])[1]))
        elif is_below or list_below is not None:
            yield re.sub(r"^\[[ xX]\] ", "", " ".join(lines))
        else:
            for at, line in enumerate(lines):
                label, *rest = _COLON.split(line, maxsplit=1)
                if _ACCEPTANCE.fullmatch(plain(label)):
                    end = next((to for to in range(at + 1, len(lines)) if re.match(_FIELD, lines[to])), None)
                    own = " ".join([*rest, *lines[at + 1 : end]])
                    list_below = None if own.strip() else leaf.list_depth
                    yield own
