"""What a heading says: its number, its title, its slug, and whether it names a constraint."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import Literal

from dsh_plan.text.forms import compatible

Role = Literal["constraint", "container", "contents", "module"]

MAX_SECTIONS, LONGEST_LINE = 5000, 2000

_MOST_CHARACTERS, _MOST_BYTES = 60, 150
_NUMBER = re.compile(
    r"(?:(?i:section|chapter|part|phase|step|module|feature|milestone|requirement) +(?P<named>\d+(?:\.\d+)*)\b[.:： ]"
    r"|(?P<id>(?:N?FR|REQ|US|UC)[- ]?\d+(?:\.\d+)*|[FR]-\d+|[FRM]\d+(?=[.:：]))[.:： ]"
    r"|第(?P<chapter>[\d一二三四五六七八九十]+)(?:部分|[章節节部])"
    r"|[(（](?P<bracketed>[\d一二三四五六七八九十]{1,3})[)）]"
    r"|§? ?(?P<dotted>\d{1,3}(?:[.．-]\d{1,3})*)[.．)）、:：](?!\d)"
    r"|§? ?(?P<bare>\d{1,2}(?:[.．-]\d{1,2})*) "
    r"|(?P<letter>[IVX]{1,5}|[A-Z])[.)] |(?P<han>[一二三四五六七八九十]{1,3})[、．.]|(?P<circled>[①-⑳])"
    r")[ :：–—-]*(?=\S)"
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_MARKUP = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)|</?(?:a|b|i|em|strong|span|code)\b[^<>]*>|\{#[\w-]+\}|\s#+$")
_CODE_OR_MARKUP = re.compile(rf"(?<!`)`([^`]+)`(?!`)|{_MARKUP.pattern}")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\ufffe\uffff]")
_ASIDE = re.compile(r"\([^()]*\)")
_AND = re.compile(r"\band\b|[&/,、・]|および|及び|以及|[と与和及]")
_ROLES: dict[Role, str] = {
    "constraint": (
        r"(?:project|product|business|general|technical|global)?"
        r"(?:background|goals?|objectives?|purpose|motivation|overview|introduction|problemstatement|scope|inscope"
        r"|outofscope|notinscope|nongoals?|assumptions?|constraints?|rollout(?:plan|strategy)?|releaseplan"
        r"|acceptancecriteria|successcriteria|successmetrics|definitionofdone|nonfunctional(?:requirements?)?|nfrs?"
        r"|glossary|openquestions|risks|references|appendix[a-z]?)"
        r"|(?:プロジェクトの?|项目)?"
        r"(?:背景|目的|目[標标]|ゴール|概要|概述|はじめに|简介|スコープ外?|(?:対象|適用)?[範范][囲围圍]外?|対象外"
        r"|非(?:目[標标]|ゴール|スコープ)|やらないこと|前提(?:条件|事項)?|仮定|假[设設定]|制約(?:条件|事項)?|约束(?:条件)?"
        r"|(?:ロールアウト|リリース|展開|導入)(?:計画|方針)|ロールアウト|(?:上线|发布|推广)(?:计划|方案)|上线"
        r"|(?:受け?入れ?|検収|完了)(?:基準|条件)|[验驗]收(?:标准|標準|条件)|非機能(?:要件|要求)|非功能性?(?:需求|要求)"
        r"|用語集|术语表?|未決事項|参考資料|参考资料|付録|附录)"
    ),
    "container": (
        r"(?:functional|product|detailed)?(?:requirements|features|modules)|userstories"
        r"|(?:機能)?要件(?:一覧)?|機能(?:一覧|要求)?|(?:功能性?)?需求|功能(?:列表|模块)?"
    ),
    "contents": r"tableofcontents|contents|toc|changehistory|revisionhistory|目次|目录|改訂履歴|修订记录",
}
_DOCUMENT = re.compile(r"(?i)\b(?:requirements?|prd|specification|spec)\b|要件定義|仕様書|需求(?:文档|说明|规格)")


def evenly_spaced(text: str) -> str:
    """One line, with plain spaces and no invisible characters."""
    return _UNPRINTABLE.sub("", " ".join(text.split()))


def plain(text: str) -> str:
    """One line without its Markdown."""
    return " ".join(_CODE_OR_MARKUP.sub(_unmarked, _LINK.sub(r"\1", evenly_spaced(text)[:LONGEST_LINE])).split())


def _unmarked(found: re.Match[str]) -> str:
    """Code such as `__init__` keeps its backticks, without which it would pass for emphasis."""
    code = found[1] or ""
    return found[0] if _MARKUP.search(code) else code


def split_number(heading: str) -> tuple[str, str]:
    """The number and the title. A number is no part of a module's name, so renumbering changes nothing."""
    title = plain(heading).rstrip(":： ")
    found = _NUMBER.match(title)
    return (folded(found[found.lastgroup or 0]), title[found.end() :]) if found else ("", title)


def folded(text: str) -> str:
    return " ".join(compatible(text).lower().split())


@lru_cache(maxsize=MAX_SECTIONS)
def slug_of(title: str, most: int = _MOST_CHARACTERS) -> str:
    """Words of any script, in lower case, joined by hyphens. It is safe as a file's name and a branch's."""
    runs = groupby(re.sub("['’]", "", folded(title)), lambda character: unicodedata.category(character)[0] in "LNM")
    slug = "-".join(word for is_word, run in runs if is_word and (word := "".join(run))[0].isalnum())
    short = slug[:most].encode()[:_MOST_BYTES].decode(errors="ignore")
    if slug[len(short) : len(short) + 1] not in ("", "-") and "-" in short[most // 2 :]:
        short = short.rpartition("-")[0]
    return short.strip("-")


@lru_cache(maxsize=MAX_SECTIONS)
def role_of(title: str) -> Role:
    """The whole heading must match: "Goals and scope" is a constraint, and "Goal tracker" is a module."""
    return next((role for role, pattern in _ROLES.items() if matches(pattern, title)), "module")


def matches(pattern: str, title: str) -> bool:
    """Whether the pattern fits the heading without its spaces and asides, or each part of it around an "and"."""
    whole, bare, parts = _squeezed(title)
    return any(all(re.fullmatch(pattern, one) for one in words) for words in ([whole], [bare], parts))


@lru_cache(maxsize=MAX_SECTIONS)
def _squeezed(title: str) -> tuple[str, str, list[str]]:
    bare = _ASIDE.sub("", folded(title))
    whole, bare, *parts = (slug_of(one).replace("-", "") for one in [title, bare, *_AND.split(bare)])
    return whole, bare, [*filter(None, parts)] or [""]


def names_a_document(title: str) -> bool:
    return bool(_DOCUMENT.search(title))
