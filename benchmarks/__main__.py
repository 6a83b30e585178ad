"""Measure dsh-plan beside its peers and as the backlog grows, and print Markdown tables.

python -m benchmarks [hooks] [peers] [growth] [shapes] [code] [others]
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.backlog import drafts
from benchmarks.bench import OURS, PROJECT, Clone, peer
from benchmarks.residents import DRIVERS
from benchmarks.timing import against, in_turns, ratio, run_driven

SIZE, LARGE = 10_000, 100_000
MOST_MEGABYTES = 200
FILES, COMMITS = 10_000, 50_000
# For the quick commands, which the noise of a machine moves most.
ROUNDS = 51
OTHERS = (
    "sync",
    "plan --all",
    "plan --with-drafts",
    "depend 9000 --on 8999",
    "done 9000",
    "lint",
    "draft --title balad --area shop --size S",
    "suggest 9001 --offline",
    "triage 9001 --offline",
    "doctor",
)


def table(*headings: str) -> Callable[[Iterable[object]], None]:
    """Print the head of a table, and give the function that prints a row."""

    def row(cells: Iterable[object]) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    print()
    row(headings)
    print("|---" * len(headings) + "|")
    return row


def hooks(folder: Path) -> None:
    clone, checker, gitlint = Clone(folder), peer("check-jsonschema"), peer("gitlint")
    (clone.folder / "issues").mkdir()
    names = [f"issues/{number}" for number in range(1, 1001)]
    for name, (draft, lines) in zip(names, drafts(len(names)), strict=True):
        (clone.folder / f"{name}.md").write_text(draft)
        (clone.folder / f"{name}.yaml").write_text(lines)
    (clone.folder / "message").write_text("Round totals to the cent\n\nThe PDF and the API gave different sums.\n")
    row = table("Ours", "Time, memory", "Peer", "Time, memory", "Ratio", "At most")
    schema = ("--schemafile", PROJECT / "schema/dsh-plan.schema.json")
    for title, some, most in (("`lint`, one draft", names[:1], 0.53), ("`lint`, 1,000 drafts", names, 0.3)):
        ours = clone.command(OURS, "lint", *(f"{name}.md" for name in some))
        theirs = clone.command(checker, *schema, *(f"{name}.yaml" for name in some))
        costs = in_turns([ours, theirs], ROUNDS if len(some) == 1 else 11)
        row([title, costs[0], "check-jsonschema", costs[1], *against(costs[0], costs[1], most)])
    ours = clone.command(OURS, "hook", "commit-msg", "message")
    costs = in_turns([ours, clone.command(gitlint, "--msg-filename", "message")], ROUNDS)
    row(["`hook commit-msg`", costs[0], "gitlint", costs[1], *against(costs[0], costs[1], 0.5)])


def peers(folder: Path) -> None:
    if not shutil.which("task"):
        sys.exit("Taskwarrior is not installed. On Debian: apt install taskwarrior")
    with Clone(folder / "plain").served("mixed", SIZE) as clone:
        clone.first_sync()
        clone.load_taskwarrior(SIZE)
        judged = clone.judged_copy(folder / "judged")
        quick = [clone.command(OURS, "next", "--offline"), clone.command(OURS, "sync")]
        next_, sync, task, pin, judged_pin = in_turns(
            [*quick, clone.command("task", "ready", "limit:1"), clone.pin, judged.pin], 11
        )
    row = table(f"Ours, {SIZE:,} issues", "Time, memory", "Peer", "Time, memory", "Ratio", "At most")
    for title, ours, name, theirs, most in (
        ("`next`", next_, "`task ready limit:1`", task, 0.15),
        ("`sync` with nothing changed", sync, "`task ready limit:1`", task, 0.3),
        ("`pin`, with its replan", pin, "`task ready limit:1`", task, 0.45),
        ("`pin` with every issue judged", judged_pin, "`pin` with none", pin, 2),
    ):
        row([title, ours, name, theirs, *against(ours, theirs, most)])


def growth(folder: Path) -> None:
    row = table("Command", f"{SIZE:,} issues", f"{LARGE:,} issues", "Growth")
    with (
        Clone(folder / "small").served("mixed", SIZE) as small,
        Clone(folder / "large").served("mixed", LARGE) as large,
    ):
        costs = in_turns([small.first_sync, large.first_sync], 1, warm_up=False)
    row(["first `sync`", *costs, ratio(*costs[::-1])])
    costs = in_turns([small.pin, large.pin], 3, warm_up=False)
    row(["`pin`, with its replan", *costs, ratio(*costs[::-1])])
    costs = in_turns([clone.command(OURS, "next", "--offline") for clone in (small, large)], ROUNDS)
    row(["`next`", *costs, ratio(*costs[::-1])])
    costs = in_turns([clone.command(OURS, "groom", "--offline") for clone in (small, large)], 3, warm_up=False)
    row(["`groom`", *costs, ratio(*costs[::-1])])


def shapes(folder: Path) -> None:
    commands = (
        "next",
        "plan --json",
        "why 5000",
        "ready --disjoint",
        "graph",
        "similar balad",
        "groom",
        "start --no-branch",
    )
    backlogs = {
        "10,000 mixed": ("mixed", SIZE),
        "10,000 long": ("long", SIZE),
        "a chain of 20,000": ("chain", 20_000),
        "5,000 on one file": ("file", 5000),
    }
    columns = []
    for shape, size in backlogs.values():
        with Clone(folder / shape).served(shape, size) as clone:
            first = clone.first_sync()
        columns.append([first, clone.pin(), *(clone.run(OURS, *words.split(), "--offline") for words in commands)])
    row = table("Command", *backlogs)
    for title, *costs in zip(("sync", "pin", *commands), *columns, strict=True):
        row([f"`{title}`", *costs])
    mixed, long = columns[:2]
    row = table("Ours", "Against", "Ratio", "At most")
    row(["first `sync` of long issues", "that of mixed ones", *against(long[0], mixed[0], 3)])
    peak = max(cost.megabytes for cost in (*mixed, *long))
    print(f"\nThe highest peak at {SIZE:,} issues is {peak:.0f} MB, and at most {MOST_MEGABYTES} MB are allowed.")


def code(folder: Path) -> None:
    show = (OURS, "show", "9001", "--offline")
    row = table("Clone", "First `show`", "Index", "`show`", "`next`", "Ratio", "`show` after a commit")
    for files, commits in ((FILES // 10, COMMITS // 10), (FILES // 2, COMMITS // 2), (FILES, COMMITS)):
        with Clone(folder / str(files)).served("mixed", SIZE) as clone:
            clone.first_sync()
        clone.load_history(files, commits)
        clone.run(OURS, "next", "--offline")
        first = clone.run(*show)
        size = next(clone.store.rglob("*.code")).stat().st_size
        costs = in_turns([clone.command(*show), clone.command(OURS, "next", "--offline")], 11)
        next(clone.folder.rglob("*.py")).write_text("def changed(): ...\n")
        clone.run("git", "commit", "--all", "--message", "Change a file")
        name = f"{files:,} files, {commits:,} commits"
        row([name, first, f"{size / 1e6:.0f} MB", *costs, ratio(*costs), clone.run(*show)])


def others(folder: Path) -> None:
    with Clone(folder).served("mixed", SIZE) as clone:
        clone.first_sync()
        clone.run(OURS, "config", "set", "notify.channel", "none")
        (clone.folder / "a.issue.md").write_text(next(drafts(1))[0])
        row = table(f"On {SIZE:,} issues", "Time, memory")
        for words in OTHERS:
            row([f"`{words}`", clone.run(OURS, *words.split())])
        row = table("Command", "Step", "Time", "Reply", "Peak memory")
        for words, drive in DRIVERS.items():
            steps, peak = run_driven([OURS, *words.split()], clone.folder, clone.variables, drive)
            for at, (step, seconds, size) in enumerate(steps):
                name, memory = ("", "") if at else (f"`{words.split()[0]}`", f"{peak:.0f} MB")
                row([name, step, f"{seconds:.1f} s", f"{size / 1000:,.1f} KB", memory])


def main() -> None:
    parts = {part.__name__: part for part in (hooks, peers, growth, shapes, code, others)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


main()
