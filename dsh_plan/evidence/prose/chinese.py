"""Chinese, in simplified and traditional characters. `§` is a list of references."""

from __future__ import annotations

from dsh_plan.evidence.prose.grammar import Language, Phrase

_THIS = (
    r"(?:(?:本|此|该|該|这个|這個|这项|当前|當前)(?:issue|任务|任務|问题|問題|需求|功能|工作|pr|改动|工单|项|bug)"
    r"|这个|這個|这里|this)"
)
_FINISH = (
    r"(?:完成|合并|合併|合入|解决|解決|修复|修復|关闭|關閉|上线|上線|落地|发布|發布|"
    r"做完|实现|實現|结束|結束|确定|处理完?|搞定|merge)"
)
_WORK = (
    r"(?:开始|開始|开工|動工|动工|动手|动|做|进行|進行|处理|處理|"
    r"继续|繼續|开发|開發|着手|著手|启动|推进|实现|實現|合并)"
)
_DEPEND = r"(?:依赖|依賴|取决|取決)(?:于|於)?"
_BLOCK = r"(?:阻塞|阻挡|阻擋|阻碍|卡住|挡住|block)"
_PREREQUISITE = r"(?:前置(?:依赖|依賴|条件|條件|任务|任務)?|前提(?:条件)?|阻塞项)"

RULES = (
    Phrase("lifts", r"(?:对|對|与|與)", r"的(?:依赖|依賴)(?:关系)?(?:已经?|已經)?(?:解除|取消|移除|去掉|不存在)"),
    Phrase("blocks", tail=rf"(?:都|也|还)?(?:{_DEPEND}|需要等待?|要等|在等待?|被){_THIS}", subject="list"),
    Phrase("blocks", rf"(?<!被){_BLOCK}(?:了|着|著|住)?"),
    Phrase("blocks", "是", rf"的{_PREREQUISITE}"),
    Phrase("blocks", rf"{_THIS}{_FINISH}(?:之?后|之?後),?", rf"才(?:能|可以?){_WORK}"),
    Phrase(
        "waits", tail=rf"(?:{_BLOCK}(?:了|着|著)?{_THIS}|是{_THIS}的{_PREREQUISITE}|是{_PREREQUISITE})", subject="list"
    ),
    Phrase(
        "waits", rf"{_DEPEND}(?:上游的?|[^,。§]{{1,10}}⟨)?|(?:阻塞|受阻|卡)(?:于|於|在)|{_PREREQUISITE}(?:是|为|為)"
    ),
    Phrase("waits", "(?:被|受)", rf"(?:所)?(?:{_BLOCK}|卡)"),
    # On its own after a noun, 等 means "and so on".
    Phrase("waits", r"(?:需要?|要|得|必须|必須|先|在|用|必|^|(?<=[,:]))等到?(?:上游的?)?|等待(?:上游的?)?"),
    Phrase("waits", "等到?", _FINISH),
    Phrase("waits", rf"(?:需要?|要|得|必须|必須|请)?先(?:{_FINISH}|做|把)"),
    Phrase("waits", r"(?:需要?|要|必须|必須)", rf"先?{_FINISH}"),
    Phrase("waits", tail=rf"(?:必须|必須|需要|要|得)先{_FINISH}", subject="list"),
    Phrase(
        "waits",
        "(?:在|待)?",
        rf"{_FINISH}(?:了)?(?:之|以)?(?:后|後),?[^,。§]{{0,10}}?(?:才|再|方可|即可)[^,。§]{{0,4}}?{_WORK}",
    ),
    Phrase("waits", "(?:需要?|要|必须|必須|应|请|计划)在", rf"{_FINISH}(?:之|以)?(?:后|後){_WORK}"),
    Phrase(
        "waits",
        "在?",
        rf"{_FINISH}(?:之|以)?前,?[^,。§]{{0,10}}?(?:不|无法|無法|别|勿)[^,。§]{{0,3}}?{_WORK}",
        negative=True,
    ),
)

CHINESE = Language(
    script=r"^[^\u3040-\u30ff]*[\u4e00-\u9fff][^\u3040-\u30ff]*$",
    rules=RULES,
    boundary=r"[,:|、]|但是?|所以|因此|因为|因為",
    filler=r"(?:目前|现在|現在|暂时|还|還|也|都|仍然?|已[经經]?|直接|完全|强|再|需|要|用|必|会|會|是|有|并|並| )",
    this=rf"(?P<plainly>{_THIS})",
    other=r"那个|那個|另一|其他|父|部分|第[一二三四\d]+[项步条点]|最后一",
    about_other=r"(?:^\W*?|[:,])§(?!.*(?:本|此|这个))",
    negation_before=r"不|无需|無需|无须|没有?|沒有?|未",
    negation_after=r"(?!)",
    doubt_before=r"可能|也许|也許|或许|或許|大概|似乎|好像|应该|應該|估计|最好|之前|以前|曾经?|曾經|原本|原来|本来|是否",
    doubt_after=r"[^。§]*(?:吗|嗎|吧|[?])",
    frame=r"如果|假如|若|例如|比如|不确定|不確定",
    all_clear=r"(?:阻塞|依赖|依賴)(?:已经?|已經)(?:全部)?(?:解除|消除)|(?:已经?|已經)解除阻塞|不再(?:被|受)?阻塞(?![了于於§])",
)
