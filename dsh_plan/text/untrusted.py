"""Issue text made fit for a prompt: only what a person sees on GitHub, in a fence that it cannot close.

Hidden text is found as GitHub renders it: first the Markdown is read, and then the HTML that this leaves.
"""

from __future__ import annotations

import html
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache, reduce

from dsh_plan.text.markdown import BLOCK_TAGS, MAX_NESTING, TAG, Leaf, leaves, unix_lines

# Controls, and what Unicode calls ignorable. Emoji and some scripts need a selector or a joiner after a character.
_INVISIBLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
_JOINERS = re.compile("[\u200c\u200d\ufe0e\ufe0f]+")
_COMMENT = re.compile(r"<!--.*?-->")
# More than a block's files can take, and little enough to keep the search for comments quick.
_LONGEST_LINE = 20_000

# Between the two readings, controls stand for the characters that are only text, and for the end of a paragraph.
# A `\r` stands for a quotation's marker, so that it passes for a space.
_AS_TEXT, _AS_CODE = str.maketrans('<>"', "\1\2\3"), str.maketrans('<>"&\n', "\1\2\3\4\5")
_END = "\6"
_BACK = str.maketrans("\1\2\3\4\5\r", '<>"&\n>', _END)

_LABEL = r"\[((?:[^\[\]\\]|\\.){0,999})\]"
_PLAIN_PATH = r"[^\s()\\]|\\\S|\\(?!\S)"
_PATH = reduce(lambda inner, _: rf"(?:{_PLAIN_PATH}|\({inner}*\))", range(32), rf"(?:{_PLAIN_PATH})")
_TARGET = rf"(<(?:[^<>\n\\]|\\.)*>|(?!<){_PATH}+)"
_TITLE = r"""(?:\s+(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\)))?"""
_DEFINITION = rf"(?as)\s*{_LABEL}:\s*{_TARGET}{_TITLE}[ \t\v\f]*(?=\n|\Z)"
_LINK_END = rf"(?as)\(\s*(?:{_TARGET}{_TITLE}\s*)?\)"
_INLINE = re.compile(
    r"""\\[!-/:-@\[-`{-~] | `+ | \[\^(?P<footnote>[^\[\]\s]+)\](?![(\[]) | !?\[ | \]
    | <[A-Za-z][A-Za-z0-9+.-]{1,31}:[^\s<>]*> | <[\w.+-]+@[\w.-]+> | \b(?:https?://|www\.)[^\s<\[\]]+"""
    rf"| (?P<tag>{TAG}) | (?P<opener><!--|<\?|<!\[CDATA\[|<!(?=[A-Za-z]))",
    re.VERBOSE | re.ASCII,
)
# Most paragraphs have none of these, and need no search. An address by itself is shown as it stands.
_OPENS_INLINE = "`[<"
_CLOSERS = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>", "<!": ">"}
_TABLE_RULE = re.compile(r"(?=.*[|:])\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?")
_PIPE = re.compile(r"(?<!\\)\|")
_FENCE_INFO = re.compile(r"([`~]+ *[\w+#.-]{0,20}).*")

# GitHub shows the tags of the first line as text. To a browser, what is never closed runs to the end.
_MARKUP = re.compile(
    r"""(?=[<&\x06])(?!</?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:\s|/?>))
    (?: <!--(?:-?>|.*?(?:-->|\Z))
      | <(?P<closing>/?)(?P<name>[a-z][^\s/>\x06]*)(?P<attributes>(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>\x06])*)>?
      | <[!?/][^>\x06]*>? | &\#?\w{1,32}; | \x06 )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)|'([^']*)|(\S*)))?""")
_KNOWN_TAG = re.compile(f"{BLOCK_TAGS}|a|b|br|code|del|em|i|img|ins|kbd|pre|q|s|strike|strong|sub|sup|video")
_EMPTY_TAGS = ("br", "hr", "img", "input", "source")
_HIDING_TAGS = ("audio", "math", "noscript", "rp", "svg", "template", "video")


# Several readers take their turns with one text.
@lru_cache(maxsize=1)
def without_hidden(text: str) -> str:
    """A Markdown text without what GitHub's page does not show. Links and images keep their addresses."""
    text = re.sub("[\1-\x06]", "\x7f", unix_lines(text))
    shown = re.sub(r"\n{3,}", "\n\n", "".join(_read_html(_Markdown(text).read())))
    return _visible(shown.translate(_BACK)).strip("\n")


