"""Headings and labels, such as "Depends on:", which give a direction to the references under or after them."""

from __future__ import annotations

import re
from functools import lru_cache

from dsh_plan.backlog import StatementKind
from dsh_plan.evidence.prose.grammar import pattern

_THINGS = r"(?:issues?|tickets?|tasks?|prs?|work|items?)"
_JA_THINGS = r"(?:(?:する|している|の)?(?:サブ|子)?(?:issues?|イシュー|タスク|チケット|作業|課題|pr|もの))"
_ZH_THINGS = r"(?:的?(?:issues?|任务|任務|问题|工作|项|項|事项))"

_LABELS: tuple[tuple[StatementKind, str], ...] = (
    ("waits", r"(?:this (?:issue |task )?)?(?:is )?(?:blocked[ _-]?(?:by|on)|(?:depends?|dependent)[ _-]?(?:up)?on)"),
    ("waits", r"depends|blocked|requires|needs|after|wait(?:s|ing)?[ -](?:on|for)|awaiting|gated (?:by|on)|stacked on"),
    (
        "waits",
        r"(?:(?:hard|direct|blocking|upstream|issue|task|open|known|remaining|current) )?"
        r"(?:dependenc(?:y|ies)|deps?|pre-?req(?:uisite)?s?|blockers?|predecessors?)",
    ),
    ("waits", rf"(?:blocking|prerequisite|required) {_THINGS}|(?:do|start|comes?) after"),
    (
        "waits",
        r"(?:(?:must|needs? to|has to|to) )?(?:be )?"
        r"(?:land|merged?|done|do|close[d]?|finish(?:ed)?|completed?|required|needed) (?:first|before this)",
    ),
    (
        "waits",
        rf"依存(?:先|関係)?{_JA_THINGS}?|前提(?:条件|となる)?{_JA_THINGS}?|先行{_JA_THINGS}|ブロッカー|ブロック(?:元|要因)|待ち|着手条件",
    ),
    (
        "waits",
        rf"(?:前置)?(?:依赖|依賴)(?:于|於|关系|關係)?{_ZH_THINGS}?|前置(?:条件|條件)?{_ZH_THINGS}?|阻塞(?:于|於|项)|被阻塞于?",
    ),
    ("blocks", r"(?:this (?:issue |task )?)?(?:blocks|unblocks|is blocking)|blocking|dependents|depended (?:up)?on by"),
    (
        "blocks",
        rf"(?:required|needed)[ -](?:by|for)|(?:blocker|prerequisite|dependency) (?:for|of)"
        rf"|blocked {_THINGS}|{_THINGS} blocked by this",
    ),
    (
        "blocks",
        rf"(?:(?:この|本)(?:issue|タスク)が)?ブロック(?:先|対象|する|している){_JA_THINGS}?|被依存|後続{_JA_THINGS}|阻塞了?|被(?:依赖|依賴)",
    ),
)
_ORNAMENT = re.compile(r"^[\W\d_]+|\W+$|¤| (?:the following|these)(?: \w+)?$")
_ALTERNATIVES = re.compile(r" ?(?:/|&|\band\b|・|,) ?")
_MAX_LENGTH = 60

# Words with which an entry under such a label says that it is no dependency after all.
NO_DEPENDENCY = re.compile(
    r"\b(?:related|relates|see also|see|similar|alongside|parallel|either|any order|independent\w*|optional\w*|soft|"
    r"nice to have|not (?:a |strictly |really )?(?:block\w*|required|needed|hard|dependency|necessary)|non-?blocking|"
    r"no longer|for (?:context|reference)|fyi|part of|parent|supersede\w*|duplicate|maybe|possibly|probably|might|"
    r"ideally|follow-?up|coordinate|overlaps?)\b|\?|\b(?:epic|umbrella|tracker|tracking issue) ?:"
    r"|関連|参考|参照|任意|並行|独立|不要|親|かも|相关|参考|可选|并行|父"
)
ALREADY_DONE = re.compile(
    r"^\W*(?:(?:already|now) )?(?:done|merged|closed|resolved|completed?|landed"
    r"|完了済?み?|済み?|マージ済み?|已完成|已合并)\W*$|[✅✔☑]"
)
# A heading that only sorts the entries of the section above it.
SUBDIVISION = re.compile(r"(?:upstream|internal|external|required|hard|direct|issues?|this repo|other repos?)\W*")
NOTHING = re.compile(r"\W*(?:none|nothing|n/a|no\b|特?に?(?:なし|無し|ありません)|[无無没])")


def direction_of(label: str) -> StatementKind | None:
    """The direction that a label gives, if all of it means the same: "Dependencies / Related" gives none."""
    if len(label) > _MAX_LENGTH:
        return None
    kinds = set(map(_direction, _ALTERNATIVES.split(_ORNAMENT.sub("", _ORNAMENT.sub("", label)))))
    return kinds.pop() if len(kinds) == 1 else None


@lru_cache(maxsize=1024)
def _direction(part: str) -> StatementKind | None:
    return next((kind for kind, words in _LABELS if pattern(words).fullmatch(part)), None)
