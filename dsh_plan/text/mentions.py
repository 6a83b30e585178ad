"""Which of a checkout's files and folders a text names, anywhere in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from dsh_plan.text.globs import covers, is_glob

# Widest first: a name may hold spaces, brackets or Japanese, and each of those may also just stand beside a name.
_CANDIDATES = (
    re.compile(r"(?<=`)[^`\n]{1,300}(?=`)"),
    re.compile(r"[\w./\\@+*\[\]()$~-]+"),
    re.compile(r"[\w./\\@+\[\]$~-]+", re.ASCII),
    re.compile(r"[\w./\\@+~-]+"),
)
_URL = re.compile(r"https?://[^\s<>()`\"'#?]+")
_GOES_ON = re.compile(r"/[*?{\[(]")
_ROOTED = re.compile(r"/|~/|\.\./|[ab]/")
_INSTALLED = re.compile(r"/(?:node_modules|site-packages|dist-packages|vendor)/")
_WITHOUT_SUFFIX = re.compile(r"[A-Z]\w*file|[A-Z]{6,}")
_MOST_GLOBS, _LONGEST = 20, 300


class Tree:
    """Paths from the root, with `/`."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = set(files)
        self._folders: set[str] = set()
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._files:
            folder, _, name = path.rpartition("/")
            self._by_name[name].append(path)
            while folder and folder not in self._folders:
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def named_in(self, text: str, repo: str) -> dict[str, str]:
        """Each path, in the order of the text, and how it was typed. Only links into `repo` (`owner/name`) count."""
        found = [(url.start(), path, url[0]) for url in _URL.finditer(text) if (path := self._linked(url[0], repo))]
        text, globs = _URL.sub(lambda url: " " * len(url[0]), text), 0
        for pattern in _CANDIDATES:
            taken = list(text)
            for match in pattern.finditer(text):
                typed = match[0].rstrip(".")
                globs += is_glob(typed) and "/" in typed
                is_whole = len(typed) <= _LONGEST and not _GOES_ON.match(text, match.end() - 1)
                if is_whole and (path := self._resolve(typed, may_glob=globs <= _MOST_GLOBS)):
                    found.append((match.start(), path, typed))
                    taken[match.start() : match.end()] = " " * len(match[0])
            text = "".join(taken)
        paths: dict[str, str] = {}
        for _, path, typed in sorted(found):
            paths.setdefault(path, typed)
        return paths

    def _linked(self, url: str, repo: str) -> str | None:
        inside = re.search(rf"/{re.escape(repo)}/(?:blob|tree|blame|raw)/(.+)", unquote(url[:2000]), re.IGNORECASE)
        tails = _tails(inside[1].rstrip(".,/")) if inside else ()
        return next((tail for tail in tails if tail in self._files or tail in self._folders), None)

    def _resolve(self, typed: str, may_glob: bool) -> str | None:
        path = typed.replace("\\", "/")
        if "/" not in path and "." not in path and not _WITHOUT_SUFFIX.fullmatch(path):
            return None
        path = path.removeprefix("./").rstrip("/")
        if path in self._files or path in self._folders:
            return path
        if is_glob(path):
            # A glob that starts with a star may as well be bold text.
            usable = may_glob and path.partition("/")[0] in self._folders
            return path if usable and any(covers(path, file) for file in self._files) else None
        if _ROOTED.match(path):
            # From a stack trace or a diff. A bare name at the end of a long path is too little to go by.
            tails = (tail for tail in _tails(path) if "/" in tail or path.count("/") == 1)
            return None if _INSTALLED.search(path) else next((tail for tail in tails if tail in self._files), None)
        same_name = self._by_name.get(path.rpartition("/")[2], ())
        endings = [file for file in same_name if file.endswith(f"/{path}")]
        return endings[0] if len(endings) == 1 else None


def _tails(path: str) -> Iterator[str]:
    while path := path.partition("/")[2]:
        yield path