def one_line(text: str) -> str:
    """A title or the like. GitHub shows a comment there, but whatever renders a prompt as Markdown would hide it."""
    line = " ".join(_visible(" ".join(text[:_LONGEST_LINE].split())).split())
    return " ".join(_COMMENT.sub(" ", line).replace("<!--", "<! --").split())


def fenced(text: str) -> str:
    text = _visible(unix_lines(text))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}untrusted\n{text}\n{fence}"


def _visible(text: str) -> str:
    def needed(run: re.Match[str]) -> str:
        neighbours = run.string[max(0, run.start() - 1) : run.start()] + run.string[run.end() : run.end() + 1]
        return "" if neighbours.isascii() else "\ufe0f\u200d" if run[0] == "\ufe0f\u200d" else run[0][0]

    return _JOINERS.sub(needed, _INVISIBLE.sub("", text))


class _Markdown:
    def __init__(self, text: str) -> None:
        self._text = text
        self._targets: dict[str, str] = {}
        self._cited: set[str] = set()

    def read(self) -> str:
        """The text with its raw HTML as it is, and all else as it is shown."""
        # A link may stand above its definition, and a footnote above the place that cites it.
        found = [(leaf, self._content(leaf)) for leaf in leaves(self._text, exact=True)]
        found = [(leaf, self._shown(leaf, content)) for leaf, content in found]
        parts, position = [], 0
        first: dict[str, int] = {}
        for leaf, shown in found:
            label, at = leaf.footnote or ("", 0)
            is_shown = not label or (_key(label) in self._cited and first.setdefault(_key(label), at) == at)
            gap = self._text[position : leaf.start]
            # The label of an empty footnote is in no leaf.
            gap = re.sub(r"\[\^[^\] ]{1,1000}\]:" + (r"(?=.*\n)" if label and is_shown else ""), "", gap)
            parts += [gap.replace(">", "\r"), shown if is_shown and leaf.nesting < MAX_NESTING else ""]
            position = leaf.end
        return "".join(parts) + re.sub(r"\[\^.*", "", self._text[position:])

    def _content(self, leaf: Leaf) -> str:
        parts, position = [], leaf.start
        for start, end in leaf.lines:
            parts += [self._text[position:start].replace(">", "\r"), self._text[start:end]]
            position = end
        content, position = "".join(parts), 0
        is_marked = self._text[max(0, leaf.start - 80) : leaf.start].rstrip(" \t").endswith("#")
        is_prose = leaf.kind in ("paragraph", "heading") and not is_marked
        while is_prose and "]:" in content and (found := re.compile(_DEFINITION).match(content, position)):
            if not found[1].strip():
                break
            self._targets.setdefault(_key(found[1]), found[2])
            position = found.end()
        return content[position:]

    def _shown(self, leaf: Leaf, content: str) -> str:
        if leaf.kind == "fence":
            content = _FENCE_INFO.sub(r"\1", content, count=1)
            if content.lstrip("`~ ").startswith("mermaid"):
                content = re.sub("%%.*", "", content)
        if leaf.kind in ("fence", "indented"):
            return content.translate(_AS_CODE) + _END
        if leaf.kind in ("pre", "comment", "html"):
            return content
        lines = content.split("\n")
        for at in range(1, len(lines)) if "-" in content else ():
            rule = lines[at].strip(" \t\r")
            if _TABLE_RULE.fullmatch(rule) and len(_cells(lines[at - 1])) == (width := len(_cells(rule))):
                above = [self._inline("\n".join(lines[: at - 1]))] if at > 1 else []
                return "\n".join([*above, *(self._row(line, width) for line in lines[at - 1 :])]) + _END
        return self._inline(content) + _END

    def _row(self, line: str, width: int) -> str:
        opens = line.lstrip(" \t\r").startswith("|")
        cells = _PIPE.split(line)
        kept = list(map(self._inline, cells[: width + opens]))
        return "|".join(kept + [""] * (len(cells) > len(kept)))

    def _inline(self, text: str) -> str:
        if not any(map(text.__contains__, _OPENS_INLINE)):
            return text.translate(_AS_TEXT)
        runs: defaultdict[int, deque[int]] = defaultdict(deque)
        for run in re.finditer("`+", text):
            runs[len(run[0])].append(run.start())
        last = {opener: text.rfind(closer) for opener, closer in _CLOSERS.items()}
        parts: list[str] = []
        # Each open bracket's place in `parts` and in the text. A link may hold no link that starts after `linked`.
        brackets: list[tuple[int, int]] = []
        position, linked = 0, -1
        while token := _INLINE.search(text, position):
            parts.append(text[position : token.start()].translate(_AS_TEXT))
            position, shown = token.end(), token[0].translate(_AS_TEXT)
            if token["tag"]:
                shown = token[0]
            elif token["footnote"]:
                self._cited.add(_key(token["footnote"]))
            elif (opener := token["opener"]) and last[opener] >= token.start() + 2:
                position, shown = text.index(_CLOSERS[opener], token.start() + 2) + len(_CLOSERS[opener]), ""
            elif shown[0] == "`":
                closers = runs[len(shown)]
                while closers and closers[0] < position:
                    closers.popleft()
                position = closers[0] + len(shown) if closers else position
                shown = text[token.start() : position].translate(_AS_CODE)
            elif shown in ("[", "!["):
                brackets.append((len(parts), position))
            elif shown == "]" and brackets:
                index, start = brackets.pop()
                is_image = parts[index] == "!["
                if (is_image or start > linked) and (link := self._link(text, start, position)):
                    target, position = link
                    if is_image:
                        del parts[index + 1 :]
                    else:
                        linked = start
                        target = target if any(part.strip() for part in parts[index + 1 :]) else ""
                    shown = f"]({_address(target)})" if target else "]"
            parts.append(shown)
        return "".join(parts) + text[position:].translate(_AS_TEXT)

    def _link(self, text: str, start: int, end: int) -> tuple[str, int] | None:
        """The target and the end of the link whose words lie between two offsets, if it is one."""
        if text.startswith("(", end) and (tail := re.compile(_LINK_END).match(text, end)):
            return tail[1] or "", tail.end()
        named = re.compile(_LABEL, re.DOTALL).match(text, end)
        key = _key(named[1] if named and named[1].strip() else text[start : min(end - 1, start + 1000)])
        if (target := self._targets.get(key)) is None:
            return None
        # A long address that is used again and again would make the text grow without bound.
        self._targets[key] = target if len(target) <= 200 else ""
        return target, named.end() if named else end


