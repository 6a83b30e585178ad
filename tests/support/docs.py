"""The user's docs, and the names that they show in code formatting."""

import re

from tests.support.user import PROJECT

README = PROJECT / "README.md"
PAGES = [README, *sorted((PROJECT / "docs").rglob("*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides"]
USER_PAGES = [page for page in PAGES if page.name != "architecture.md"]

_FENCE = r"^```\w*\n((?s:.*?))^```$"


def read(name):
    return (PROJECT / "docs" / name).read_text("utf-8")


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def code_in(text):
    """Each code span, and each line of a fenced block."""
    pieces = re.finditer(rf"{_FENCE}|`([^`]+)`", text, re.MULTILINE)
    return [line for piece in pieces for line in ([" ".join(piece[2].split())] if piece[2] else piece[1].splitlines())]


def words_in(text):
    """The names and flags in a text's code, each whole."""
    return {word for code in code_in(text) for word in re.findall(r"[\w-]+", code)}


def passages(text):
    """Each paragraph and fenced block, and each table row or list item with the paragraph that leads to it."""
    found, lead = [], ""
    for part in _paragraphs(text):
        if part.lstrip().startswith(("|", "- ")):
            found += [f"{lead}\n{row}" for row in re.split(r"\n(?=[|-])", part.strip())]
        else:
            found.append(lead := part)
    return found


def _paragraphs(text):
    cuts = [cut.start() for cut in re.finditer(rf"{_FENCE}|\n\n", text, re.MULTILINE) if cut[1] is None]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
