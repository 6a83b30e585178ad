import pytest

from tests.support.backlogs import block, issue, merged, order, overrides, plan_of, reasons, statuses, touching


def unrelated(count):
    return [touching(n, f"other/{n}.py") for n in range(1000, 1000 + count)]


@pytest.mark.parametrize(
    ("body", "labels", "size", "source"),
    [(block("S"), ["size/L"], "S", "block"), ("", ["size/L"], "L", "label"), ("", [], "M", "default")],
)
def test_size_comes_from_the_block_then_a_label(body, labels, size, source):
    own = plan_of(issue(1, body, labels=labels)).issues[1]
    assert (own.size, own.size_from) == (size, source)


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("File: cart/total.py", ("cart/total.py",)),
        ("**Files:** `./cart/total.py`, `pay/*.py`", ("cart/total.py", "pay/*.py")),
        ("The trace ends in cart/total.py.", ()),
        ("Files: ../outside.py", ()),
        ("Files: cart/total.py\n\n" + block(files=["pay/card.py"]), ("pay/card.py",)),
    ],
)
def test_files_come_from_the_block_or_else_a_files_line(body, files):
    assert plan_of(issue(1, body)).issues[1].files == files


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ("cart/total.py", "cart/total.py", True),
        ("cart/", "cart/tax/rates.py", True),
        ("cart", "cart/*.py", True),
        ("cart/**", "cart", True),
        ("cart/*.py", "cart/total.py", True),
        ("cart/to?al*", "cart/total.py", True),
        ("**/*.py", "main.py", True),
        ("**/tax/*.py", "tax/rates.py", True),
        ("cart/**/rates.py", "cart/rates.py", True),
        ("cart/{tax,total}.py", "cart/total.py", True),
        ("cart/*.py", "cart/tax/rates.py", False),
        ("cart", "cartoon/frame.py", False),
        ("cart/tax.py", "cart/total.py", False),
    ],
)
def test_issues_merge_when_one_entry_covers_another(one, other, overlap):
    assert bool(merged(plan_of(touching(1, one), touching(2, other)))) == overlap
    assert bool(merged(plan_of(touching(1, other), touching(2, one)))) == overlap


def test_a_package_names_the_paths_that_joined_it():
    plan = plan_of(touching(1, "cart/*.py", "mail.py"), touching(2, "cart/tax.py", "pay.py"))
    assert reasons(plan, 1)["files-overlap"] == {"files": ["cart/tax.py"]}


@pytest.mark.parametrize("path", ["docs/readme.md", "CHANGELOG.md", "web/package.json", "uv.lock", "go.sum"])
def test_files_that_every_change_touches_merge_nothing(path):
    assert merged(plan_of(touching(1, path), touching(2, path))) == []


def test_the_ignore_files_setting_replaces_the_default():
    issues = touching(1, "gen/api.py"), touching(2, "gen/api.py"), touching(3, "go.sum"), touching(4, "go.sum")
    assert merged(plan_of(*issues, settings={"ignoreFiles": ["gen/"]})) == [[3, 4]]


@pytest.mark.parametrize(("naming", "others", "hot"), [(7, 0, False), (8, 0, True), (8, 24, True), (8, 25, False)])
def test_a_file_stops_counting_at_eight_issues_and_a_quarter_of_those_with_files(naming, others, hot):
    plan = plan_of(*(touching(n, "app.py") for n in range(1, naming + 1)), *unrelated(others), issue(500))
    assert (merged(plan) == []) == hot


def test_a_glob_that_covers_most_issues_joins_none_and_parts_none():
    plan = plan_of(touching(1, "other/**"), touching(2, "other/1000.py"), *unrelated(8))
    assert merged(plan) == [[2, 1000]]


@pytest.mark.parametrize(
    ("sizes", "cap", "packages"),
    [
        ("SSSSS", 4, [[1, 2, 3, 4]]),
        ("MMM", 4, [[1, 2]]),
        ("LS", 4, []),
        ("LS", 5, [[2, 1]]),
        ("SS", 1, []),
        ("SMMS", 4, [[1, 4, 2]]),
    ],
)
def test_a_package_fills_up_to_the_cap(sizes, cap, packages):
    issues = (touching(n, "cart.py", size=size) for n, size in enumerate(sizes, 1))
    assert merged(plan_of(*issues, settings={"maxPackageSize": cap})) == packages


