"""What people type, and what it is read as."""

import pytest

from dsh_plan.block import parse_block

REQUIRED = {"v": 1, "areas": ["billing"], "size": "S"}
CLEAN = "<!-- dsh-plan\nv: 1\nareas: [billing]\nsize: S\n-->\n"


def values(*lines):
    return parse_block("\n".join(["<!-- dsh-plan", *lines, "-->"])).to_json()


def optional(typed):
    return {key: value for key, value in values("v: 1", "areas: a", "size: S", typed).items() if key not in REQUIRED}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\n\t"),
        CLEAN.replace("\n", "\n\u3000"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u3000"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(" ", ""),
        CLEAN.replace(": ", " : "),
        CLEAN.replace(": ", "："),
        CLEAN.upper(),
        CLEAN.replace("S\n-->", "S -->"),
        CLEAN.replace("S\n-->", "S-->"),
        CLEAN.replace("S\n-->", "S # quick -->"),
        CLEAN.replace("plan\n", "plan "),
        CLEAN.replace("plan\n", "plan:\n"),
        CLEAN.replace("<!-- ", "<!--\n"),
        CLEAN.replace("--", "---"),
    ],
)
def test_layout_and_letter_case_do_not_change_a_block(text):
    assert parse_block(text).to_json() == REQUIRED


@pytest.mark.parametrize(
    "typed",
    [
        "areas: [tax, pdf]",
        "areas: tax, pdf",
        "areas:tax,pdf,",
        "areas: [TAX, Pdf, tax,]",
        "areas: [\"tax\", 'pdf']",
        "areas: “tax”, `pdf`",
        "areas：［tax，pdf］",
        "areas：「tax」、pdf",
        "areas:\n- tax\n- pdf",
        "areas:\n\t-tax\n\n\t-pdf",
        "areas:\n  * tax\n  * 'pdf'",
        "areas:\n・tax\n・pdf",
        "areas: - tax\n       - pdf",
        "areas: [\n  tax,\n  pdf,\n]",
        "areas:\n  [tax,\n   pdf]",
        "areas: tax,\n  pdf",
        "areas: [tax, pdf]# both",
        "areas:  # two\n  - tax  # first, really\n  # - mail\n  - pdf",
        "areas: [  # as in [1]]\n  tax\n  pdf\n]",
    ],
)
def test_a_list_may_be_written_in_many_ways(typed):
    assert values("v: 1", typed, "size: S")["areas"] == ["tax", "pdf"]


@pytest.mark.parametrize("word", ["tax", "yes", "off", "500", "007", "1.10", "c#", "ci/cd", "請求", "поиск"])
def test_an_area_stays_the_word_that_was_typed(word):
    assert values("v: 1", f"areas: {word}", "size: S")["areas"] == [word]


def test_an_area_is_the_same_however_its_accents_were_saved():
    assert values("v: 1", "areas: cafe\u0301, CAFÉ", "size: S")["areas"] == ["café"]


@pytest.mark.parametrize("typed", ["size: l", "size:L", 'size: "l"', "size: Ｌ", "size: L # days", "size: # big\n  L"])
def test_a_size_may_be_typed_loosely(typed):
    assert values("v: 1", "areas: a", typed)["size"] == "L"


@pytest.mark.parametrize("typed", ["v: '1'", 'V:"1"', "v：１", "v: 01", '"v": 1'])
def test_the_version_may_be_typed_loosely(typed):
    assert values("size: S", "areas: a", typed)["v"] == 1


@pytest.mark.parametrize("key", ["dependsOn", "DependsOn", "dependson", "depends_on", "DEPENDS-ON", "Depends on"])
def test_a_key_ignores_case_and_separators(key):
    assert optional(f"{key}: 8") == {"dependsOn": [8]}


