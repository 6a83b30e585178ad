import sys

import pytest

from dsh_plan.schemas import schema, validator
from dsh_plan.settings.places import data_folder
from tests.support.user import TOKEN

REPO_KEYS = {"areas", "drafts", "rules", "holdLabels", "priorityLabels", "ignoreFiles", "maxPackageSize", "order"}


def test_the_defaults_pass_their_own_schema(in_force):
    validator("config").check_schema(schema("config"))
    assert validator("config").is_valid(in_force())


def test_mappings_merge_and_all_else_is_replaced_by_the_later_file(user, own_file, in_force, monkeypatch):
    own_file.write_text("maxPackageSize: 6\nholdLabels: [a]\npriorityLabels: {now: high, soon: low}\norder: [bug]\n")
    user.write(".dsh-plan.yaml", "maxPackageSize: 2\nholdLabels: [b]\npriorityLabels: {soon: medium}\norder:\n")
    monkeypatch.chdir(user.write("src/file", "").parent)
    values = in_force()
    assert (values["maxPackageSize"], values["holdLabels"], values["order"]) == (2, ["b"], ["bug"])
    assert values["priorityLabels"] == {"now": "high", "soon": "medium"}
    assert values["inheritImportance"] is True


def test_a_repo_may_set_only_what_shapes_its_own_plan():
    allowed = {key for key, rules in schema("config")["properties"].items() if rules.get("x-repo")}
    assert allowed == REPO_KEYS | {"inheritImportance"}


@pytest.mark.parametrize(
    "line", ["trustedAuthors: [me]", "allowExternalJudgment: true", "notify: {customCommand: x}", "decision: 7"]
)
def test_any_other_key_of_a_repo_is_ignored_with_a_warning(user, in_force, line):
    before = in_force()
    user.write(".dsh-plan.yaml", line)
    assert in_force() == before
    for command in (["config", "list"], ["lint"], ["plan"]):
        assert user.run(*command).err.count(f".dsh-plan.yaml: {line.partition(':')[0]} is ignored") == 1


def test_a_clone_s_settings_do_not_apply_to_another_repo(user):
    user.git("remote", "set-url", "origin", "https://github.com/some/other")
    user.write(".dsh-plan.yaml", "maxPackageSize: 0\n")
    assert user.run("plan", "--json", "-R", "octo/shop").json["repo"] == "octo/shop"


def test_a_mistyped_rule_gets_a_warning(user, own_file):
    own_file.write_text("rules: {missing_block: off}\n")
    assert 'Did you mean "missing-block"?' in user.run("lint").err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"maxPackageSize: 0", "maxPackageSize cannot be 0. Use 1 or more"),
        (b"maxPackageSize: many", "Use a whole number"),
        (b"maxPackagesize: 2", 'Did you mean "maxPackageSize"?'),
        (b"order: [size, luck]", 'order cannot hold "luck"'),
        (b"priorityLabels: {now: top}", "priorityLabels.now"),
        (b"order: []\norder: []", ':2: "order" is set twice'),
        (b"order: []\nignoreFiles: [*.lock]", ":2: this is not valid YAML"),
        (b"areas: &a [x]\ndrafts: *a", "aliases"),
        (b'drafts: ["a\\0"]', "NUL"),
        (b"```yaml\norder: []\n```", "Take out the ``` lines"),
        (b"- order", "not a list of settings"),
        (b"areas: [\x83J]", "Save it as UTF-8"),
        pytest.param(b"areas: " + b"[" * 5000, "nested deeper than any setting", id="deep"),
        pytest.param(b"#" * (32 * 1024 + 1), "32 KiB", id="huge"),
    ],
)
@pytest.mark.parametrize("name", [".dsh-plan.yaml", "../dsh-plan/config.yaml"])
def test_an_error_names_the_file_and_the_fault(user, github, name, content, words):
    path = user.write(name, content).resolve()
    message = user.run("plan", status=1).err
    assert message.startswith(f"error: {path}")
    assert words in message
    assert not github.seen


def test_all_bad_keys_are_named_at_once_and_a_misplaced_token_is_not_printed(user, own_file):
    own_file.write_text(f"maxPackageSize: 0\ntoken: {TOKEN}\ndecision: {{key: {TOKEN}}}\n")
    assert len(user.run("config", "list", status=1).err.splitlines()) == 3


@pytest.mark.parametrize("target", ["../private.yaml", "../absent.yaml", ".git/config"])
def test_a_link_out_of_the_work_tree_is_not_followed(user, target):
    user.write("../private.yaml", f"{TOKEN}: 1\n")
    (user.clone / ".dsh-plan.yaml").symlink_to(target)
    assert "leads out of the work tree" in user.run("config", "list", status=1).err


def test_a_link_within_the_work_tree_is_followed(user, in_force):
    (user.clone / ".dsh-plan.yaml").symlink_to(user.write("etc/plan.yaml", "maxPackageSize: 9\n"))
    assert in_force()["maxPackageSize"] == 9


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffmaxPackageSize: 10\r\nholdLabels:\r\n\t- off\r\n\t- on hold\r\n",
        "maxPackageSize：\u3000１０\nholdLabels: off、on hold\n",
        "maxPackageSize:010\nholdLabels: [“off”, ‘on hold’]  # it's “so”\n",
        "maxPackageSize:10  # see: the wiki\nholdLabels: [off，on hold]\n",
        '{"maxPackageSize":"10","holdLabels":["off","on hold"]}',
        "---\nmaxPackageSize: 10\nholdLabels: [off, on hold]\n".encode("utf-16"),
    ],
)
def test_ordinary_spellings_give_the_same_settings(user, in_force, content):
    user.write(".dsh-plan.yaml", content)
    assert (in_force()["maxPackageSize"], in_force()["holdLabels"]) == (10, ["off", "on hold"])


def test_labels_keep_their_colons_and_quotes(user, in_force):
    labels = 'holdLabels: [\n  status:later,\n  "a “b”, c",\n]\n'
    user.write(".dsh-plan.yaml", f"{labels}priorityLabels:\n  優先度：高: high\n  p:1: low\n")
    assert in_force()["holdLabels"] == ["status:later", "a “b”, c"]
    assert in_force()["priorityLabels"] == {"優先度：高": "high", "p:1": "low"}


@pytest.mark.skipif(sys.platform != "linux", reason="the folders are Linux's")
def test_without_dsh_plan_home_the_platform_s_folders_are_used(user, home, monkeypatch):
    assert user.run("config", "path").out == f"{home}/dsh-plan/config.yaml\n"
    monkeypatch.delenv("DSH_PLAN_HOME")
    assert user.run("config", "path").out == f"{home}/.config/dsh-plan/config.yaml\n"
    assert data_folder() == home / ".local/share/dsh-plan"
