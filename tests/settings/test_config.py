import json
import random

import pytest

from dsh_plan.settings.check import masked
from dsh_plan.settings.edit import set_value
from dsh_plan.settings.layers import read_settings

COMMENTED = """\
# 設定\u3000“mine”\tonly
maxPackageSize: 6  # two days
holdLabels:  # agreed in May
  - later  # not never
  # from the old tracker
  - parked

priorityLabels:
    now: high  # indented by four
rules: {size-large: off}
# the end
"""
ODD_TEXTS = [
    "off",
    "null",
    "010",
    "a: b",
    "#1",
    "x #y",
    "*",
    "it's",
    '"',
    "“q”",
    "保留\u3000中",
    "優先度：高",
    "a,b",
    "甲、乙",
]
ODD_TEXTS += ["high.x", "v1.2", "🔥", " pad ", "a\tb", "a\nb", "[", "{x}", "-", "a:b", "\\", "~", "<<", "a\u200bb", "?"]


def test_get_prints_text_plainly_and_all_else_as_yaml(user):
    printed = [
        user.run("config", "get", key).out for key in ("rules.missing-block", "inheritImportance", "decision.url")
    ]
    assert printed == ["warning\n", "true\n", "null\n"]
    assert user.run("config", "get", "decision", "--json").json == {"provider": "none", "maxQuestions": 200}


def test_list_says_which_file_sets_each_key(user, own_file):
    own_file.write_text("priorityLabels: {high.x: low}\n")
    repo_file = user.write(".dsh-plan.yaml", "maxPackageSize: 2\n")
    lines = set(user.run("config", "list").out.splitlines())
    assert {f"maxPackageSize: 2  # {repo_file}", f"priorityLabels.high.x: low  # {own_file}"} <= lines
    assert "inheritImportance: true" in lines


@pytest.mark.parametrize("command", [["get"], ["set", "true"]])
def test_a_mistyped_key_gets_a_suggestion(user, command):
    assert '"notify.sound"?' in user.run("config", command[0], "notify.sond", *command[1:], status=1).err


def test_set_makes_a_private_file_and_leaves_the_work_tree_alone(user, home):
    user.run("config", "set", "rules.missing-block", "off")
    assert user.run("config", "get", "rules.missing-block").out == "off\n"
    assert (home / "dsh-plan/config.yaml").stat().st_mode & 0o777 == 0o600
    assert user.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_set_changes_only_the_value(user, own_file, mark, line_end):
    saved = (mark + COMMENTED.replace("\n", line_end)).encode()
    own_file.write_bytes(saved)
    user.run("config", "set", "maxPackageSize", "8")
    assert own_file.read_bytes() == saved.replace(b": 6", b": 8")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("notify:\n  sound: false # Loud\n  verbose: true\n", "notify:\n  # Loud\n  verbose: true\n"),
        ("# Mine\nnotify:\n  sound: false\nmaxPackageSize: 5\n", "# Mine\nmaxPackageSize: 5\n"),
        ("notify:\n  sound:\n  verbose: true", "notify:\n  verbose: true"),
        ("notify: {sound: false, verbose: true}\n", "notify: {verbose: true}\n"),
        ("notify: {verbose: true, sound: false}\n", "notify: {verbose: true, }\n"),
        ('{"notify": {"sound": false}}', "{}"),
        ("notify:\n  sound: false", ""),
        ("maxPackageSize: 5\n", "maxPackageSize: 5\n"),
    ],
)
def test_null_takes_the_key_out_of_the_file(own_file, before, after):
    own_file.write_text(before)
    set_value(own_file, "notify.sound", "null")
    assert own_file.read_text() == after


def test_null_brings_the_default_back(user, own_file, in_force):
    before = in_force()
    for key, value in [("maxPackageSize", "9"), ("rules.missing-block", "off")]:
        user.run("config", "set", key, value)
        user.run("config", "set", key, "null")
    assert in_force() == before


