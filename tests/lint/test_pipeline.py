import pytest

from dsh_plan.disk import MAX_DRAFT_BYTES
from tests.support.drafts import BAD, GOOD, NO_BLOCK, VALUES

FILLER = "Some words.\n" * (MAX_DRAFT_BYTES // 5)


def findings(user, *arguments, status):
    files = user.run("lint", "--json", *arguments, status=status).json["files"]
    return [(finding["severity"], finding["rule"]) for file in files for finding in file["findings"]]


@pytest.mark.parametrize(
    ("text", "flags", "rule", "status", "found"),
    [
        (GOOD, ["--strict", "--require-block"], "error", 0, []),
        (BAD, [], "off", 1, [("error", "invalid-value")]),
        (NO_BLOCK, [], "warning", 0, [("warning", "missing-block")]),
        (NO_BLOCK, ["--strict"], "warning", 1, [("warning", "missing-block")]),
        (NO_BLOCK, ["--strict"], "off", 0, []),
        (NO_BLOCK, [], "error", 1, [("error", "missing-block")]),
        (NO_BLOCK, ["--require-block"], "off", 1, [("error", "missing-block")]),
    ],
)
def test_errors_fail_the_run_and_warnings_do_when_asked(user, text, flags, rule, status, found):
    user.write(".dsh-plan.yaml", f"rules:\n  missing-block: {rule}\n")
    user.write("issues/a.md", text)
    assert findings(user, *flags, status=status) == found


def test_an_error_cannot_be_turned_off(user):
    user.write(".dsh-plan.yaml", "rules: {invalid-value: off}\n")
    outcome = user.run("lint", user.write("a.md", BAD), status=1)
    assert "[invalid-value]" in outcome.out
    assert "rules.invalid-value is ignored" in outcome.err


def test_an_unknown_format_is_a_usage_error(user):
    assert "json" in user.run("lint", "--format", "xml", status=2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input_is_read_as_a_file_is(user, encoding):
    user.write("-/a.md", BAD)
    outcome = user.run_apart("lint", "-", "--format", "json", stdin=GOOD.encode(encoding))
    assert outcome.json == {"files": [{"path": "-", "block": VALUES, "findings": []}]}


@pytest.mark.parametrize("name", ["absent.md", "loop/a.md", "a.md/b.md", ""])
def test_a_path_that_cannot_be_read_fails_the_run_and_hides_no_other(user, name):
    user.write("a.md", GOOD)
    (user.clone / "loop").symlink_to("loop")
    outcome = user.run("lint", "--json", name, "a.md", status=1)
    assert f"Cannot read {name}:" in outcome.err
    assert [file["block"] for file in outcome.json["files"]] == [VALUES]


@pytest.mark.parametrize(
    ("name", "end", "found"),
    [("notes.md", "", []), ("notes.md", GOOD, [("error", "too-large")]), ("issues/a.md", "", [("error", "too-large")])],
)
def test_a_huge_file_is_refused_only_if_it_is_a_draft_or_has_a_block(user, name, end, found):
    assert findings(user, user.write(name, FILLER + end), status=len(found)) == found


def test_the_underline_stands_under_the_value_after_japanese_text(user):
    user.write("a.md", GOOD.replace("[cart]", "[認証, 買い物 かご]"))
    place, line, marks = user.run("lint", "a.md", status=1).out.splitlines()
    assert place.startswith("a.md:5:13: error: ")
    assert place.endswith(" [invalid-value]")
    assert line == "    5 | areas: [認証, 買い物 かご]"
    assert marks == "      |               ^~~~~~~~~~~"


@pytest.mark.parametrize("before", ["\t", "\x1b[31m, ", "src/a.py, " * 40])
def test_the_underline_survives_tabs_escapes_and_long_lines(user, before):
    user.write("a.md", GOOD.replace("-->", f"files:  {before}../out\n-->"))
    printed = user.run("lint", "a.md", status=1).out
    line, marks = printed.splitlines()[-2:]
    assert line[marks.index("^") : len(marks)] == "../out"
    assert len(line) < 130
    assert "\x1b" not in printed


def test_findings_survive_an_ascii_locale(user):
    user.write("issues/かご.md", BAD.replace("huge", "特大"))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert ":6:7: error" in user.run_apart("lint", env=ascii_only, status=1).out


@pytest.mark.parametrize(
    ("settings", "text", "key"),
    [
        ("draft: [ideas]", NO_BLOCK, '"draft"'),
        ("drafts: {a: b}", NO_BLOCK, "drafts"),
        ("rules: loud", NO_BLOCK, "rules"),
        ("rules: {missing-block: loud}", NO_BLOCK, "rules.missing-block"),
        ("maxPackageSize: 0", GOOD, "maxPackageSize"),
    ],
)
def test_bad_settings_stop_the_run(user, settings, text, key):
    user.write(".dsh-plan.yaml", settings)
    assert f".dsh-plan.yaml: {key}" in user.run("lint", user.write("a.md", text), status=1).err
