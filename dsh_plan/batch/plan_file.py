"""A plan's sections: writing them, and finding them again after people have edited the file."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from dsh_plan.batch.headings import folded, plain
from dsh_plan.batch.records import Relations
from dsh_plan.batch.sections import content, joined, top_headings
from dsh_plan.batch.words import say, spellings
from dsh_plan.block.placing import without_blocks
from dsh_plan.drafts.comments import HtmlComment
from dsh_plan.drafts.files import PlanFile
from dsh_plan.drafts.records import Draft, Lineage

_SECTIONS = ("obsolete", "review", "requirements", "order", "constraints", "notes")
_BY_HEADING = {folded(heading): key for key in _SECTIONS for heading in spellings(key)}
_LONGEST_QUOTE = 80


@dataclass(frozen=True, slots=True)
class ModulePlan:
    """One revision of a module. `pending` are its review notes, and `sections` its text by the keys of `words`."""

    draft: Draft
    lineage: Lineage
    sections: dict[str, str]
    pending: tuple[HtmlComment, ...] = ()

    @property
    def slug(self) -> str:
        return self.lineage.slug

    @property
    def requirements(self) -> str:
        return self.sections.get("requirements", "")

    @property
    def decisions(self) -> list[str]:
        items = (" ".join(item.split()) for item in re.split(r"(?m)^[-*+] ", self.sections.get("review", "")))
        return [item for item in items if item and item not in spellings("overrules")]

    def carried(self) -> dict[str, str]:
        """The sections that the next revision takes over: the Notes, and the decisions with the new notes added."""
        language = self.lineage.language
        items = "\n".join(_decision(note, language) for note in self.pending)
        earlier = self.sections.get("review", "")
        review = f"{earlier}\n{items}".strip() if earlier else items and f"{say('overrules', language)}\n\n{items}"
        return {"review": review, "notes": self.sections.get("notes", "")}


def plan_of(file: PlanFile) -> ModulePlan:
    body, sections = without_blocks(file.draft.body), dict[str, str]()
    key, position = "", 0
    for leaf, start, end in top_headings(body):
        found = _BY_HEADING.get(folded(plain(content(body, leaf))))
        # All that follows the Notes heading is the user's, whatever headings it has.
        if found and leaf.level <= 2 and key != "notes" and found not in (key, *sections):
            sections[key], key, position = body[position:start].strip("\n"), found, end
    sections[key] = body[position:].strip("\n")
    return ModulePlan(file.draft, file.lineage, {key: text.rstrip() for key, text in sections.items()}, file.notes)


def written(name: str, draft: Draft, lineage: Lineage, sections: Mapping[str, str], block: str) -> ModulePlan:
    """A new revision. `block` is the text of its block."""
    parts = [sections.get("", "")]
    for key in (key for key in _SECTIONS if sections.get(key) or key == "notes"):
        parts += [f"## {say(key, lineage.language)}", sections.get(key, "")]
    return ModulePlan(replace(draft, name=name, body=joined([*parts, block]), lineage=lineage), lineage, dict(sections))


def order_section(slug: str, relations: Relations, language: str) -> str:
    def lines() -> Iterator[str]:
        yield say("kind", language, relations.kind)
        for key in ("depends_on", "blocks"):
            if slugs := getattr(relations, key):
                yield say(key, language, ", ".join(f"`{other}`" for other in slugs))
        for owner in dict.fromkeys(relations.shared_files.values()):
            paths = ", ".join(f"`{path}`" for path, own in relations.shared_files.items() if own == owner)
            yield say("owns" if owner == slug else "borrows", language, paths, f"`{owner}`")

    return "\n".join(f"- {line}" for line in lines())


def _decision(note: HtmlComment, language: str) -> str:
    """A list item. A note on a line of text quotes that line, since "this" means nothing once it has moved."""
    first, _, rest = note.text.partition("\n")
    beside = plain(re.sub(r"<!--.*?(?:-->|$)|^(?:[-*+>#]+|\d+[.)])\s", "", note.beside))
    beside = beside if len(beside) <= _LONGEST_QUOTE else beside[: _LONGEST_QUOTE - 1] + "…"
    text = "\n".join(filter(None, [first.removeprefix("- "), textwrap.dedent(rest).rstrip()]))
    if beside:
        text += ("\n" if rest else " ") + say("beside", language, beside)
    return "- " + textwrap.indent(text.replace("<!--", "&lt;!--"), "  ")[2:]
