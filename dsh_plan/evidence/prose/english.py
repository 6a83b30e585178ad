"""English. `§` is a list of references, `⟨§⟩` one in parentheses, and `¤` any other aside."""

from __future__ import annotations

from dsh_plan.evidence.prose.grammar import Language, Phrase

_THING = (
    r"(?:one|issue|ticket|task|pr|pull request|story|item|bug|feature|work|change|fix|card|epic|patch|request|effort)"
)
_THIS = rf"(?:this(?: {_THING})?|the (?:current|present) {_THING}|us|(?:the )?work (?:here|on this))\b"
_END = r"¤? ?(?:$|[.,;:!)⟩|—–]|- |(?:and|but|so|because|since|as|for now|at the moment|right now|now|too)\b)"
_ADVERB = (
    r"(?:still|also|now|currently|presently|directly|strictly|really|actually|therefore|thus|just|simply|already|"
    r"definitely|entirely|completely|fully|effectively|essentially|basically|temporarily|unfortunately|"
    r"obviously|heavily|clearly|itself|first|both|all|in turn|in fact|hard|technically|additionally|even)"
)
_ADVERBS = rf"(?:{_ADVERB}[ -])*"
_BE = rf"{_ADVERBS}(?:is|are|remains?|stays?|(?:has|have) been|will be|turns? out to be) {_ADVERBS}"
_MUST = rf"{_ADVERBS}(?:must|should|ought to|(?:will )?(?:has|have|needs?) to|(?:has|have) got to) {_ADVERBS}"
_CANNOT = (
    r"(?:can ?not|can't|won't|will not|do not|don't|should not|shouldn't|must not|mustn't|not able to|unable to|"
    r"nobody (?:should|can)|no one (?:should|can)|no (?:point|sense|use|work)|not worth|let's not|impossible to|"
    r"nothing(?: \w+){0,2} (?:can|to do|should)|not (?:ready|actionable|possible|feasible|to be)|"
    r"isn't (?:ready|actionable|possible|feasible|worth)|(?:doesn't|does not) make sense|makes no sense)"
)

# What happens to the blocker.
_FINISHED = (
    r"(?:merged|done|finished|completed?|closed|resolved|fixed|landed|shipped|released|implemented|ready|in place|in|"
    r"out|available|decided|settled|deployed|addressed|built|sorted(?: out)?|approved|live|solved|delivered|accepted)"
)
_FINISH = r"(?:land|merge|ship|close|complete|finish|go in|come|happen|arrive)"
_FINISHES = (
    rf"(?:(?:is|are|gets?|has been|have been|has|have) {_ADVERBS}{_FINISHED}|{_FINISH}s?|finishes|goes in|wraps up)\b"
)

# What happens to this issue.
_WORK = (
    r"(?:start|begin|began|begun|do|done|work|pick|proceed|continu|resum|revisit|come back|circle back|return to|"
    r"tackl|implement|merg|land|ship|releas|finish|complet|address|handl|take|taking|get to|look (?:at|into)|schedul|"
    r"go ahead|move forward|progress|touch|attempt|buil[dt]|deploy|roll|happen|follow|test|writ|review|act|enabl)"
    r"(?:e|es|s|ed|d|n|ing|ning|ped|ping)?\b"
)
_CHORE = (
    rf"(?:{_WORK}|(?:add|remove|drop|delete|update|switch|migrate|replace|port|rebase|refactor|rename|clean|wire|make|"
    r"turn|re-?enable|convert|extend|document|bump|move|use|run|create|expose|revert|apply|upgrade|publish)\b)"
)

# Words between a verb and its list: "the storage proposal in", "completion of", "the parser (".
_WORD = (
    r"(?!(?:see|discuss\w*|mention\w*|not(?:ed?)?|found|report\w*|like|unlike|similar|related|whether|how|what|which|"
    r"as|but|explain\w*|describ\w*|context|details?|no|none|nothing|same|you|your|if|since|because|was|were|"
    r"feedback|reply|response|learn\w*|comment|lesson\w*|seen|shown)\b)[^\s§,;:.⟨]+(?:\.\w+)? "
)
_BOTH = r"(?:both |all of |also |only |just |upstream |the upstream |the )?"
_OBJECT = (
    rf"{_BOTH}(?:(?:{_WORD}){{1,7}}(?:(?:in|from|of|by|at|under) |⟨)|(?:finish|land|merg|clos|fix|complet|resolv)ing )?"
)
# "The dialog is blocked by the browser in #3" tells what #3 reports, unless the thing in #3 is a piece of work.
_PIECE_OF_WORK = (
    rf"(?:{_THING}|fixe|refactor(?:ing)?|rewrite|rework|redesign|migration|upgrade|implementation|proposal|decision|"
    r"design|spec|rfc|cleanup|support|api|being \w+|tracked|planned|proposed)s?"
)
_NOT_BEHAVIOUR = rf"(?!(?:(?!\b{_PIECE_OF_WORK}\b).)* in $)"
_THEN = r"(?::? ?| ?[-–—→] ?)"
_START = r"(?:^|(?<=[:,|·—–] )|(?<=- ))\W*"

