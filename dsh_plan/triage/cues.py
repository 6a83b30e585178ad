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


_COSMETIC = (
    r"typos?|misspel\w+|spelling|wording|broken link|dead link|docstring|^\W*(?:docs?|readme)(?=\W*[:(\]])"
    r"|(?:in|update|fix) (?:the )?(?:readme|changelog|docs)|good first issue",
    "誤字|脱字|タイポ|文言|表記ゆれ|错别字|拼写|文案",
)

CUES = (
    Cue(LOCAL, 4, 0, *_COSMETIC),
    Cue(EFFECTS, -3, 0, *_COSMETIC),
    Cue(DESIGN, -2, 0, *_COSMETIC),
    Cue(VAGUE, -3, 0, *_COSMETIC),
    Cue(
        LOCAL,
        3,
        0,
        r"tooltip|placeholder|help text|(?:error|log|warning) message|colou?rs?|contrast|padding|margin|misalign\w*"
        r"|icon|font|bump|off.by.one|hard.?coded|trivial|cosmetic",
        "余白|配色|アイコン|颜色|图标|字体|对齐",
    ),
    Cue(
        LOCAL, 2, 2, r"one.lin(?:e|er)|single.line (?:fix|change)|(?:small|tiny|simple|minimal|trivial) (?:fix|change)"
    ),
    Cue(LOCAL, 1, 1, r"root cause", "根因|根本原因"),
    Cue(LOCAL, 1, 1, r"(?:suggested|proposed|possible) fix|^fix", "修正案|修复建议|建议修复"),
    Cue(LOCAL, 2, 1, r"renam\w+|unused", "リネーム|重命名"),
    Cue(LOCAL, 2, 0, r"missing|incorrect|wrong|outdated|says|misleading", "过时|误导|誤り"),
    Cue(
        LOCAL,
        -3,
        -1,
        r"across (?:all|the)|everywhere|end.to.end|refactor\w*|all (?:modules|packages|services|callers)",
        "全体|横断|リファクタ|重构",
    ),
    Cue(LOCAL, -1, -1, r"intermittent\w*|randomly|flaky|sometimes|hangs?|freez\w+|leaks?", "たまに|偶发|偶尔|卡死"),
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
    Cue(
        DESIGN,
        4,
        0,
        r"rfc|re-?design|re-?architect\w*|overhaul|^\W*(?:design|rewrite|spike|decide|evaluate|explore)|roadmap"
        r"|needs?.(?:design|decision)|architecture|(?:plugin|extension) system",
        "再設計|刷新する|設計|検討|架构|重新设计",
    ),
    Cue(DESIGN, 2, 0, r"proposal|discussion|framework|strategy|platform|protocol|multi.(?:tenant|agent|user)", "提案"),
    Cue(
        DESIGN,
        2,
        2,
        r"open questions?|undecided|tbd|which approach|decide (?:whether|between|how)",
        "未定|待定",
    ),
    Cue(
        DESIGN,
        1,
        1,
        r"(?:option|approach) (?:b|2)|trade.?offs?|(?:two|three|several|possible) (?:options|approaches)",
        "案 ?[b2]|方案 ?[b2二]|トレードオフ",
    ),
    Cue(DESIGN, 2, 1, r"breaking change|new (?:architecture|data model|subsystem|service)", "破壊的変更"),
    Cue(
        VAGUE,
        2,
        0,
        r"improve\w*|better|nicer|optimi[sz]e|clean ?up|rethink|misc\w*|various|ideas?|thoughts|feedback|somehow",
        "改善|いい感じ|なんとか|优化|体验",
    ),
    Cue(
        VAGUE,
        4,
        0,
        r"(?:several|multiple|various|some|a few) (?:\w+ )?(?:issues|bugs|problems|suggestions|improvements|requests)",
        "(?:一些|几个|几点|多个|若干).{0,6}(?:问题|建议|需求)|いくつかの",
    ),
    Cue(VAGUE, 1, 1, r"not sure (?:what|how|if|whether)|or something|needs?.(?:more.)?info", "よくわからない|不确定"),
    Cue(
        VAGUE,
        -2,
        -2,
        r"acceptance|done when|definition of done|expected|steps to reproduce|repro(?:duction)?|should|assert",
        "受け入れ|完了条件|期待|再現手順|验收|预期|期望|复现",
    ),
    Cue(
        UI,
        3,
        1,
        r"[gt]?ui|ux|css|layout|buttons?|screens?|dialog|modal|sidebar|themes?|dark mode|panel|dashboard|pages?",
        "画面|ボタン|界面|按钮|页面",
    ),
    Cue(UI, 2, 1, r"render\w*|display\w*|scroll\w*|click\w*|icon|colou?rs?|tooltip|font", "表示|显示|渲染|滚动"),
)