@pytest.mark.parametrize(("key", "value"), [("maxPackageSize", "-1"), ("order", "[luck]"), ("drafts", "[a")])
def test_a_bad_value_changes_nothing(user, own_file, key, value):
    own_file.write_text(COMMENTED, "utf-8")
    assert key in user.run("config", "set", key, value, status=1).err
    assert own_file.read_text("utf-8") == COMMENTED


def test_set_mends_a_bad_value_but_does_not_overwrite_a_broken_file(user, own_file, in_force):
    own_file.write_text("maxPackageSize: many\n")
    user.run("config", "set", "maxPackageSize", "3")
    assert in_force()["maxPackageSize"] == 3
    own_file.write_text("order: [\n")
    user.run("config", "set", "maxPackageSize", "3", status=1)
    assert own_file.read_text() == "order: [\n"


def test_set_writes_through_a_link(user, own_file):
    target = user.write("../dotfiles/plan.yaml", "# mine\n")
    own_file.symlink_to(target)
    user.run("config", "set", "maxPackageSize", "3")
    assert own_file.is_symlink()
    assert target.read_text() == "# mine\nmaxPackageSize: 3\n"


def test_a_loop_of_links_is_an_error(user, own_file):
    own_file.symlink_to(own_file)
    assert f"Cannot read {own_file}" in user.run("config", "set", "maxPackageSize", "3", status=1).err


@pytest.mark.parametrize(("content", "words"), [("maxPackageSize: 2", "overrides it"), ("[", "not valid YAML")])
def test_set_succeeds_and_warns_when_the_repo_s_file_is_in_the_way(user, content, words):
    user.write(".dsh-plan.yaml", content)
    assert words in user.run("config", "set", "maxPackageSize", "3").err


def random_change(rng):
    return rng.choice(
        [
            (["maxPackageSize"], rng.randint(1, 99)),
            (["inheritImportance"], rng.random() < 0.5),
            (["similarityThreshold"], rng.choice([0, 0.25, 1, 0.00001])),
            (["holdLabels"], rng.sample(ODD_TEXTS, rng.randint(0, 4))),
            (["priorityLabels", rng.choice(ODD_TEXTS)], rng.choice(["high", "low"])),
            (["priorityLabels", "critical"], rng.sample(ODD_TEXTS, 2)),
            (["rules", "missing-block"], rng.choice(["off", "error"])),
            (["decision", "model"], rng.choice(ODD_TEXTS)),
            (["notify", "triggers", "ready"], rng.random() < 0.5),
        ]
    )


@pytest.mark.parametrize("start", ["", COMMENTED, '{"order": ["bug"]}', "---\n  order:\n  - bug", "rules:\n# none\n"])
@pytest.mark.parametrize("seed", range(3))
def test_set_then_get_gives_the_value_and_keeps_every_other_key_and_comment(own_file, start, seed):
    rng = random.Random(f"{start}{seed}")
    own_file.write_text(start, "utf-8")
    for _ in range(40):
        parts, value = random_change(rng)
        wanted = inner = json.loads(json.dumps(read_settings(None).values))
        for part in parts[:-1]:
            inner = inner.setdefault(part, {})
        inner[parts[-1]] = value
        set_value(own_file, ".".join(parts), json.dumps(value, ensure_ascii=rng.random() < 0.5))
        settings = read_settings(None).checked()
        assert settings.get(".".join(parts)) == value
        assert settings.values == wanted
    comments = [line[line.index("#") :] for line in start.split("\n") if "#" in line]
    assert all(comment in own_file.read_text("utf-8") for comment in comments)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:hunter2@models.example/v1", "https://***@models.example/***"),
        ("https://models.example/v1?key=hunter2", "https://models.example/***"),
        ("https://models.example/hunter2/v1", "https://models.example/***"),
        ("https://models.example/me@hunter2", "https://***"),
        ("https://models.example;hunter2", "https://***"),
        ("http://[::1]:8080/hunter2", "http://[::1]:8080/***"),
        ("https://hunter2@models.example:8080/#hunter2", "https://***@models.example:8080/***"),
        ("https://me:a b @hunter2@models.example", "https://***@models.example"),
        ("https://me:hunter2?@models.example", "https://***"),
        ("https://models.example/?as=me@a.example&key=hunter2", "https://***"),
        ("me:hunter2@models.example?key=hunter2", "***@models.example/***"),
        ("http://localhost:8080", "http://localhost:8080"),
        ("https://me:a/b@hunter2@models.example", "https://***"),
    ],
)
def test_of_a_url_only_the_scheme_and_the_host_are_shown(url, shown):
    assert masked(url, "decision.url") == shown
    assert masked({"decision": {"url": url}}) == {"decision": {"url": shown}}


