import json

from tests.support.drafts import GOOD, VALUES
from tests.support.user import PROJECT


def test_a_wheel_runs_the_demo_outside_the_checkout(stranger, installed, home):
    assert stranger.shell(installed, "demo", cwd=home).out == stranger.run("demo").out


def test_a_wheel_carries_its_schemas(stranger, installed):
    assert stranger.shell(installed, "schema").json == json.loads((PROJECT / "schema/dsh-plan.schema.json").read_text())
    assert stranger.shell(installed, "config", "get", "maxPackageSize").out == "4\n"
    assert stranger.shell(installed, "lint", "-", "--json", stdin=GOOD).json["files"][0]["block"] == VALUES


def test_a_wheel_brings_all_that_a_sync_needs(stranger, installed, github):
    assert stranger.shell(installed, "plan", "--json").json["repo"] == github.slug


def test_a_wheel_is_a_typed_module_that_python_can_run(stranger, installed):
    assert stranger.shell(installed.with_name("python"), "-m", "dsh_plan", "--version").out.startswith("dsh-plan ")
    assert list(installed.parents[1].glob("lib/*/site-packages/dsh_plan/py.typed"))


def test_an_install_from_a_git_url_runs_the_demo(stranger, source, pip_install, home):
    program = pip_install(home / "environment", f"git+{source.as_uri()}")
    assert stranger.shell(program, "demo", cwd=home).out == stranger.run("demo").out
