"""Several workers empty a backlog at once, each a process of its own."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Lock

from tests.support.backlogs import block

# It reports each step on stdout, and waits for the test to act as GitHub and answer.
WORKER = """
import json, subprocess, sys, time

def ask(*message):
    print(json.dumps(message), flush=True)
    return json.loads(input())

def dsh_plan(*words, **options):
    return subprocess.run([sys.executable, "-m", "dsh_plan", *words], stdout=subprocess.PIPE, **options)

while ask("any left?", []):
    start = dsh_plan("start", "--worktree", "--json")
    if start.returncode == 3:
        time.sleep(0.1)
        continue
    start.check_returncode()
    started = json.loads(start.stdout)
    issues, folder = started["package"]["issues"], started["worktree"]
    ask("took", issues)
    subprocess.run(["git", "commit", "--quiet", "--allow-empty", "-m", started["branch"]], cwd=folder, check=True)
    dsh_plan("done", cwd=folder, check=True)
    ask("close", issues)
"""


def test_no_package_is_taken_twice_or_before_its_blockers_close(clone, github):
    rng, blockers = Random(7), {}
    for number in range(1, 13):
        blockers[number] = rng.sample(range(1, number), min(number - 1, rng.choice([0, 0, 1, 2])))
        body = block("S", [f"part{number % 5}.py"])
        github.open(number, body, blockers=[github[other] for other in blockers[number]])
    taken, too_early, failed, lock = [], [], [], Lock()

    def serve(name):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", WORKER], **pipes) as worker:
            for step, issues in map(json.loads, worker.stdout):
                with lock:
                    if step == "took":
                        taken.append((name, issues))
                        too_early.extend(
                            b for n in issues for b in blockers[n] if github[b].is_open and b not in issues
                        )
                    for number in issues if step == "close" else ():
                        github.close(number)
                    go_on = not failed and any(github[number].is_open for number in blockers)
                print(json.dumps(go_on), file=worker.stdin, flush=True)
        failed.extend([name] if worker.returncode else [])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, range(4)))
    assert (failed, too_early) == ([], [])
    assert sorted(number for _, issues in taken for number in issues) == list(blockers)
    assert len({name for name, _ in taken}) > 1
    for branch in (f"issues/wp-{'-'.join(map(str, issues))}" for _, issues in taken):
        assert clone.git("log", "--format=%s", branch).split() == [branch, "Begin"]
    assert clone.run("plan", "--json").json["issues"] == {}
