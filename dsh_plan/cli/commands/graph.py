"""`graph`, and a diagram in the languages of Mermaid and Graphviz. In both, a title can only ever be text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import click

from dsh_plan.cli.cells import cut, safe, wrapped
from dsh_plan.cli.console import complain, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.plan.diagram import Diagram, Node, diagram_of
from dsh_plan.text.wording import count

MERMAID_MOST_EDGES, MERMAID_MOST_CHARACTERS = 500, 50_000
_MANY_UNCONNECTED = 30
_TITLE_WIDTH, _DOT_LINE_WIDTH, _ISSUES_SHOWN = 100, 36, 8
_INK, _ARROW, _CHAIN = "#1f2328", "#6e7781", "#8250df"
_OUTSIDE = {"pull-request": "pull request", "other-repo": "another repo", "unfetched": "not fetched yet"}

# XML, and so SVG, has no way to hold these.
_NOT_XML = re.compile("[\ufffe\uffff]")
# Mermaid finds `direction TB` even inside quotes, and its Markdown makes a link of `www.`.
_MERMAID_SYNTAX = re.compile(r"[^\w ,.?!'()/+-]|_|(?<=direction) |(?<=www)\.", re.IGNORECASE)
# Mermaid marks entities with these pairs, and replaces them in the finished picture too.
_MERMAID_MARKS = re.compile("(?<=\ufb02)(?=\xb0)|(?<=\xb6)(?=\xdf)")
_WORD_JOINER = "\u2060"
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


@click.command("graph")
@reading_options
@click.option(
    "--format",
    "language",
    type=click.Choice(["mermaid", "dot"], case_sensitive=False),
    default="mermaid",
    help="Mermaid (the default), or dot for Graphviz.",
)
@click.option("--connected", is_flag=True, help="Leave out what neither waits nor is waited for.")
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool, language: str, connected: bool) -> None:
    """Print the packages and their dependencies as a diagram.

    Arrows lead from a blocker to what waits for it, and the longest chain is marked.

    For a picture: dsh-plan graph --format dot | dot -Tsvg > plan.svg
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        plan = workspace.plan(offline=offline, refresh=refresh)
    whole = diagram_of(plan)
    shown = whole.connected() if connected else whole
    if as_json:
        stdout().json(shown.to_json())
    else:
        text = as_mermaid(shown) if language == "mermaid" else as_dot(shown)
        stdout().write(text)
        for message in advice(whole, shown, text if language == "mermaid" else None):
            complain("warning", message)
    show_warnings([one for one in plan.warnings if one not in workspace.notices and not one.issue])


@dataclass(frozen=True, slots=True)
class _Look:
    fill: str
    border: str
    dashed: bool = False


_LOOKS = {
    "ready": _Look("#dafbe1", "#1a7f37"),
    "in_progress": _Look("#ddf4ff", "#0969da"),
    "blocked": _Look("#fff8c5", "#9a6700"),
    "done": _Look("#eaeef2", "#6e7781"),
    "human": _Look("#ffebe9", "#cf222e", dashed=True),
    "outside": _Look("#ffffff", "#6e7781", dashed=True),
}


def as_mermaid(diagram: Diagram) -> str:
    lines = ["flowchart LR"]
    for node in diagram.nodes:
        # With a `<br>` in a label, Mermaid decodes the entities early and then takes `$$` for mathematics.
        label = "\n".join(map(_mermaid_text, _label(node)))
        lines.append(f'  {node.id}("{label}"):::{_look(node)}')
    for edge in diagram.edges:
        arrow = "==>" if edge.on_longest_chain else "-->"
        caption = "|longest chain|" if edge.on_longest_chain and edge.blocker == diagram.longest_chain[0] else ""
        lines.append(f"  {edge.blocker} {arrow}{caption} {edge.waiter}")
    used = set(map(_look, diagram.nodes))
    for name, look in _LOOKS.items():
        if name in used:
            dashes = ",stroke-dasharray:5 3" if look.dashed else ""
            lines.append(f"  classDef {name} fill:{look.fill},stroke:{look.border},color:{_INK}{dashes}")
    if diagram.longest_chain:
        places = ",".join(str(place) for place, edge in enumerate(diagram.edges) if edge.on_longest_chain)
        lines.append(f"  linkStyle {places} stroke:{_CHAIN},stroke-width:4px")
    return "\n".join([*lines, ""])