_BLOCKED = r"\bblocked[ -](?:by|on|until|till|behind|pending|due to|because of)\b"
_WAIT_VERB = (
    r"\b(?:(?:blocking|blocks) on|"
    r"depends?(?:[ -]?(?:up)?on)?|(?:is|are|'m|'re) depending on|depend[ae]nt (?:up)?on|"
    r"(?:ha(?:s|ve) |there is |there's )?(?:an? )?(?:hard |direct |strict |blocking )?dependency (?:up)?on|"
    r"(?:gated|predicated|contingent|conditional|stalled|stuck|stacked|queued|sequenced|parked) "
    r"(?:(?:up)?on(?: top of)?|by|behind)|held (?:up|back) (?:by|on|until)|"
    r"(?:on hold|on ice|paused|parked|postponed|deferred|shelved|stalled|held|stuck) (?:until|till|pending|for|while)|"
    r"(?:hold(?:ing)?|park(?:ing)?|postpon(?:e|ing)|defer(?:ring)?|paus(?:e|ing)|shelv(?:e|ing)|delay(?:ing)?|leav(?:e|ing))"
    rf"(?: off)?(?: on| with)?(?: {_THIS}| it)?(?: back| off| alone)? (?:until|till|pending)|"
    r"wait(?:s|ing)?(?: with this)?[ -](?:on|for|until|till)|await(?:s|ing)?)\b"
)
_NEED = r"\b(?:needs?|requires?)"
_BLOCKER = (
    r"(?:(?:hard|direct|strict|blocking|main|only|last|remaining|real|current|known|sole|one) )*"
    r"(?:blocker|pre-?req(?:uisite)?|precondition|dependency)s?"
)
_NOT_A_VERB = r"(?!'s| (?:is|are|was|has|have|will|to)\b)"

