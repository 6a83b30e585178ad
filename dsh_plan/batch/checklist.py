"""`checklist.md`: the active plans as items to tick, by layer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

from dsh_plan.authoring.plans import CHECKLIST_MARK, parse_name
from dsh_plan.batch.plan_file import Plan
from dsh_plan.batch.sections import content
from dsh_plan.batch.statements import stated_needs
from dsh_plan.batch.words import say, spellings
from dsh_plan.text.markdown import leaves, unix_lines

_BOX = re.compile(r"^\[[ xX]\]\s+")
_TICKED = re.compile(r"\s*[-*+] \[[xX]\] (.*)")
_MODULE = re.compile(r"### .*\]\((.*)\)")
_RULER = re.compile(r"[\s|:-]+")
# The constraints that someone can check off.
_TO_CHECK = re.compile(r"(?i)acceptance|criteria|of done|non.?functional|nfr|受け?入|検収|完了|非機能|[验驗]收|非功能")


def render_checklist(plans: Sequence[tuple[int, Plan]], folder: str, earlier: str) -> str:
    """`plans` come with their layers, and `folder` leads to them. An item that has not changed keeps its tick."""
    language = max(plans, key=lambda one: one[1].lineage.rev)[1].lineage.language
    lines, ticked = [CHECKLIST_MARK, "", f"# {say('checklist', language)}"], set(_ticks(earlier))

    def add(slug: str, items: Sequence[tuple[int, str]]) -> None:
        lines.append("")
        lines.extend(f"{'  ' * depth}- [{'x' if (slug, item) in ticked else ' '}] {item}" for depth, item in items)

    for layer, own in groupby(plans, lambda one: one[0]):
        lines += ["", f"## {say('layer', language, layer)}"]
        for _, plan in own:
            title = re.sub(r"[\[\]<]", r"\\\g<0>", plan.draft.title)
            lines += ["", f"### [{title}]({folder.replace(' ', '%20')}{Path(plan.draft.name).name})"]
            decisions = _decisions(plan.sections.get("review", ""))
            work = [*_items(plan.requirements)] or [(0, title)]
            add(plan.slug, [*work, *((0, say("review item", language) + one) for one in decisions)])
    if common := [*_items(plans[0][1].sections.get("constraints", ""), only_under=_TO_CHECK)]:
        lines += ["", f"## {say('constraints', language)}"]
        add("", common)
    return "\n".join(lines) + "\n"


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
                yield depth, _BOX.sub("", item)


def _is_need(line: str) -> bool:
    label, *rest = re.split(r"[:：]", line, maxsplit=1)
    return bool(rest) and not re.search(r"[.。(（]", label) and any(one.firm for one in stated_needs(f"{label}:"))


def _decisions(review: str) -> list[str]:
    items = (" ".join(item.split()) for item in re.split(r"(?m)^[-*+] ", review))
    return [item for item in items if item and item not in spellings("overrules")]


def _ticks(text: str) -> Iterator[tuple[str, str]]:
    slug = ""
    for line in unix_lines(text).split("\n"):
        if line.startswith("#"):
            slug = parse_name(unquote(link[1]))[0] if (link := _MODULE.match(line)) else ""
        elif item := _TICKED.match(line):
            yield slug, item[1].strip()
