import pytest

from dsh_plan.evidence.labels import hold_of, kinds_of, priority_of, size_of, title_prefixes
from dsh_plan.plan.options import Options
from tests.support.backlogs import issue


def rows(table):
    return [(text, wanted) for wanted, texts in table.items() for text in texts]


def level(*labels, **settings):
    found = priority_of(issue(1, labels=labels), Options.from_settings(settings).priority_labels)
    return found and found[0]


PRIORITIES = {
    "critical": ["🔴 p0", "Blocker", "release-blocker", "prio/urgent", "Priority: Highest", "critical bug", "最優先"],
    "high": [
        "Pri1",
        "P1: non-blocking",
        "feature: high priority",
        "Ｐ１",
        "HighPriority",
        "[Priority] Major",
        "priority/important-soon",
        "sev: high",
        "高优先级",
    ],
    "medium": ["Priority 2", "prio: med", "priority/important-longterm", "重要度：中"],
    "low": ["p7", "Prio-Minor", "nice-to-have", "priority: not urgent", "優先度：最低", "sev: non-blocking"],
    None: [
        "no priority",
        "p2p",
        "ipv4",
        "high-dpi",
        "critical-css",
        "risk: high",
        "effort: low",
        "non-blocker",
        "🔥",
        "P-Page: Top Bar",
        "P-High Scores",
        "area: low priority queue",
        "priority: not high",
    ],
}


@pytest.mark.parametrize(("label", "wanted"), rows(PRIORITIES))
def test_a_priority_is_read_in_its_usual_spellings(label, wanted):
    assert level(label) == wanted


def test_the_highest_priority_label_wins():
    assert level("P3", "P1") == "high"


def test_a_severity_counts_only_where_no_priority_is_given():
    assert (level("severity: critical"), level("severity: critical", "P3")) == ("critical", "low")


@pytest.mark.parametrize("setting", [{"big customer": "high"}, {"high": "big customer"}, {"high": ["big customer"]}])
def test_the_setting_adds_priority_labels(setting):
    assert (level("Big-Customer", priorityLabels=setting), level("P3", priorityLabels=setting)) == ("high", "low")


def test_the_setting_outranks_a_usual_spelling():
    assert level("P1", priorityLabels={"p1": "critical"}) == "critical"


def test_the_setting_tells_apart_labels_that_differ_only_in_their_marks():
    setting = {"rank ★★★": "critical", "rank ★": "low"}
    assert [level(f"rank {'★' * n}", priorityLabels=setting) for n in (1, 2, 3)] == ["low", None, "critical"]


HOLDS = {
    True: [
        *("Won't Fix", "WontFix", "Resolution-Duplicate", "🚫 invalid", "type: question", "Issue-Question"),
        *("S-on-hold", "triage/needs-information", "more info needed", "NeedsDecision", "needs: RFC"),
    ],
    False: ["questionnaire", "duplicate-detection", "invalid-input", "needs tests", "rfc", "area: hold"],
}


@pytest.mark.parametrize(("label", "held"), rows(HOLDS))
def test_a_hold_label_is_read_in_its_usual_spellings(label, held):
    assert bool(hold_of(issue(1, labels=[label]), Options.from_settings({}).hold_labels)) == held


SIZES = {
    "S": [
        "size/XS",
        "Effort: Small",
        "S",
        "工数：小",
        "Complexity: Low",
        "size: 0.5pt",
        "points: 2",
        "1 point",
        "estimate: 1h",
    ],
    "M": ["size-m", "medium effort", "SP-3", "story points/5", "difficulty: medium"],
    "L": ["Size: XL", "t-shirt size: large", "XL", "Complexity: Extra Large", "size: 13+pt", "effort: 2 days"],
    None: ["bundle size", "estimates", "medium", "xss", "size: missing", "v2", "3d", "sprint 3", "2 weeks"],
}


@pytest.mark.parametrize(("label", "size"), rows(SIZES))
def test_a_size_is_read_in_its_usual_spellings(label, size):
    assert size_of(issue(1, labels=[label])) == (size and (size, label))


TITLES = {
    "bug": [
        "Bug: no total",
        "[BUG] no total",
        "fix: no total",
        "fix(cart)!: no total",
        "[web][bug] x",
        "【不具合】合計",
    ],
    "umbrella": ["Epic: Cart", "🚀 EPIC-4: Cart", "[Tracking] Cart", "Tracking issue for carts", "Meta issue: Cart"],
    None: ["Tracking pixel fails", "Meta tags: add them", "feat(meta): tags", "Debug: more logs", "fixture: a cart"],
}


@pytest.mark.parametrize(("title", "kind"), rows(TITLES))
def test_a_title_s_prefix_names_a_bug_or_an_umbrella(title, kind):
    assert kinds_of(None, (), title_prefixes(title)) & {"bug", "umbrella"} == {kind} - {None}


KINDS = {
    "bug": ["🐛 bug", "kind/bug", "C-bug", "Issue-Bug"],
    "umbrella": ["Type: Epic", "meta", "meta-issue", "C-tracking-issue"],
    None: ["not a bug", "fix", "metadata", "area/tracking"],
}


@pytest.mark.parametrize(("label", "kind"), rows(KINDS))
def test_a_label_names_a_bug_or_an_umbrella(label, kind):
    assert kinds_of(None, (label,)) & {"bug", "umbrella"} == {kind} - {None}