RULES = (
    # Taken back.
    Phrase("lifts", r"(?<!be )(?<!get )\bunblocked (?:by|thanks to|now that|since|via) ", negative=True),
    Phrase(
        "lifts", r"\b(?:remov|dropp?|lift)(?:ed|ing) (?:the |its |our )?(?:dependency|block(?:er)?) on ", negative=True
    ),
    Phrase(
        "lifts",
        r"\b(?:the |its |our )?(?:dependency|block(?:er)?) on ",
        r" (?:is|was|has been|has) (?:now )?(?:gone|removed|dropped|lifted|resolved|no longer|not)| no longer",
        negative=True,
    ),
    Phrase(
        "lifts",
        tail=rf"(?: (?:is|are) (?:no longer|not)| (?:isn't|aren't)| no longer| (?:does|do)(?: not|n't)) {_ADVERBS}"
        rf"(?:block(?:s|ing)?(?: {_THIS}| it)?|(?:an? |the )?{_BLOCKER}(?: (?:for|of|to) {_THIS})?|needed|required)"
        rf"(?: here)?(?: any ?more| after all)?{_END}",
        subject="list",
    ),
    # This issue waits.
    Phrase("waits", rf"{_BLOCKED}{_NOT_BEHAVIOUR}{_THEN}{_OBJECT}", subject="brief"),
    Phrase("waits", rf"(?:(?!depend)|(?=depend){_NOT_BEHAVIOUR}){_WAIT_VERB}{_THEN}{_OBJECT}"),
    Phrase("waits", rf"(?:{_BLOCKED}|{_WAIT_VERB}){_THEN}{_OBJECT}", subject="self"),
    Phrase("waits", rf"\b(?:will be|gets?) unblocked (?:by|once|when|after) {_OBJECT}"),
    Phrase("waits", rf"\b(?:pending|relies on|rely on) {_OBJECT}", subject="self"),
    Phrase(
        "waits",
        rf"{_NEED} {_BOTH}",
        rf"{_END}| (?:to|in order to) (?:work|function|compile|build|proceed|start)\b",
        "self",
    ),
    Phrase(
        "waits",
        rf"{_NEED} (?:to (?:get|have) )?{_OBJECT}",
        rf"⟩?(?: to)?(?: (?:be|get|have))?(?: (?:{_FINISHED}|{_FINISH}))? (?:first|beforehand|before)\b"
        rf"|⟩? (?:to (?:be|get|have) {_FINISHED}|to {_FINISH}|merged|done|landed|finished|in place)"
        rf"(?:{_END}| (?:to|for|in order) )",
    ),
    Phrase("waits", rf"{_NEED} (?:the )?(?:completion|merge|landing|resolution) of "),
    Phrase("waits", rf"(?<!i ){_NEED} the (?:{_WORD}){{1,4}}(?:from |⟨)", rf"⟩?{_END}", "self"),
    Phrase(
        "waits",
        rf"\b(?:{_MUST})?(?:first )?(?:finish|land|merge|complete|fix|resolve|do|close|implement|solve) ",
        rf" (?:first|beforehand|before (?:(?:\w+ing(?: on| up)?|(?:you|we) \w+(?: on)?) )?{_THIS}"
        rf"|before (?:starting|you start))",
        "self",
    ),
    Phrase(
        "waits",
        rf"\b{_CANNOT} (?:[^\s§,;:]+ ){{0,3}}{_WORK} ?(?:[^\s§,;:]+ ){{0,5}}"
        rf"(?:until|till|before|without|unless)(?: after)? {_OBJECT}",
        negative=True,
    ),
    Phrase(
        "waits",
        rf"\b{_CANNOT} (?:[^\s§,;:]+ ){{0,6}}(?:until|till|before) {_OBJECT}",
        rf"⟩? {_FINISHES}",
        "self",
        negative=True,
    ),
    Phrase("waits", r"\b(?:does not|doesn't) (?:work|compile|build) (?:until|without) ", subject="self", negative=True),
    Phrase(
        "waits",
        rf"{_START}(?:first|before (?:(?:we|you|i|anyone|work) (?:can )?)?{_WORK}(?: on| up)?"
        rf"(?: {_THIS})?|before {_THIS}(?: can(?: be)? \w+)?),? "
        rf"(?:(?:we|you|i|someone) )?(?:first )?"
        rf"(?:(?:{_MUST}|please )?(?:finish|land|merge|complete|fix|resolve|close|do) |need |make sure )",
    ),
    Phrase("waits", rf"{_START}not (?:before|until) ", negative=True),
    Phrase(
        "waits",
        rf"{_START}(?:until|before|without) {_OBJECT}",
        rf"⟩?(?: {_FINISHES})?,? "
        rf"(?:{_THIS}|we|i|there is|there's|nothing) (?:\w+ )?(?:{_CANNOT}|nothing|blocked|on hold|can )",
    ),
    Phrase(
        "waits",
        # Without a helper verb, "started after #3" and "happens after #3" describe a regression.
        rf"\b(?:(?:{_MUST}|can (?:only )?|will |'ll |to |let's |please |best )(?:only )?(?:be )?{_WORK}"
        rf"|(?:only )?{_WORK}(?<!ed)(?<![^s]s)(?<!starting)"
        rf"|comes|goes|(?:scheduled|planned)(?: for)?) (?:(?:on |to |with )?(?:{_THIS}|it) )?"
        rf"(?:up |on |out |again )?(?:only |right |immediately )?(?:after|once|when|as soon as) {_OBJECT}",
        rf"⟩?(?: {_FINISHES}|{_END})",
        "self",
    ),
    Phrase(
        "waits",
        rf"\b(?:can only|only(?: makes sense| possible| actionable)"
        rf"|(?:is |becomes |will be )(?:possible|actionable|ready|doable))"
        rf"(?: [^\s§,;:]+){{0,4}} (?:after|once|when) {_OBJECT}",
        rf"⟩?(?: {_FINISHES}|{_END})",
    ),
    Phrase(
        "waits",
        rf"{_START}(?:only )?(?:once|after|when|as soon as) {_OBJECT}",
        rf"⟩? {_FINISHES}(?:[^,§]{{0,30}}?),? (?:then )?"
        rf"(?:(?:(?:we|i|you|someone|{_THIS}|work|it)(?: can| should| will| needs? to| must|'ll)"
        rf"(?: be able to| need to| have to)?|let's|please|can we) {_ADVERBS}(?:finally |safely )?(?:be )?)?"
        rf"(?:{_CHORE}|{_THIS} (?:is|becomes|will be) (?:unblocked|ready|possible|actionable))",
    ),
    Phrase("waits", rf"{_START}(?:only )?after ", r"(?: (?:lands|merges|is merged|is done))?\.?$", "self"),
    Phrase("waits", rf"\b{_BLOCKER}(?: (?:here|now|left|(?:for|of|on) {_THIS}))? {_BE}{_OBJECT}"),
    Phrase(
        "waits",
        rf"\b(?:what|thing|all)(?: that)?(?:'s| is)? (?:block(?:s|ing) {_THIS}|hold(?:s|ing) {_THIS} (?:up|back))"
        rf" {_BE}",
    ),
    Phrase(
        "waits",
        tail=rf"⟩?,?(?: which)? (?:{_ADVERBS}(?:blocks?|gates?)|{_BE}(?:blocking|gating|what blocks)) {_THIS}"
        rf"|⟩?,?(?: which)? (?:{_ADVERBS}holds?|{_BE}holding) (?:up {_THIS}|{_THIS} (?:up|back))"
        rf"|⟩? {_BE}(?:(?:an? |the |our )?{_BLOCKER}|required|needed)(?: (?:for|of|to|by|before) {_THIS}| here| first)"
        rf"|⟩? {_BE}(?:an? |the |our )?{_BLOCKER}{_END}"
        rf"|⟩? (?:will )?unblocks? {_THIS}",
        subject="list",
    ),
    Phrase(
        "waits",
        tail=rf"⟩?,?(?: which)? (?:{_MUST}(?:(?:be|get) {_FINISHED}|{_FINISH}|go|exist)|comes|goes|lands) "
        rf"(?:first|beforehand|(?:before|ahead of|prior to) (?:{_THIS}|we|i|work|any|starting|\w+ing (?:on )?this))"
        rf"| {_MUST}precede {_THIS}",
        subject="list",
    ),
    Phrase("waits", _START, rf" first(?:,? then {_THIS}|\.?$)", "list"),
    # Another issue waits for this one.
    Phrase(
        "blocks",
        tail=rf"⟩?,?(?: which)? (?:{_BE}|{_MUST}|{_ADVERBS})(?:{_BLOCKED}|{_WAIT_VERB}|{_NEED}|relies on) {_THIS}"
        rf"|⟩?,?(?: which)? {_CANNOT} (?:[^\s§,;:]+ ){{1,4}}(?:until|before|without) {_THIS}"
        rf"|⟩? (?:can(?: only)?|will|should|must) (?:be )?{_WORK} (?:only )?(?:after|once) {_THIS}"
        rf"|⟩? {_BE}unblocked by {_THIS}",
        subject="list",
    ),
    Phrase(
        "blocks",
        rf"\b(?:blocks|blocking|holds up|holding up|gates){_THEN}(?:work on |progress on )?{_BOTH}",
        subject="self",
    ),
    Phrase("blocks", rf"\b(?:blocks|blocking) {_OBJECT}", subject="self"),
    Phrase("blocks", rf"(?<=not )block {_BOTH}|(?<=n't )block {_BOTH}", subject="self"),
    Phrase("blocks", rf"\b(?:unblocks|(?:will|(?:needed|required) to) unblock){_THEN}{_OBJECT}"),
    Phrase("blocks", rf"\b(?:an? |the )?{_BLOCKER} (?:for|of|to){_THEN}{_BOTH}", _NOT_A_VERB + "(?!: ?§)", "self"),
    Phrase("blocks", r"\b(?:required|needed) (?:by|for|before) ", _END + "| can ", "self"),
    Phrase(
        "blocks",
        rf"\b(?:{_MUST}(?:(?:be|get) {_FINISHED}|{_FINISH}|go)|(?:do|land|merge|finish|fix) {_THIS}) "
        rf"(?:before|ahead of|prior to) "
        rf"(?:\w+ing (?:on )?|(?:we|anyone) can \w+ (?:on )?)?",
        subject="self",
    ),
    Phrase(
        "blocks",
        rf"\b(?:once|after|when) {_THIS} {_FINISHES},? ",
        rf" (?:can (?:be )?{_WORK}|(?:is|are|will be) unblocked)",
    ),
)

