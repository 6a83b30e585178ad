from dsh_plan.install.skills import bundled_skills


def test_a_wheel_carries_the_skills(stranger, installed, home):
    script = "import json, dsh_plan.install.skills as s; print(json.dumps(s.bundled_skills()))"
    assert stranger.shell(installed.with_name("python"), "-c", script, cwd=home).json == bundled_skills() != {}
