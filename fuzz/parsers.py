"""One function for each parser. It takes any text, and raises only if the parser has a bug."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from dsh_plan.batch.source import read_source
from dsh_plan.block import parse_block, render_block
from dsh_plan.block.placing import with_block
from dsh_plan.drafts.front_matter import read_draft
from dsh_plan.errors import DshPlanError
from dsh_plan.evidence.files import named_files
from dsh_plan.evidence.prose import read_statements
from dsh_plan.evidence.reading import read_body
from dsh_plan.gitrepo.urls import parse_repo, parse_url
from dsh_plan.hooks.closing import find_closings
from dsh_plan.hooks.message import Conventions
from dsh_plan.lint.checks import LintFacts
from dsh_plan.lint.fix import fix_bytes
from dsh_plan.lint.linter import lint_bytes
from dsh_plan.lint.rules import with_warnings
from dsh_plan.lint.typos import TrackedFiles
from dsh_plan.model import Block, Ref
from dsh_plan.settings.check import check
from dsh_plan.settings.document import read_document
from dsh_plan.similar.terms import body_lines, terms_of
from dsh_plan.text.markdown import inline_spans, leaves, unix_lines
from dsh_plan.text.references import RepoNames, closed_by
from dsh_plan.text.untrusted import fenced, without_hidden

REPO_NAMES = RepoNames(("acme/shop",))
FACTS = LintFacts(TrackedFiles(["src/auth/token.ts", "README.md"]), frozenset({"auth"}))


def block(text: str) -> None:
    """A fix keeps the values, and leaves nothing more to fix."""
    data = text.encode()
    report = lint_bytes(data, missing_block="warning")
    assert all(one.line > 0 and one.column > 0 for one in with_warnings(report, FACTS, {}).findings)
    if report.block:
        with suppress(DshPlanError):
            assert parse_block(render_block(report.block)) == report.block
    if fixed := fix_bytes(data):
        assert lint_bytes(fixed[0]).block == report.block
        assert fix_bytes(fixed[0]) is None


def placing(text: str) -> None:
    own = Block(("auth",), "S")
    with suppress(DshPlanError):
        assert parse_block(with_block(text, own)) == own


def markdown(text: str) -> None:
    """Leaves stand in order, and inline spans inside them."""
    text, reached = unix_lines(text), 0
    for leaf in leaves(text):
        assert reached <= leaf.start <= leaf.end <= len(text)
        reached = leaf.end
        assert all(leaf.start <= start < end <= leaf.end for _, start, end in inline_spans(text, leaf.start, leaf.end))


def prose(text: str) -> None:
    text = unix_lines(text)
    assert all(one.ref is None or one.ref.number > 0 for one in read_statements(text, REPO_NAMES, 9))
    named_files(text)


def facts(text: str) -> None:
    """An issue is neither its own parent nor its own part."""
    reading = read_body(text, REPO_NAMES, 9, False, text[-256:])
    assert reading.parent != 9
    assert Ref(9) not in reading.parts + reading.ticked


def remote(text: str) -> None:
    """No host holds credentials, and a repo reads back from its name."""
    address = parse_url(text)
    assert not address or "@" not in address.host + address.path
    if repo := parse_repo(text, "github.com"):
        assert "/" not in repo.owner + repo.name + repo.host
        assert repo.name not in (".", "..")


def message(text: str) -> None:
    """What is dropped moves no line."""
    text = unix_lines(text)
    for prefix in ("#", "auto"):
        kept = Conventions(prefix, drops_comments=True, encoding=None).as_committed(text)
        assert all(line in ("", typed) for line, typed in zip(kept.split("\n"), text.split("\n"), strict=False))
    closings = {REPO_NAMES.resolve(one.reference) for one in find_closings(text)}
    assert {REPO_NAMES.ref(number) for number in closed_by(text, REPO_NAMES)} <= closings


def front_matter(text: str) -> None:
    with suppress(DshPlanError):
        assert read_draft(text, "a.md").title


def settings(text: str) -> None:
    with suppress(DshPlanError):
        check(read_document(text, "a.yaml"), "a.yaml")


def requirements(text: str) -> None:
    with suppress(DshPlanError):
        assert read_source(text, "a.md").modules


def untrusted(text: str) -> None:
    """No text gets out of its fence."""
    assert [leaf.kind for leaf in leaves(fenced(without_hidden(text)))] == ["fence"]


def similarity(text: str) -> None:
    assert all(terms_of(text, body_lines(text)).frequencies())


_BLOCK = "<!-- dsh-plan\nv: 1\nareas: [auth]\nsize: M\n"

# Each parser, and the start of a text that takes it to its deepest part.
PARSERS: dict[str, tuple[Callable[[str], None], str]] = {
    "block": (block, f"{_BLOCK}files: [a.ts, 'b/{{c,d}}']  # two\ndependsOn:\n  - #12\nacceptance: It works\n-->\n"),
    "placing": (placing, f"Text\n\n{_BLOCK}files: "),
    "markdown": (markdown, "# A\n\n- b `c`\n  > d <!-- e -->\n\n```\nf\n```\n"),
    "prose": (prose, "Files: `a.ts`\n\nBlocked by #1 (the parser), and #2.\n\n## Depends on\n\n"),
    "facts": (facts, "Part of #1\n\n### Priority\n\nHigh\n\n## Files to modify\n- a.ts\n\n## Sub-tasks\n- [ ] #2 "),
    "remote": (remote, "ssh://git@github.com:22/acme/shop.git"),
    "message": (message, f"Closes #1, #2\n# {'-' * 24} >8 {'-' * 24}\nFixes acme/shop#3 "),
    "front-matter": (front_matter, "---\ntitle: 'A'\nlabels: [a, b]\nafter:\n  - c\n---\n# B\n"),
    "settings": (settings, "maxPackageSize: 4\nrules:\n  size-large: off\nareas: [a, b]\ndrafts: "),
    "requirements": (requirements, "# Shop\n\n## Cart\n\nIn `a.py`.\n\n## Pay\n\nDepends on: Cart\n"),
    "untrusted": (untrusted, "a <!-- b -->\n\n[c]: # (d)\n"),
    "similarity": (similarity, "[bug] Carts 1.2 の ![a](b)\n"),
}