@pytest.mark.parametrize(
    "typed",
    [
        " [8, 21]",
        " #8, #21",
        " #8 #21",
        " 008, 021",
        " [#8,#21,#8] #3 was dropped",
        " #8, #21 # the schema",
        " ['#8', \"21\"]",
        "\u3000＃８，＃２１",
        "\n- #8\n- #21 # the schema",
        "\n  - #8\n  #3 was dropped\n  - 21",
        "\n  #8\n  #21",
        " #8\n  #21",
        " [\n#8, # the schema\n#21\n]",
    ],
)
def test_issue_numbers_are_decimal_and_may_have_a_hash(typed):
    assert optional(f"dependsOn:{typed}") == {"dependsOn": [8, 21]}


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("*.css, **/*.html", ["*.css", "**/*.html"]),
        ("[web/[lang]/[[...rest]].vue, web/[lang]]", ["web/[lang]/[[...rest]].vue", "web/[lang]"]),
        ("[lang]/index.vue", ["[lang]/index.vue"]),
        ("\n  - [lang]\n  - *.vue", ["[lang]", "*.vue"]),
        ("[{cli,api}/{a,b{1,2}}.go, c.go]", ["{cli,api}/{a,b{1,2}}.go", "c.go"]),
        (
            "［docs/第１章.md，\u3000［案］\u3000Ａ－２：＃３.md］\u3000＃ note",
            ["docs/第１章.md", "［案］\u3000Ａ－２：＃３.md"],
        ),
        ("lib/{a，b}.go、c.go", ["lib/{a,b}.go", "c.go"]),
        (r"./lib/a.go, .\lib\a.go, lib//./a.go, lib/x/../a.go", ["lib/a.go"]),
        (r'"lib\new\tax.go", "lib\\b.go"', ["lib/new/tax.go", "lib/b.go"]),
        (r'["docs/\u8acb\u6c42.md", "\ud83d\ude00.png"]', ["docs/請求.md", "😀.png"]),
        ("['a, b #1.md', 'it''s [odd', \"第１章.md\"]", ["a, b #1.md", "it's [odd", "第１章.md"]),
        ("[\n  -draft.md,\n  My Notes/don't.md\n]", ["-draft.md", "My Notes/don't.md"]),
        (r'["docs\", "lib\"]', ["docs/", "lib/"]),
        (".github/, ..rc, src/C#/a.cs", [".github/", "..rc", "src/C#/a.cs"]),
    ],
)
def test_paths_keep_their_marks_and_get_forward_slashes(typed, paths):
    assert optional(f"files: {typed}") == {"files": paths}


@pytest.mark.parametrize(
    "line",
    [
        "closes #4: totals match # to the cent",
        "`make pdf` passes",
        "@finance signs off",
        "[x] done, [ ] not yet",
        "#4 no longer happens",
        '"Pay" becomes "Pay now"',
        "*all* {of} &it",
        "null",
        "合計：１，２００円、税込",
    ],
)
def test_acceptance_is_the_whole_line(line):
    assert optional(f"acceptance: {line}") == {"acceptance": line}


@pytest.mark.parametrize(("typed", "line"), [(r'"Shows \"Paid\""', 'Shows "Paid"'), ("'It''s paid'", "It's paid")])
def test_acceptance_loses_its_quotes_when_it_is_one_string(typed, line):
    assert optional(f"acceptance: {typed}") == {"acceptance": line}


@pytest.mark.parametrize(
    "typed",
    ["# size: L", "＃メモ", "#4 is related", "files:", "files: []", "files: ~", "dependsOn: # later", "acceptance:"],
)
def test_comments_and_empty_optional_keys_add_nothing(typed):
    assert optional(typed) == {}


def test_the_spellings_combine():
    text = (
        "\ufeff本文\r\n\r\n\t<!--Dsh-Plan\r\n\tSIZE：m\u3000＃半日\r\n\r\n\tDepends-On：\r\n\t- ＃０８\r\n"
        "\tFiles: .\\web\\[id]\\*.vue，\r\n\tV: '１'\r\n\tareas:No、請求\r\n\tacceptance: @ops: ok -->\r\n"
    )
    assert parse_block(text).to_json() == {
        "v": 1,
        "areas": ["no", "請求"],
        "size": "M",
        "files": ["web/[id]/*.vue"],
        "dependsOn": [8],
        "acceptance": "@ops: ok",
    }
