"""What Graphviz and Mermaid themselves make of the diagrams."""

import random
import re
import shutil
import subprocess
from json import loads
from xml.etree import ElementTree

import pytest

from dsh_plan.cli.cells import safe
from dsh_plan.cli.commands.graph import as_dot, as_mermaid
from dsh_plan.plan.diagram import diagram_of
from tests.support.backlogs import issue, overrides, plan_of, pull_request, touching
from tests.support.programs import needs
from tests.support.user import PROJECT

MERMAID = PROJECT / "tests/support/mermaid"
HAS_MERMAID = shutil.which("node") and (MERMAID / "node_modules/mermaid").exists()
PIECES = (
    *"\"'`#;:|&<>[](){}\\*_~@%$ \t\n\r\0\x1b\x7f\x85\u202e",
    *('"]', '")', "-->", "%%", "%%{init: {}}%%", "<b>x</b>", "<br>", "&amp;", "&#35;", "#quot;", "#35;", "end"),
    *("\\N", "\\G", "\\n", "\\l", '\\"', "$$x$$", "**a**", "`a`", "[a](b)", "www.example.com", "a@example.com"),
    *("direction TB", "style a fill:#f00;", "classDef", "click", "accTitle: a", "fa:fa-car", ":::done", "@{", "---"),
    *("日本語の題、「引用」", "\u3000", "é", "🎉", "ﬂ°lt¶ß"),
)


def read_by_dot(diagram):
    svg = ElementTree.fromstring(_run(["dot", "-Tsvg"], as_dot(diagram)))
    nodes, edges = {}, []
    for group in svg.iterfind(".//{*}g"):
        name = group.findtext("{*}title")
        if group.get("class") == "node":
            nodes[name] = "\n".join(line.text for line in group.iterfind("{*}text"))
        elif group.get("class") == "edge":
            edges.append([*name.split("->"), group.find("{*}path").get("stroke-width") == "3"])
    return nodes, edges


def read_by_mermaid(diagram):
    seen = loads(_run(["node", MERMAID / "read.js"], as_mermaid(diagram)))
    assert set(seen["tags"]) <= {"p"}
    return seen["nodes"], seen["edges"]


def _run(command, text):
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


@pytest.fixture(
    params=[
        pytest.param(read_by_dot, marks=needs("dot")),
        pytest.param(read_by_mermaid, marks=pytest.mark.skipif(not HAS_MERMAID, reason="Mermaid is not installed")),
    ]
)
def read(request, home):
    return request.param


def ink(text):
    """Renderers break lines where they like."""
    return re.sub(r"[\s\u2060]", "", text)


def edges_of(diagram):
    return sorted([edge.blocker, edge.waiter, edge.on_longest_chain] for edge in diagram.edges)


def test_any_title_comes_back_as_text(read):
    rng = random.Random(0)
    titles = dict(enumerate([*PIECES, *("".join(rng.choices(PIECES, k=5)) for _ in range(80))], 1))
    diagram = diagram_of(plan_of(*(issue(n, title=title, blocked_by=[n // 2]) for n, title in titles.items())))
    nodes, edges = read(diagram)
    expected = {f"wp-{n}": ink(f"#{n} {safe(title)}") for n, title in titles.items()}
    assert {name: ink(text.partition("\n")[2]) for name, text in nodes.items()} == expected
    assert sorted(edges) == edges_of(diagram)
    assert len(edges) == len(titles) - 1


def test_each_box_says_what_it_is(read):
    plan = plan_of(
        *(issue(number) for number in (1, 2, 3)),
        issue(4, blocked_by=[1, 5, 7, "octo/my.lib--x#1"]),
        issue(5, blocked_by=[6]),
        issue(6, blocked_by=[5]),
        pull_request(7),
        told=overrides(started=[[2]], done=[[3]]),
        elsewhere={"octo/my.lib--x#1": "open"},
    )
    nodes, edges = read(diagram_of(plan))
    assert {name: text.lower().split("\n") for name, text in nodes.items()} == {
        "wp-1": ["ready", "#1"],
        "wp-2": ["in progress", "#2"],
        "wp-3": ["done", "#3"],
        "wp-4": ["blocked", "#4"],
        "issue-5": ["needs a human (cycle)", "#5"],
        "issue-6": ["needs a human (cycle)", "#6"],
        "pr-7": ["pull request", "#7"],
        "other-1": ["another repo", "octo/my.lib--x#1"],
    }
    assert sorted(edges) == edges_of(diagram_of(plan))


def test_a_huge_package_with_huge_titles_is_cut_short_among_many_small_ones(read):
    huge = (touching(n, "a.py", title="\uffff" + "long " * 5000) for n in range(1, 11))
    plan = plan_of(*huge, *(touching(n, f"{n}.py") for n in range(11, 51)), settings={"maxPackageSize": 10})
    nodes, _ = read(diagram_of(plan))
    label = max(nodes.values(), key=len)
    assert (len(nodes), label.count("..."), label.split("\n")[-1]) == (41, 8, "and 2 more")


def test_an_empty_plan_is_a_valid_diagram(read):
    assert read(diagram_of(plan_of())) == ({}, [])
