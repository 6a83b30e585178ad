"""`checklist.md`: the active plans as items to tick, by layer."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.records import digest
from dsh_plan.batch.sections import content
from dsh_plan.batch.statements import stated_needs
from dsh_plan.batch.words import say, spellings
from dsh_plan.drafts.finding import CHECKLIST_MARK
from dsh_plan.drafts.records import parse_name
from dsh_plan.text.markdown import leaves, unix_lines

_FIRST_LINE = "<!-- Written by dsh-plan batch plan, which keeps your ticks and the lines that you add. -->"
_BOX = re.compile(r"^\[[ xX]\]\s+")
_ITEM = re.compile(r"^\s*[-*+]\s+\[([ xX])\]")
_MODULE = re.compile(r"### \[.*\]\(([^:]*\.md)\)")
_LAYER = re.compile("## (?:{})".format("|".join(spellings("layer")).replace("{}", r"\d+")))
_RULER = re.compile(r"[\s|:-]+")
# The constraints that someone can check off.
_TO_CHECK = re.compile(r"(?i)acceptance|criteria|of done|non.?functional|nfr|受け?入|検収|完了|非機能|[验驗]收|非功能")


def render_checklist(plans: Sequence[tuple[int, ModulePlan]], folder: str) -> str:
    """`plans` come with their layers, and `folder` leads to them."""
    language = max(plans, key=lambda one: one[1].lineage.rev)[1].lineage.language if plans else "en"
    lines = [_FIRST_LINE, "", f"# {say('checklist', language)}"]

    def add(items: Sequence[tuple[int, str]]) -> None:
        boxed = ((depth, item if _BOX.match(item) else f"[ ] {item}") for depth, item in items)
        lines.extend(["", *(f"{'  ' * depth}- {item}" for depth, item in boxed)])

    for layer, own in groupby(plans, lambda one: one[0]):
        lines += ["", f"## {say('layer', language, layer)}"]
        for _, plan in own:
            title = re.sub(r"[\[\]<]", r"\\\g<0>", plan.draft.title)
            lines += ["", f"### [{title}]({folder.replace(' ', '%20')}{Path(plan.draft.name).name})"]
            work = [*_items(plan.requirements)] or [(0, title)]
            add([*work, *((0, say("review item", language) + one) for one in plan.decisions)])
    if plans and (common := [*_items(plans[0][1].sections.get("constraints", ""), only_under=_TO_CHECK)]):
        lines += ["", f"## {say('constraints', language)}"]
        add(common)
    return "\n".join(lines) + "\n"


def line_keys(checklist: str) -> list[str]:
    """By these, a later run tells the lines that this one wrote from those that people added."""
    return [key for _, key, _ in _keyed(checklist) if key]


def with_edits(fresh: str, earlier: str, written: Collection[str]) -> str:
    """The fresh checklist with the earlier one's ticks, and with each line of that which is not among the `written`.

    Such a line stays below the one that it followed. If its module has left, it goes to the end with that heading.
    """
    lines = list(_keyed(fresh))
    keys = {key for _, key, _ in lines if key}
    headings = {slug: key for slug, key, line in lines if _MODULE.match(line)}
    ticked, added, anchor, above = set(), defaultdict[str, list[str]](list), "top", list[str]()
    for slug, key, line in _keyed(earlier):
        if key in keys:
            anchor, above = key, []
            ticked |= {key} if (item := _ITEM.match(line)) and item[1] != " " else set()
        elif not key:
            above.append(line)
        elif key not in written and not _LAYER.fullmatch(line):
            added[anchor] += [*above, line]
            above = []
        elif _MODULE.match(line):
            anchor, above = (headings[slug], []) if slug in headings else ("end", ["", line])
        else:
            above = above if any(above) else []
    result = added["top"]
    for _, key, line in lines:
        result += [re.sub(r"\[[ xX]\]", "[x]", line, count=1) if key in ticked else line, *added[key]]
    return "\n".join([*result, *added["end"]]) + "\n"


def _items(text: str, only_under: re.Pattern[str] | None = None) -> Iterator[tuple[int, str]]:
    """Each list item, paragraph and table row, with its depth. What only states a dependency is left out."""
    is_wanted, deepest, skip_below = only_under is None, 0, None
    for leaf in leaves(text):
        lines = content(text, leaf).split("\n")
        if leaf.kind == "heading" and only_under and leaf.level <= 3:
            is_wanted = bool(only_under.search(lines[0]))
        if leaf.kind != "paragraph" or leaf.quoted or not is_wanted or (skip_below or 99) <= leaf.list_depth:
            continue
        skip_below = leaf.list_depth + 1 if _is_need(lines[-1]) and lines[-1].rstrip("*_")[-1] in ":：" else None
        lines = [line for line in lines if not _is_need(line)]
        is_table = len(lines) > 1 and "|" in lines[1] and _RULER.fullmatch(lines[1])
        for item in [row.strip("| ") for row in lines[2:]] if is_table else [" ".join(lines)]:
            if item:
                depth = min(max(leaf.list_depth - 1, 0), deepest)
                deepest = depth + 1
                yield depth, item


def _is_need(line: str) -> bool:
    label, *rest = re.split(r"[:：]", line, maxsplit=1)
    return bool(rest) and not re.search(r"[.。(（]", label) and any(one.firm for one in stated_needs(f"{label}:"))


def _keyed(text: str) -> Iterator[tuple[str, str, str]]:
    """Each line after its module's slug and a key, which no tick, bullet or spacing changes. A blank line has none."""
    slug, seen = "", Counter[tuple[str, str]]()
    for line in unix_lines(text).rstrip().split("\n"):
        words = _FIRST_LINE if CHECKLIST_MARK.match(line) else " ".join(_ITEM.sub("- [ ]", line).split())
        if link := _MODULE.match(words):
            slug = parse_name(unquote(link[1]))[0]
        elif _LAYER.fullmatch(words) or words.removeprefix("## ") in spellings("constraints"):
            slug = ""
        seen[slug, words] += 1
        yield slug, words and digest(slug, words, seen[slug, words]), line
