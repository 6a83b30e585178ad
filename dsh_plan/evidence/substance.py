"""Whether a comment adds anything to its thread, and whether a body gives a developer something to work from."""

from __future__ import annotations

import re

# Quotations, commands to bots, hidden text, logins and the names of emoji.
_NOT_SAID = re.compile(r"^ {0,3}(?:>|/[a-z]).*|<!--(?s:.*?)(?:-->|\Z)|@[\w-]+|:[a-z_]{2,30}:", re.MULTILINE)
# Chinese and Japanese have no spaces, so there two characters count as a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]{2,}")
_CHORUS = re.compile(
    r"[+＋]\s?[1１]|👍|\b(?:same|too|also|as well|any ?(?:one|body)|updates?|news|progress|status|eta|bump\w*|ping"
    r"|still|stale|following|subscrib\w+|upvot\w+|second(?:ed)?|ditto|please|pl[sz]|love|waiting|thanks?)\b"
    r"|同问|同求|同样|一样|也遇到|进展|顶|催|谢谢|解决了吗|同じ|同様|進捗|ありがとう"
)
_FILLER = re.compile(
    r"about|again|all|am|an|and|any|are|at|be|been|bug|by|can|could|exact(?:ly)?|experienc\w+|facing|feature|fix(?:ed)?"
    r"|for|from|get(?:ting)?|great|guys|ha(?:s|ve|ving)|happen\w*|hello|here|hey|hi|in|is|issue|it|just|like|me|much|my"
    r"|need(?:ed)?|nice|no|not|of|on|one|open|our|plus|problem|really|see(?:ing)?|so|that|the|there|this|to|up|us|very"
    r"|was|we|what|when|will|with|would|yet|you|问题|遇到|这个|請問|请问|問題|です"
)
_WORDS_BESIDE_A_CHORUS = 4
_OPENING, _ENOUGH_TO_TELL = 200, 2000

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CONCRETE_WORDS = (
    *("```", "~~~", "to reproduce", "expected behavior", "expected behaviour", "expected result", "traceback"),
    *("再現手順", "复现步骤"),
)
# Code in a line, indented code, and the second step of a list.
_CONCRETE_MARKS = (re.compile(r"`\w"), re.compile(r"\n\n {4}\S"), re.compile(r"\n {0,3}2[.)] "))


def says_something(comment: str) -> bool:
    """False for "+1", "same here", "any update?" and the like."""
    # The opening of a long text mostly settles it. The cut may leave half a phrase, which is one word too many.
    opening = comment[:_OPENING].rpartition(" ")[0] if len(comment) > _OPENING else ""
    return _has_words(opening, 1 + _WORDS_BESIDE_A_CHORUS) or _has_words(comment, 1)


def _has_words(text: str, least: int) -> bool:
    text, in_chorus = _CHORUS.subn(" ", _NOT_SAID.sub(" ", text).strip()[:_ENOUGH_TO_TELL].lower())
    words = (word for word in _WORD.findall(text) if not _FILLER.fullmatch(word))
    return all(next(words, None) for _ in range(max(least, _WORDS_BESIDE_A_CHORUS if in_chorus else 0)))


def is_concrete(body: str) -> bool:
    """Whether it shows code, output or steps."""
    text = _HIDDEN.sub("", body).lower()
    return any(word in text for word in _CONCRETE_WORDS) or any(mark.search(f"\n{text}") for mark in _CONCRETE_MARKS)