ENGLISH = Language(
    script=r"[a-z]",
    rules=RULES,
    boundary=r"[,;:|·—–→。、]| -+ |^\W+(?<![§⟨])"
    r"|\b(?:but|and|so|because|since|though|although|however|which|hence|then|as(?= it| this| we))\b",
    filler=rf"(?:\b(?:{_ADVERB}|is|are|am|be|been|being|has|have|do|does|will|must|should|remains?|stays?|gets?|please|let's|"
    r"turns out to be|(?:needs|going|got) to|require|need|longer|to|any way|in|by|an?)\b"
    r"|'(?:s|re|m|ll)\b|[ ¤-])",
    this=rf"(?P<plainly>(?:(?:note|(?:for|right) now|at the moment|marking|\w+ing|(?:the )?work on|all of) (?:that )?)?"
    rf"(?:this|we|i|our|my|(?:the )?work here|the current {_THING})\b)"
    rf"|it\b|that$|(?:the )?(?:work|implementation|{_THING})\b",
    other=rf"^(?:that(?= )|those|they|their|he|she|"
    r"another|other|some|part|parts|half|most|only|one of|its|each|every|any)\b"
    rf"|\b(?:other|parent|upstream|sibling|linked|related|follow-?up|next|previous|separate|downstream) {_THING}"
    rf"|^the (?:parent|epic|latter|former|rest|follow-?up)\b|\b(?:part|half|portion|bit|piece)$"
    r"|\b(?:first|second|third|fourth|last|final|remaining|optional|stretch) (?:\w+ )?"
    r"(?:item|step|point|bullet|box|checkbox|part|goal|task|one)"
    r"|\b(?:item|step|point|bullet|checkbox|phase|part|option) [\da-d]\b"
    r"|\b(?:issues|tickets|tasks|anything|everything|anyone|people|users)\b",
    about_other=r"(?:^\W*|(?:notes?|planning|context|update|fyi|status|memo|reference): |, "
    r"|\b(?:that|because|but|since|while|as|however|meanwhile|also|fyi|see) )§(?!.*\bthis\b)"
    r"|§⟩?,? (?:which|that|who|it)\b(?!.*\bthis\b)",
    negation_before=r"\b(?:no longer|no need|not|never|no|neither|nor|nothing(?: here| in this)?|cannot|without)\b"
    r"|(?:do|does|is|are|wo|ca|has|have|should|need)?n't\b",
    negation_after=r"[ ,]*(?:no longer|no more)\b",
    doubt_before=r"\b(?:might|may|could|would|maybe|perhaps|possibly|probably|likely|potentially|presumably|arguably|"
    r"seems?|appears?|looks like|think|thought|guess|suspect|believe|wonder\w*|assum\w+|ideally|prefer\w*|optional\w*|"
    r"soft(?:ly)?|loosely|weakly|partly|partially|somewhat|sort of|kind of|possible|potential|"
    r"was|were|wasn't|had|did|didn't|used to|previously|formerly|originally|initially|earlier|wrongly|mistakenly|"
    r"instead of|rather than|avoid|says?|said|claims?|prints?|shows?|displays?|reads?|writes?|writing|types?|typing)\b"
    r"|'d\b|^while $",
    doubt_after=r"[^§]*\?\W*$"
    r"|⟩?,? (?:maybe|perhaps|possibly|probably|i think|i guess|if|unless|only if|at most|in theory)\b"
    r"|⟩?,? (?:but|though) (?:only|not (?:strictly|really|hard|block))"
    r"|.{0,40}\b(?:(?:can|could|will|should) be closed|close this|obsolete|go(?:es)? away|moot"
    r"|(?:the rest|everything else) (?:can|is not))\b",
    frame=r"\b(?:if|unless|whether|in case|e\.g\.|for example|for instance|such as|example:|"
    r"suppose|imagine|not sure|unsure|unclear)"
    r"(?![a-z])(?!.*\b(?:but|either way|regardless)\b)"
    r"|^\W*(?:optional|maybe|previously|formerly|history|was|soft)\b[\w ]*:",
    all_clear=r"\bunblocked(?: now| again| at last)?(?= ?(?:$|[.,!;:¤—–-]|now|since|as|and|so|because))"
    r"|\bno longer (?:blocked|on hold|waiting)(?! (?:by|on|for|until)\b)"
    r"|(?:\bnot|\bisn't) (?:blocked|waiting(?: (?:on|for) anything)?) any ?(?:more|longer)\b(?! (?:by|on))"
    r"|\bno longer (?:blocked by|waiting (?:on|for)|depends on) anything"
    rf"|\bnothing (?:is )?(?:block(?:s|ing)|hold(?:s|ing)) (?:up )?(?:{_THIS}|it\b)"
    r"|\b(?:all |the |both |that |its |our ){0,3}(?:blockers?"
    r"|(?:dependenc(?:y|ies)|prerequisites?)(?= \w+ (?:now|been|gone)))"
    r" (?:is |are |has |have )?(?:now |all |been )*"
    r"(?:gone|cleared|lifted|removed|dropped|resolved|met)(?= ?(?:$|[.,!;:¤—–-]|now|so|and))"
    r"|\bno (?:more blockers|blockers (?:left|remain))|^unblocking(?: this)?\W*$",
)