def _read_html(text: str) -> Iterator[str]:
    position, hidden_by, depth = 0, "", 0
    tags = list(_MARKUP.finditer(text))
    closed_at = {tag["name"].lower(): tag.start() for tag in tags if tag["closing"]}
    for tag in tags:
        yield "" if depth else text[position : tag.start()]
        position, name = tag.end(), (tag["name"] or "").lower()
        if depth:
            if tag[0] == _END and closed_at.get(hidden_by, 0) < position:
                depth = 0
            elif name == hidden_by:
                depth += -1 if tag["closing"] else 1
        elif tag[0][0] == "&":
            yield tag[0] if _visible(html.unescape(tag[0])) else ""
        elif name:
            values = {one[1].lower(): one[one.lastindex or 1] for one in _ATTRIBUTE.finditer(tag["attributes"])}
            is_hidden = "hidden" in values or re.search(r"(?i)display: *none|: *hidden", values.get("style", ""))
            if (is_hidden or name in _HIDING_TAGS) and not tag["closing"] and name not in _EMPTY_TAGS:
                hidden_by, depth = name, 1
            if _KNOWN_TAG.fullmatch(name) and not is_hidden:
                key = {"a": "href", "img": "src", "video": "src"}.get(name, "")
                address = _address(values.get(key, ""))
                yield f'<{name} {key}="{address}">' if address else f"<{tag['closing']}{name}>"
    yield "" if depth else text[position:]


def _address(target: str) -> str:
    """Words with spaces between them are a message, and no address."""
    target = target.strip("<>")
    return target.translate(_AS_TEXT) if len(target.split()) == 1 else ""


def _cells(line: str) -> list[str]:
    return _PIPE.split(re.sub(r"^\||(?<!\\)\|$", "", line.strip(" \t\r")))


def _key(label: str) -> str:
    return " ".join(label.split()).casefold()
