"""The wording that the heuristic listens for, in English, Japanese and Chinese."""

from __future__ import annotations

import re
from dataclasses import dataclass

LOCAL, EFFECTS, DESIGN, VAGUE, UI = (
    "is_local_change",
    "touches_side_effects",
    "requires_design_choice",
    "ac_is_ambiguous",
    "has_ui_change",
)


@dataclass(frozen=True, slots=True)
class Cue:
    """The points for a question if the title or a label has the words; or else if the body has."""

    question: str
    in_title: int
    in_body: int
    english: str
    other: str = ""

    def find(self, text: str) -> str | None:
        pattern = rf"(?<![a-z0-9_])(?:{self.english})(?![a-z0-9_])" + (f"|{self.other}" if self.other else "")
        found = re.search(pattern, text)
        return found[0] if found else None


_TYPO = (r"typos?|misspel\w+|spelling|wording|broken link|dead link", "誤字|脱字|タイポ|文言|表記ゆれ|错别字|拼写|文案")
_DOCS = r"docstring|^\W*(?:docs?|readme)(?=\W*[:(\]])|(?:in|update|fix) (?:the )?(?:readme|changelog|docs)"
# The points at which one clue is enough for S.
SMALL = 4

CUES = (
    # Each of these beat always answering M on real fixes. Measure a new one as docs/triage.md describes.
    Cue(LOCAL, SMALL, 0, *_TYPO),
    Cue(
        LOCAL,
        SMALL,
        0,
        r"tooltip|placeholder|help text|(?:error|log|warning) message|colou?rs?|contrast|padding|margin|misalign\w*"
        r"|icon|font|bump|off.by.one|hard.?coded|trivial|cosmetic",
        "余白|配色|アイコン|颜色|图标|字体|对齐",
    ),
    Cue(LOCAL, SMALL, 0, r"missing|incorrect|wrong|outdated|says|misleading", "过时|误导|誤り"),
    Cue(LOCAL, SMALL, SMALL, r"root cause", "根因|根本原因"),
    Cue(LOCAL, SMALL, SMALL, r"(?:suggested|proposed|possible) fix|^fix", "修正案|修复建议|建议修复"),
    # These are no guess of size: such work needs care however small it is, unless only its description changes.
    Cue(EFFECTS, -3, 0, f"{_TYPO[0]}|{_DOCS}", _TYPO[1]),
    Cue(
        EFFECTS,
        3,
        1,
        r"migrat(?:e|es|ions?)|backfill|database|postgres\w*|sqlite|transactions?|persist(?:s|ed|ence)?|retention",
        "マイグレーション|データベース|永続|数据库|持久化|迁移",
    ),
    Cue(
        EFFECTS,
        3,
        2,
        r"data loss|corrupt(?:s|ed|ion)|overwrit(?:es|ten|ing)|wipes?"
        r"|(?:deletes?|loses?) (?:\w+ )?(?:files|data|history)",
        "データ消失|破損|上書き|数据丢失|误删|损坏",
    ),
    Cue(EFFECTS, 3, 1, r"payments?|refunds?|invoices?|billing|payouts?", "決済|課金|請求|支付|退款|扣费"),
    Cue(
        EFFECTS,
        3,
        1,
        r"credentials?|secrets?|passwords?|encrypt\w*|authori[sz]ation|authentication|rbac|vulnerabilit\w+"
        r"|(?:refresh|access|auth|bearer) tokens?|tokens? (?:refresh|rotation)|sandbox\w*"
        r"|(?:sql|crlf|command|header) injection|xss|csrf",
        "認証|認可|脆弱性|凭证|密钥|鉴权|漏洞",
    ),
    # Reports say in passing how their authors log in.
    Cue(EFFECTS, 2, 0, r"oauth|log ?in", "ログイン|登录"),
    Cue(EFFECTS, 2, 1, r"permissions?|security|^sec(?=:)|bypass(?:ed|es)?|approvals?", "権限|权限"),
    Cue(
        EFFECTS,
        3,
        1,
        r"webhooks?|outbox|message (?:queue|bus)|(?:sends?|sending) (?:an? )?e?mails?|audit (?:log|trail)"
        r"|(?:emit|publish)\w* (?:\w+ ){0,2}events?",
        "メール送信|发送邮件",
    ),
    Cue(EFFECTS, 2, 1, r"race condition|deadlock|concurrent writes?|idempoten\w+|rollback", "競合状態|竞态|死锁"),
    # Only a user's own criteria use these.
    Cue(
        UI,
        3,
        1,
        r"[gt]?ui|ux|css|layout|buttons?|screens?|dialog|modal|sidebar|themes?|dark mode|panel|dashboard|pages?",
        "画面|ボタン|界面|按钮|页面",
    ),
    Cue(UI, 2, 1, r"render\w*|display\w*|scroll\w*|click\w*|icon|colou?rs?|tooltip|font", "表示|显示|渲染|滚动"),
)
