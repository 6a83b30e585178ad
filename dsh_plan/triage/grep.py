"""The identifiers that an issue names, and how far they reach in the tracked files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsh_plan.decision.wire import without_secrets
from dsh_plan.gitrepo.git import run_git
from dsh_plan.model import Json
from dsh_plan.text.markdown import inline_spans, leaves
from dsh_plan.text.untrusted import without_hidden

_MOST_IDENTIFIERS = 30
_SHORTEST, _LONGEST = 3, 80
# Windows allows a command 32,767 characters.
_FILES_AT_ONCE = 100
_NO_MATCH = 1

_URL = re.compile(r"https?://\S+|<[a-z]+ [^<>]*>")
_WORD = re.compile(r"\b[A-Za-z_]\w*(\()?", re.ASCII)
_CODE_LIKE = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z][a-z]|[a-z]{2}[A-Z]|^_+[A-Za-z]")
_ONE_NAME = re.compile(r"(?:\w+(?:\.|::|#|->))*([-$@]{0,2}[A-Za-z_][\w-]*)(?:\(.*\))?", re.ASCII)
# Keywords, file endings and products stand in too many files to say anything of one issue.
_EVERYWHERE = re.compile(
    r"true|false|null|none|nil|undefined|self|this|int|str|string|bool|boolean|number|list|dict|any|for|not|and|def"
    r"|class|const|let|var|async|await|return|import|main|master|error|json|ya?ml|toml|txt|html|css|[jt]sx|[cm]js|vue"
    r"|exe|log|lock|x86_64|github|gitlab|javascript|typescript|macos|iphone|ipad|powershell|postgresql|mysql|graphql"
    r"|openai|openapi|linkedin|youtube|websockets?|node_modules",
    re.IGNORECASE,
)
_WRITES = (
    "(^|[^[:alnum:]])(write|save|persist|insert|upsert|update|delete|destroy|unlink|commit|emit|publish|dispatch"
    "|send|enqueue|broadcast|notify|post|put|setitem)([A-Z_][[:alnum:]_]*)?!?[(]"
    "|(insert into|delete from|alter table|update [[:alnum:]_]+ set) "
)
_GREP = ("grep", "--no-color", "--no-recurse-submodules", "--no-textconv", "-I", "-l", "-z")


def identifiers(title: str, body: str) -> list[str]:
    """Names in backticks, then words shaped like code; and only failing those, such words in code blocks."""
    # A piece of a key looks like a name, and by itself would no longer be recognised as a secret.
    text = without_secrets(f"# {' '.join(title.split())}\n\n{without_hidden(body)}")
    marked: list[str] = []
    prose: list[str] = []
    pasted: list[str] = []
    for leaf in leaves(text):
        is_code = leaf.kind in ("fence", "indented", "pre")
        (pasted if is_code else prose).extend(_code_like(text[leaf.start : leaf.end]))
        for _, start, end in () if is_code else inline_spans(text, leaf.start, leaf.end):
            if name := _ONE_NAME.fullmatch(text[start:end].strip("` ")):
                marked.append(name[1])
    return _usable([*marked, *prose]) or _usable(pasted)


def reach(root: Path, names: Sequence[str]) -> Json | None:
    """None where git cannot search."""
    # After -e and with -F, a name is never an option or a pattern.
    wanted = [word for name in names for word in ("-e", name)]
    hit = _files(root, [*_GREP, "-F", "-w", *wanted, "--", ".", ":(exclude)tmp/issues"]) if names else []
    if hit is None:
        return None
    writing = 0
    for at in range(0, len(hit), _FILES_AT_ONCE):
        paths = [f":(literal){path}" for path in hit[at : at + _FILES_AT_ONCE]]
        writing += len(_files(root, [*_GREP, "-E", "-i", "-e", _WRITES, "--", *paths]) or ())
    return {"identifiers": list(names), "files_hit": len(hit), "files_with_writes": writing}


def _files(root: Path, arguments: list[str]) -> list[str] | None:
    status, out, _ = run_git(root, arguments)
    return None if status not in (0, _NO_MATCH) else sorted(set(out.split("\0")) - {""})


def _code_like(text: str) -> Iterator[str]:
    text = _URL.sub(" ", text)
    for word in _WORD.finditer(text):
        name = word[0].rstrip("(")
        if _CODE_LIKE.search(name) or (word[1] and text.startswith(")", word.end())):
            yield name


def _usable(names: list[str]) -> list[str]:
    fit = (name for name in names if _SHORTEST <= len(name) <= _LONGEST and not _EVERYWHERE.fullmatch(name))
    return list(dict.fromkeys(fit))[:_MOST_IDENTIFIERS]