def test_credentials_in_a_url_are_saved_but_never_printed(user, own_file):
    url = "https://me:hunter2@models.example/hunter2/v1?key=hunter2"
    own_file.write_text(f"notify:\n  customCommand: curl '{url}' -d {{body}}\n")
    for words in (("set", "decision.url", url), ("list",), ("list", "--json"), ("get", "decision")):
        printed = user.run("config", *words).out
        assert "https://***@models.example/***" in printed
        assert "hunter2" not in printed
    assert read_settings(None).get("decision.url") == url
    assert "hunter2" not in user.run("config", "set", "decision", url, status=1).err


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("curl -u me:hunter2 https://push.example/hunter2", "curl ***"),
        ('"~/my tools/push" hunter2', '"~/my tools/push" ***'),
        ("~/bin/push", "~/bin/push"),
        ("KEY=hunter2 push", "***"),
        ('"push -k hunter2"', "***"),
        ("https://push.example/hunter2", "***"),
    ],
)
def test_of_a_custom_command_only_the_program_is_printed(user, command, shown):
    key = "notify.customCommand"
    for words in (("set", key, f"'{command}'"), ("list",), ("list", "--json"), ("get", "notify")):
        assert "hunter2" not in user.run("config", *words).out
    assert user.run("config", "get", key).out == f"{shown}\n"
    assert read_settings(None).get(key) == command
    assert "hunter2" not in user.run("config", "set", key, "[push, hunter2]", status=1).err


@pytest.mark.parametrize("layout", [">-\n    {}", '"{}"', "{}"])
def test_a_value_of_several_lines_is_read_and_kept_as_it_was_typed(user, own_file, layout):
    command = layout.format("curl -H\n    Priority:high\n    https://push.example/shop")
    typed = f"decision:\n  url:\n    https://models.example\nnotify:\n  customCommand: {command}\n"
    own_file.write_text(f"{typed}  sound:false\n")
    user.run("config", "set", "notify.sound", "true")
    assert own_file.read_text() == f"{typed}  sound: true\n"
    assert read_settings(None).get("notify.customCommand") == "curl -H Priority:high https://push.example/shop"


@pytest.mark.parametrize(("key", "value"), [("notify.customCommand", "post --to #dev {title}"), ("holdLabels", "#1")])
def test_set_does_not_drop_a_part_of_the_value_as_a_comment(user, own_file, key, value):
    own_file.write_text(COMMENTED, "utf-8")
    assert "quotes" in user.run("config", "set", key, value, status=1).err
    assert own_file.read_text("utf-8") == COMMENTED


@pytest.mark.parametrize("words", [("notify.minIntervalMs", "1e30"), ("notify", "{minIntervalMs: 86400001}")])
def test_an_interval_of_over_a_day_is_refused_but_a_file_that_has_one_still_works(user, own_file, in_force, words):
    own_file.write_text("notify:\n  minIntervalMs: 999999999999\n")
    assert "over a day" in user.run("config", "set", *words, status=1).err
    user.run("config", "set", "notify.sound", "false")
    assert in_force()["notify"]["minIntervalMs"] == 999999999999
