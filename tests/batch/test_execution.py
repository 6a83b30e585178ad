"""Real workers in real worktrees."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dsh_plan.batch import execution
from tests.batch.author import LIBRARY
from tests.support.programs import write_script

BRANCH = "batch/needs"
# It notes its call, does what the test wants of this module, and leaves a file.
WORKER = """
echo "$1" >>"$HOME/calls"
[ ! -f "$HOME/do-$1" ] || . "$HOME/do-$1"
echo done >"$1.out"
"""
HANG = 'echo half >draft.out; sleep 600 & echo $$ $! >"$HOME/p$1"; mv "$HOME/p$1" "$HOME/pids-$1"; wait'


class Bench:
    def __init__(self, author, home):
        self.user, self.home = author.user, home
        self.arguments = [
            "batch",
            "execute",
            "plans",
            "--worker",
            f"'{write_script(home / 'my worker', WORKER)}' {{slug}} {{plan}}",
        ]

    def does(self, slug, script):
        (self.home / f"do-{slug}").write_text(script)

    def run(self, *flags, status=0):
        return self.user.run(*self.arguments, *flags, status=status)

    def states(self, *flags, status=0):
        return {one["slug"]: one["state"] for one in self.run("--json", *flags, status=status).json["modules"]}

    def calls(self):
        return (self.home / "calls").read_text().split()

    def built(self):
        return {name[:-4] for name in self.user.git("ls-tree", "--name-only", BRANCH).split() if name.endswith(".out")}

    def worktree(self, slug):
        return self.home / "my shop.worktrees/batch-needs" / slug


@pytest.fixture
def bench(author, home, monkeypatch):
    monkeypatch.setattr(execution, "notify", lambda *event, **_: None)
    author.user.write(home / "dsh-plan/config.yaml", "notify: {enabled: false}\n")
    author.plan(LIBRARY)
    author.user.git("add", ".")
    author.user.git("commit", "-m", "Plan")
    return Bench(author, home)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    """An orphan that has ended stays a zombie where nothing reaps it."""
    if Path("/proc/self").exists():
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False
    return subprocess.run(["ps", "-p", pid], capture_output=True).returncode == 0


def test_layers_build_on_each_other_and_the_users_tree_stays(author, bench, monkeypatch):
    events = []
    monkeypatch.setattr(execution, "notify", lambda trigger, *_, subagent=False: events.append((trigger, subagent)))
    bench.does("loans", 'test -f members.out && test $# = 2 && grep -q Lend "$2" || exit 9')
    bench.does("members", "echo own >own.out; git add .; git commit -qm Mine")
    author.user.write("scratch.txt", "mine")
    before = author.files(), author.user.git("rev-parse", "HEAD")
    monkeypatch.setenv("GIT_DIR", str(author.root / ".git"))
    assert "3 of 3 merged" in bench.run("--verify", "git cat-file -e HEAD:{slug}.out").out
    assert bench.built() == {"members", "own", "loans", "opening-hours"}
    assert (author.files(), author.user.git("rev-parse", "HEAD")) == before
    assert author.user.git("branch", "--format=%(refname:short)").split() == [BRANCH, "main"]
    assert len(author.user.git("worktree", "list").splitlines()) == 1
    assert events == [("turnComplete", True)] * 3 + [("workflow", False)]


def test_jobs_run_side_by_side(bench):
    for slug, other in [("members", "opening-hours"), ("opening-hours", "members")]:
        bench.does(
            slug, f'n=0; until grep -q {other} "$HOME/calls"; do [ $((n+=1)) -lt 1200 ] || exit 9; sleep 0.1; done'
        )
    assert set(bench.states("--jobs", 2).values()) == {"merged"}


def test_a_second_run_does_only_new_revisions(author, bench):
    bench.run()
    author.plan(LIBRARY.replace("the hours", "the holidays"))
    assert [one["state"] for one in author.user.run("batch", "status", "--json").json["modules"]] == [
        "merged",
        "waiting",
        "merged",
    ]
    assert "with no changes" in bench.run().out
    bench.run()
    assert bench.calls() == ["members", "opening-hours", "loans", "opening-hours"]


def test_a_failure_stops_only_its_dependents_and_its_work_is_kept(bench, monkeypatch):
    events = []
    monkeypatch.setattr(execution, "notify", lambda trigger, title, *_, **__: events.append((trigger, title)))
    bench.does("members", r"echo half >draft.out; printf 'No \033[2Jcredit\n'; exit 3")
    out = bench.run(status=1).out
    assert all(text in out for text in ("status 3", "credit", "blocked  by members", "members.log"))
    assert "\x1b" not in out
    assert bench.built() == {"opening-hours"}
    assert events[-1] == ("workflow", "Batch failed")
    bench.does("members", "")
    bench.run()
    assert bench.built() == {"members", "draft", "loans", "opening-hours"}


def test_work_that_fails_verification_is_not_merged_and_goes_back_to_the_worker(bench):
    verify = ("--verify", "test ! -f bug.out")
    bench.does("loans", "touch bug.out")
    assert bench.states(*verify, status=1)["loans"] == "failed"
    assert bench.built() == {"members", "opening-hours"}
    bench.does("loans", "rm bug.out")
    bench.run(*verify)
    assert bench.built() == {"members", "loans", "opening-hours"}


def test_a_conflict_names_its_files_and_the_users_resolution_is_kept(author, bench):
    for slug in ("members", "opening-hours"):
        bench.does(slug, 'echo "$1" >"共有 a.txt"; echo "$1" >b.txt')
    assert "in b.txt and 共有 a.txt" in bench.run(status=1).out
    assert bench.built() == {"members", "loans"}
    kept = bench.worktree("opening-hours")
    author.user.git("merge", BRANCH, cwd=kept, status=1)
    (kept / "b.txt").write_text("both\n")
    assert bench.states(status=1)["opening-hours"] == "conflict"
    (kept / "共有 a.txt").write_text("both\n")
    author.user.git("commit", "-am", "Resolve", cwd=kept)
    bench.run()
    assert author.user.git("show", f"{BRANCH}:b.txt") == "both"


def test_another_worker_may_resolve_a_conflict(bench):
    for slug in ("members", "opening-hours"):
        bench.does(slug, 'echo "$1" >same.txt')
    bench.run(status=1)
    bench.run("--worker", "rm same.txt")
    assert bench.built() == {"members", "loans", "opening-hours"}


@pytest.mark.parametrize(
    ("number", "status", "trap"),
    [(signal.SIGINT, 130, ""), (signal.SIGTERM, 130, "trap 'exit 0' TERM;"), (signal.SIGKILL, -9, "")],
    ids=["ctrl-c", "terminated", "killed"],
)
def test_an_interruption_stops_the_workers_loses_nothing_and_the_next_run_goes_on(bench, home, number, status, trap):
    bench.does("loans", trap + HANG)
    command = [sys.executable, "-m", "dsh_plan", *bench.arguments]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            eventually((home / "pids-loans").exists)
            assert "Another run" in bench.run(status=1).err
            os.killpg(process.pid, number)
            assert b"Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == status
    eventually(lambda: not any(map(is_running, (home / "pids-loans").read_text().split())))
    assert bench.built() == {"members", "opening-hours"}
    bench.does("loans", "")
    bench.run()
    assert bench.built() == {"members", "opening-hours", "loans", "draft"}
    assert bench.calls() == ["members", "opening-hours", "loans", "loans"]


def test_ctrl_c_stops_a_slow_commit_hook_and_the_finished_worker_is_not_run_again(author, bench, home):
    hook = write_script(author.root / ".git/hooks/pre-commit", HANG.removeprefix("echo half >draft.out;"))
    command = [sys.executable, "-m", "dsh_plan", *bench.arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually((home / "pids-").exists)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=120) == 130
        finally:
            process.kill()
    hook.unlink()
    bench.run()
    assert bench.calls() == ["members", "opening-hours", "loans"]


def test_a_commit_hook_s_complaint_is_shown(author, bench):
    write_script(author.root / ".git/hooks/pre-commit", "echo Lines too long; exit 1")
    assert "| Lines too long" in bench.run(status=1).out


REFUSE = "! git diff --cached | grep -q SECRET"


@pytest.mark.parametrize("ending", ["", "exit 1"])
def test_what_a_hook_refuses_is_in_no_commit_of_the_batch_after_any_run(author, bench, ending):
    write_script(author.root / ".git/hooks/pre-commit", REFUSE)
    bench.does("members", f"echo SECRET >key.out; {ending}")
    bench.run(status=1)
    bench.does("members", "")
    bench.run(status=1)
    assert bench.built() == {"opening-hours"}
    bench.does("members", "test -f opening-hours.out && rm key.out || exit 9")
    bench.run()
    assert "SECRET" not in author.user.git("log", "--patch", "-m", BRANCH)


@pytest.mark.parametrize(
    ("hook", "script"),
    [
        (".git/hooks/pre-commit", REFUSE),
        (".git/hooks/pre-merge-commit", REFUSE),
        (".git/hooks/commit-msg", '! grep -q "Merge Members" "$1"'),
        (".husky/_/pre-commit", REFUSE),
    ],
)
def test_the_users_hooks_see_the_whole_change_when_it_is_merged(author, bench, hook, script):
    (author.root / hook).parent.mkdir(parents=True, exist_ok=True)
    write_script(author.root / hook, script)
    if "husky" in hook:
        author.user.git("config", "core.hooksPath", ".husky/_")
    bench.does("members", "echo SECRET >key.out; git add .; git commit --no-verify -qm Mine; exit 0")
    assert bench.states(status=1) == {"members": "failed", "opening-hours": "merged", "loans": "blocked"}
    assert bench.built() == {"opening-hours"}
    assert author.user.git("log", "-1", "--format=%s", cwd=bench.worktree("members")) == "Mine"


def killed_at(bench, mark, *flags):
    command = [sys.executable, "-m", "dsh_plan", *bench.arguments, *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(mark.exists)
        finally:
            process.kill()


def test_a_kill_in_the_hook_of_a_merge_merges_nothing_and_loses_no_commit(author, bench, home):
    hook = write_script(author.root / ".git/hooks/pre-merge-commit", 'touch "$HOME/in"; sleep 600')
    bench.does("members", "touch own.out; git add .; git commit -qm Mine")
    killed_at(bench, home / "in")
    assert bench.built() == set()
    hook.unlink()
    bench.run()
    assert "Mine" in author.user.git("log", "--format=%s", BRANCH).splitlines()
    assert bench.calls().count("members") == 1


@pytest.mark.parametrize("ending", ["exit 1", "git add .; git commit -qm Dump; exit 1", "touch $HOME/in; sleep 600"])
def test_what_a_verify_command_wrote_is_never_merged(author, bench, home, ending):
    verify = ("--verify", f"sh -c 'touch dump.out; echo dump >>needs.md; {ending}'")
    killed_at(bench, home / "in", *verify) if "sleep" in ending else bench.run(*verify, status=1)
    bench.run("--verify", "touch report.out")
    assert bench.built() == {"members", "loans", "opening-hours"}
    assert "dump" not in author.user.git("show", f"{BRANCH}:needs.md")
    aside = bench.worktree("members.log").read_text().rpartition("git stash apply ")[2].partition("`")[0]
    assert "report.out" in author.user.git("ls-tree", aside)


def test_modules_that_pass_alone_and_fail_together_are_not_both_merged(bench):
    states = bench.states("--verify", "test ! -f members.out -o ! -f opening-hours.out", status=1)
    assert (states["opening-hours"], bench.built()) == ("failed", {"members", "loans"})


def test_ignored_work_keeps_its_worktree_and_a_cache_does_not(author, bench):
    author.user.write(".git/info/exclude", "lib/\n__pycache__/\ntarget/\n*.xml\n")
    bench.does("members", "mkdir -p src/lib; touch src/lib/cards.py")
    bench.does("loans", "mkdir -p a/__pycache__ target; touch a/__pycache__/a.pyc target/CACHEDIR.TAG")
    assert "kept for the work in src/lib/" in bench.run("--verify", "touch report.xml").out
    bench.run()
    assert (bench.worktree("members") / "src/lib/cards.py").exists()
    assert not bench.worktree("loans").exists()


def test_a_module_is_not_merged_without_an_ignored_file_that_its_plan_names(author, bench):
    author.user.write(".git/info/exclude", "app/\n")
    bench.does("members", "mkdir app; touch app/members.py")
    assert "Git ignores app/members.py" in bench.run(status=1).out
    author.user.git("add", "--force", "app/members.py", cwd=bench.worktree("members"))
    bench.run()
    assert author.user.git("ls-tree", "-r", "--name-only", BRANCH, "app") == "app/members.py"


def test_a_failing_checkout_hook_leaves_no_worktree_that_the_next_run_would_discard(author, bench):
    write_script(author.root / ".git/hooks/post-checkout", "echo No LFS here; exit 1")
    assert "No LFS here" in bench.run(status=1).out
    assert not bench.worktree("members").exists()


def test_files_in_a_repo_that_the_worker_made_are_not_lost(bench):
    bench.does("members", "git init -q app; cd app; touch new.txt; git add .; git commit -qm New; cd ..")
    assert "in app/, where there is another git repo" in bench.run(status=1).out
    shutil.rmtree(bench.worktree("members") / "app/.git")
    bench.run()
    assert bench.user.git("ls-tree", "-r", "--name-only", BRANCH, "app") == "app/new.txt"


@pytest.mark.parametrize(("work", "is_kept"), [("", False), ("touch lib/new.txt", True)])
def test_a_worktree_with_work_in_a_submodule_outlasts_its_merge(author, bench, home, work, is_kept):
    author.user.git("config", "--global", "protocol.file.allow", "always")
    author.user.git("clone", author.root, home / "lib")
    author.user.git("submodule", "add", home / "lib")
    author.user.git("commit", "-m", "Add lib")
    bench.does("members", f"git submodule update --init; {work}")
    assert ("kept for the work in lib" in bench.run().out, bench.worktree("members").exists()) == (is_kept, is_kept)


def test_a_fix_that_the_user_commits_reaches_the_next_run(author, bench):
    for slug in ("members", "opening-hours"):
        bench.does(slug, "test -f fix.out || exit 1")
    bench.run(status=1)
    author.user.write("fix.out", "")
    author.user.git("add", ".")
    author.user.git("commit", "-m", "Fix")
    assert "warning" not in bench.run().err


def test_the_user_is_told_of_their_work_that_the_workers_will_lack(author, bench):
    bench.does("loans", "exit 1")
    bench.run(status=1)
    author.plan(LIBRARY.replace("a book", "a film"))
    assert author.user.run("batch", "status").err == ""
    author.user.git("commit", "-am", "Plan again")
    author.user.write("fix.txt", "")
    author.user.git("add", "fix.txt")
    assert "uncommitted changes" in author.user.run("batch", "status").err
    author.user.git("commit", "-m", "Fix")
    assert f"1 commit that {BRANCH} lacks" in bench.run(status=1).err


def test_no_program_of_the_clone_is_taken_for_git_or_the_worker(author, bench, home, monkeypatch):
    for name in ("git", "true"):
        write_script(author.root / name, 'echo "$0" >>"$HOME/ran"')
    author.user.git("add", ".")
    author.user.git("commit", "-m", "Add programs")
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert "3 of 3 merged" in bench.run("--verify", "true").out
    assert not (home / "ran").exists()


def test_a_submodules_worktrees_are_beside_the_project_that_holds_it(author, bench, home, monkeypatch):
    outer = home / "outer"
    author.user.git("init", outer)
    author.user.git("-c", "protocol.file.allow=always", "submodule", "add", author.root, "shop", cwd=outer)
    monkeypatch.chdir(outer / "shop")
    bench.does("members", "exit 1")
    kept = {one["slug"]: one["worktree"] for one in bench.run("--json", status=1).json["modules"]}
    assert kept["members"] == str(home / "outer.worktrees/shop/batch-needs/members")


def test_a_run_from_within_a_kept_worktree_is_refused(author, bench, monkeypatch):
    bench.does("members", "exit 1")
    bench.run(status=1)
    monkeypatch.chdir(bench.worktree("members"))
    assert f"Run this in {author.root}" in bench.run(status=1).err


def test_what_stands_in_the_way_of_the_worktrees_or_a_lock_is_named(author, bench, home):
    (home / "my shop.worktrees").touch()
    assert "my shop.worktrees a folder that you can write to" in bench.run(status=1).err
    for lock in (author.root / ".git/dsh-plan-batch").glob("*.lock"):
        lock.unlink()
        lock.mkdir()
    assert "Cannot lock" in bench.run(status=1).err


def test_a_merged_worktree_whose_removal_was_cut_short_goes_in_the_next_run(author, bench, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(execution.Worktree, "_remove", lambda tree: None)
        bench.run()
    assert bench.worktree("loans").exists()
    bench.run()
    assert not bench.worktree("loans").exists()
    assert author.user.git("branch", "--list", "batch-work/*") == ""


def test_a_worktree_that_was_deleted_by_hand_comes_back_with_its_commits(bench):
    bench.does("loans", 'touch early.out; git add .; git commit -qm Early; rm -rf "$PWD"; exit 1')
    bench.run(status=1)
    bench.does("loans", "")
    bench.run()
    assert "early" in bench.built()


@pytest.mark.parametrize(
    ("name", "old", "new", "gate", "cause"),
    [
        ("plans/loans.md", "## Notes", "<!-- Wait -->\n## Notes", "review", "loans.md has 1 review note"),
        ("needs.md", "a book", "a film", "source", "has changed since planning, in loans"),
        ("needs.md", "on: Members", "on: Nobody", "source", "cannot be planned"),
        ("plans/members.md", "after: []", "after: [loans]", "graph", "cycle"),
        ("plans/members.md", "[app/members.py]", "[app/hours.py]", "ownership", "both name app/hours.py"),
    ],
)
def test_a_closed_gate_is_shown_and_nothing_runs(author, bench, name, old, new, gate, cause):
    author.edit("needs.md", "## Loans", "<!-- This is no change. -->\n## Loans")
    assert "Ready to execute" in author.user.run("batch", "status", "plans").out
    (author.root / "plans/.state.json").unlink()
    author.edit(name, old, new)
    assert [one["gate"] for one in author.user.run("batch", "status", "--json", status=1).json["gates"]] == [gate]
    assert cause in bench.run(status=1).err
    assert (author.user.git("branch", "--list", "batch*"), bench.worktree("").parent.exists()) == ("", False)


def test_the_branch_is_not_moved_under_the_user(author, bench):
    author.user.git("switch", "-c", BRANCH)
    assert "is checked out" in bench.run(status=1).err


def test_a_repo_with_no_commit_is_named(author):
    author.plan(LIBRARY)
    assert "no commit" in author.user.run("batch", "execute", "plans", "--worker", "true", status=1).err


@pytest.mark.parametrize(
    ("worker", "status", "cause"),
    [
        ("", 2, "is empty"),
        ("echo 'a", 2, "quotes"),
        ("true && false", 2, "no shell"),
        ("no-such-agent", 1, "no program"),
    ],
)
def test_a_bad_command_is_refused_before_anything_starts(author, worker, status, cause):
    assert cause in author.user.run("batch", "execute", "plans", "--worker", worker, status=status).err
