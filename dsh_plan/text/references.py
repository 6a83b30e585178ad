"""How people name an issue: `#12`, `GH-12`, `owner/repo#12` or its URL."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dsh_plan.model import GITHUB_COM, Ref

_NUMBER = r"[1-9][0-9]{0,8}"
_REPO = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/[A-Za-z0-9_.-]{1,100}"
# ASCII without spaces, brackets, quotes, "|", "," and ";". A class of all that is left out takes 20 ms to compile.
_URL_END = r"[\0-\x08\x0e-\x1b!#-&*+\--:=?-Z\\^-{}~\x7f]*(?<![.:!?*_~])"
URL = re.compile(rf"https?://{_URL_END}", re.IGNORECASE | re.ASCII)
REFERENCE = re.compile(
    rf"""
      https?://(?:www\.)?(?P<host>[a-z0-9.:-]{{1,260}})/(?P<url_repo>{_REPO})/(?:issues|pulls?)/(?P<url_number>{_NUMBER})
      (?![a-z0-9])(?:(?=[/\#?]){_URL_END})?
    | (?<![a-z0-9_&/\#\\.-])
      (?: (?P<repo>{_REPO})\# | (?:issue|pr)?\# | gh- | (?:issue|pr|pull\ request)\ )(?P<number>{_NUMBER})
      (?![a-z0-9_%]|\.[0-9])
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_CLOSING_WORD = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?: ?:[ \t]*|[ \t]+)\Z", re.IGNORECASE | re.ASCII
)


@dataclass(frozen=True, slots=True)
class RepoNames:
    """The repo that a text belongs to. A renamed repo has two names, `owner/name` in lower case."""

    names: tuple[str, ...] = ()
    host: str = GITHUB_COM

    def ref(self, number: int, repo: str | None = None) -> Ref:
        return Ref(number, "" if not repo or repo.lower() in self.names else repo.lower())

    def resolve(self, reference: re.Match[str]) -> Ref | None:
        """What a match of `REFERENCE` names; None if it is on another host, or its repo has no valid name."""
        repo = reference["repo"] or reference["url_repo"]
        if (reference["host"] or self.host).lower() != self.host or (repo or "").endswith(("/.", "/..")):
            return None
        return self.ref(int(reference["number"] or reference["url_number"]), repo)


def named_numbers(text: str, repo_names: RepoNames) -> list[int]:
    """The issues and pull requests of this repo that a text names, each once and in order."""
    refs = map(repo_names.resolve, REFERENCE.finditer(text))
    return list(dict.fromkeys(ref.number for ref in refs if ref and not ref.repo))


def closed_by(text: str, repo_names: RepoNames) -> list[int]:
    """The issues of this repo that GitHub's closing words name. Each word closes one issue."""
    numbers: dict[int, None] = {}
    for reference in REFERENCE.finditer(text):
        ref = repo_names.resolve(reference)
        spelled_out = (
            reference[0][0].isalpha() and not reference["repo"] and reference[0][:2].lower() in ("is", "pr", "pu")
        )
        follows_word = _CLOSING_WORD.search(text, max(0, reference.start() - 20), reference.start())
        if ref and not ref.repo and follows_word and not spelled_out:
            numbers[ref.number] = None
    return list(numbers)
