"""The words of the plans and the checklist, in the languages that a source may have."""

from __future__ import annotations

import re

from dsh_plan.text.visible import spoken

LANGUAGES = ("en", "ja", "zh")
_WORDS = {
    "requirements": ("Requirements", "要件", "需求"),
    "review": ("Review decisions", "レビューの指示", "评审意见"),
    "order": ("Place in the batch", "実施順序", "实施顺序"),
    "constraints": ("Constraints on all modules", "全モジュール共通の制約", "所有模块的共同约束"),
    "notes": ("Notes", "メモ", "备注"),
    "obsolete": ("Obsolete", "廃止", "已废弃"),
    "checklist": ("Checklist", "チェックリスト", "检查清单"),
    "layer": ("Layer {}", "レイヤー {}", "第 {} 层"),
    "overrules": (
        "These overrule the requirements, and a later one overrules an earlier.",
        "以下は要件より優先します。食い違う場合は後の指示に従います。",
        "以下意见优先于需求；如有冲突，以靠后的为准。",
    ),
    "review item": ("Review (overrules the source): ", "レビュー（要件より優先）: ", "评审（优先于需求）："),
    "beside": ("(on: {})", "（対象: {}）", "（针对：{}）"),
    "ticked": (
        "This module is ticked or struck out in the requirements. Do not build it.",
        "このモジュールは要件で完了または取り消しとされています。実装しないでください。",
        "此模块在需求中已标记为完成或已划掉，请勿实现。",
    ),
    "removed": (
        "This module is obsolete: it is no longer in the requirements. Do not build it.",
        "このモジュールは要件から外れたため、廃止しました。実装しないでください。",
        "此模块已从需求中移除，现已废弃，请勿实现。",
    ),
    "kind": ("Kind: {}", "種別: {}", "类型：{}"),
    "depends_on": ("Builds on: {}", "先行モジュール: {}", "先行模块：{}"),
    "blocks": ("Followed by: {}", "後続モジュール: {}", "后续模块：{}"),
    "owns": (
        "This module owns the shared change to {0}.",
        "{0} の共通の変更は、このモジュールが担当します。",
        "{0} 的共同改动由本模块负责。",
    ),
    "borrows": (
        "{1} owns the shared change to {0}; add only what this module needs.",
        "{0} の共通の変更は {1} が担当します。このモジュールに必要な分だけを追加してください。",
        "{0} 的共同改动由 {1} 负责；这里只添加本模块所需的部分。",
    ),
}


def say(key: str, language: str, *values: object) -> str:
    return _WORDS[key][LANGUAGES.index(language) if language in LANGUAGES else 0].format(*values)


def spellings(key: str) -> tuple[str, ...]:
    return _WORDS[key]


def language_of(text: str) -> str:
    """By the prose alone. A few quoted words of another language do not count."""
    if text.isascii():
        return "en"
    prose = "\n".join(line for _, lines in spoken(text) for line in lines)
    kana, han = len(re.findall("[ぁ-ゖァ-ヺｦ-ﾝ]", prose)), len(re.findall("[一-鿿]", prose))
    if kana + han <= len(re.findall("[A-Za-z]{2,}", prose)):
        return "en"
    return "ja" if kana * 20 > han else "zh"