def as_dot(diagram: Diagram) -> str:
    connected = diagram.connected().nodes
    joined = {node.id for node in connected}
    alone = [node for node in diagram.nodes if node.id not in joined]
    title = diagram.repo
    if diagram.longest_chain:
        title += f": thick arrows mark the longest chain, of {len(diagram.longest_chain):,} packages"
    # Unless they are packed, boxes without arrows stand in one endless column.
    packing = ", pack=8" if len(alone) >= _MANY_UNCONNECTED else ""
    lines = [
        "digraph plan {",
        f'  graph [label="{_dot_text(title)}", labelloc=t, labeljust=l, fontname=Helvetica];',
        f"  graph [rankdir=LR, pad=0.2{packing}];",
        f'  node [shape=box, width=3.3, margin="0.16,0.1", fontname=Helvetica, fontsize=11, fontcolor="{_INK}"];',
        f'  edge [color="{_ARROW}"];',
    ]
    # Graphviz stacks the parts of a graph from the bottom up.
    for node in reversed([*connected, *alone]):
        look = _LOOKS[_look(node)]
        label = "".join(_dot_text(part) + r"\l" for line in _label(node) for part in wrapped(line, _DOT_LINE_WIDTH))
        style = f'style="rounded,filled{",dashed" if look.dashed else ""}"'
        lines.append(f'  "{node.id}" [label="{label}", {style}, fillcolor="{look.fill}", color="{look.border}"];')
    for edge in diagram.edges:
        marked = f' [color="{_CHAIN}", penwidth=3, weight=10]' if edge.on_longest_chain else ""
        lines.append(f'  "{edge.blocker}" -> "{edge.waiter}"{marked};')
    return "\n".join([*lines, "}", ""])


def advice(whole: Diagram, shown: Diagram, mermaid: str | None) -> Iterator[str]:
    """Why the picture may be empty, crowded or refused, and what to do then."""
    unconnected = len(shown.nodes) - len(shown.connected().nodes)
    if not shown.nodes:
        yield f"The graph is empty: {'no issue waits for another' if whole.nodes else 'there are no open issues'}."
    if unconnected >= _MANY_UNCONNECTED:
        yield f"{unconnected:,} of {len(shown.nodes):,} boxes have no arrow. `--connected` leaves them out."
    if mermaid is None:
        return
    # JavaScript counts in UTF-16 units.
    sizes = (
        (len(shown.edges), MERMAID_MOST_EDGES, "edge", "maxEdges"),
        (len(mermaid.encode("utf-16-le")) // 2, MERMAID_MOST_CHARACTERS, "character", "maxTextSize"),
    )
    for size, most, unit, setting in sizes:
        if size > most:
            yield (
                f"The graph has {count(size, unit)}, and by default Mermaid draws at most {most:,}."
                f" Use `--format dot`, or raise Mermaid's {setting}."
            )


def _look(node: Node) -> str:
    return {"package": str(node.status), "needs-human": "human"}.get(node.kind, "outside")


def _label(node: Node) -> list[str]:
    """The first line says in words what the colour says."""
    status = re.sub("[-_]", " ", (node.status or "").removeprefix("dependency-"))
    heading = _OUTSIDE.get(node.kind) or (status if node.kind == "package" else f"needs a human ({status})")
    lines = [heading.upper()]
    for ref, title in node.issues[:_ISSUES_SHOWN]:
        lines.append(f"{ref} {cut(_NOT_XML.sub('?', safe(title or '')), _TITLE_WIDTH)}".rstrip())
    if len(node.issues) > _ISSUES_SHOWN:
        lines.append(f"and {len(node.issues) - _ISSUES_SHOWN:,} more")
    return lines


def _mermaid_text(text: str) -> str:
    return _MERMAID_SYNTAX.sub(_mermaid_entity, _MERMAID_MARKS.sub(_WORD_JOINER, text))


def _mermaid_entity(match: re.Match[str]) -> str:
    return f"#{ord(match[0])};"


def _dot_text(text: str) -> str:
    return text.translate(_DOT_ESCAPES)