def test_the_pair_with_most_shared_entries_merges_first():
    files = {1: ["a.py"], 2: ["a.py", "b.py"], 3: ["a.py", "b.py"]}
    assert merged(plan_of(*(touching(n, *own, size="M") for n, own in files.items()))) == [[2, 3]]


def test_a_crowd_on_one_file_is_packed_in_the_order_of_its_numbers():
    plan = plan_of(*(touching(n, "app.py") for n in range(1, 61)), *unrelated(200))
    assert merged(plan) == [list(range(n, n + 4)) for n in range(1, 61, 4)]


def test_in_a_crowd_the_pair_with_most_shared_entries_still_merges_first():
    files = {n: ["a.py"] for n in range(1, 41)} | {n: ["b.py"] for n in range(41, 81)}
    files |= {7: ["a.py", "b.py"], 30: ["a.py", "b.py"]}
    plan = plan_of(*(touching(n, *own, size="M") for n, own in files.items()), *unrelated(200))
    assert [7, 30] in merged(plan)


@pytest.mark.parametrize(
    ("first", "second", "packages"),
    [
        ([8], [8], [[1, 2]]),
        ([2], [], [[2, 1]]),
        ([8, 9], [1, 8], [[1, 2]]),
        ([], [8], []),
        ([8], [8, 9], []),
        ([8], [1, 9], []),
    ],
)
def test_issues_merge_only_where_neither_waits_longer_for_it(first, second, packages):
    issues = touching(1, "cart.py", blocked_by=first), touching(2, "cart.py", blocked_by=second), issue(8), issue(9)
    assert merged(plan_of(*issues)) == packages


def test_a_dependency_alone_merges_nothing():
    assert merged(plan_of(touching(1, "a.py"), touching(2, "b.py", blocked_by=[1]))) == []


def test_one_merge_can_permit_the_next():
    plan = plan_of(touching(1, "a.py", blocked_by=[2, 3]), touching(2, "a.py"), touching(3, "a.py"))
    assert order(plan) == [[2, 3, 1]]
    assert set(statuses(plan).values()) == {"ready"}


def test_inside_a_package_blockers_come_first_and_then_the_usual_order():
    plan = plan_of(
        touching(1, "a.py"),
        touching(2, "a.py", labels=["P1"]),
        touching(3, "a.py", labels=["P0"], blocked_by=[4]),
        touching(4, "a.py", labels=["P3"]),
    )
    assert [package.id for package in plan.packages] == ["wp-4-3-2-1"]


def test_deferred_issues_merge_only_with_each_other():
    plan = plan_of(*(touching(n, "a.py") for n in (1, 2, 3, 4)), told=overrides(defer=[1, 3]))
    assert order(plan) == [[2, 4], [1, 3]]


def test_nothing_joins_work_that_is_in_progress_or_done():
    issues = (touching(n, "a.py", assignees=("teammate",) if n == 3 else ()) for n in (1, 2, 3, 4))
    assert merged(plan_of(*issues, viewer="maintainer", told=overrides(started=[[1]], done=[[2]]))) == []


def test_a_claim_keeps_its_order_and_loses_what_has_closed():
    plan = plan_of(issue(1, labels=["P0"]), issue(2), issue(3), told=overrides(started=[[3, 70, 1, 2]]))
    assert order(plan) == [[3, 1, 2]]


def test_a_claim_falls_apart_when_a_dependency_leads_out_of_it_and_back():
    plan = plan_of(issue(1), issue(2, blocked_by=[1]), issue(3, blocked_by=[2]), told=overrides(started=[[1, 3]]))
    assert order(plan) == [[1], [2], [3]]
    assert statuses(plan) == {1: "in_progress", 2: "blocked", 3: "in_progress"}


def test_braces_add_only_so_many_entries_and_crowd_out_no_plain_one():
    digits = "{" + ",".join("0123456789") + "}"
    wide = touching(1, *(f"{folder}/{digits}{digits}.py" for folder in "abc"), "plain.py")
    others = {"a/00.py": [[1, 2]], "c/03.py": [], "plain.py": [[1, 2]]}
    assert {path: merged(plan_of(wide, touching(2, path))) for path in others} == others
