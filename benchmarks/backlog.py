"""Made-up backlogs. The same shape and size always give the same issues."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, product
from random import Random

_WORDS = ["".join(parts) for parts in product("bdfgklmnprst", "aeiou", "lmnrst", "aeiou", "dknx")]
# As in real text, a few words are very common and most are rare.
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


@dataclass(frozen=True)
class Task:
    number: int
    title: str
    body: str
    priority: str | None
    blockers: list[int]


def words(rng: Random, count: int) -> str:
    return " ".join(rng.choices(_WORDS, cum_weights=_WEIGHTS, k=count))


def block_lines(size: str, area: str, path: str, blockers: list[int]) -> str:
    """The inside of a block, which is YAML too."""
    return f"v: 1\nareas: [{area}]\nsize: {size}\nfiles: [{path}]\n" + (f"dependsOn: {blockers}\n" if blockers else "")


def drafts(count: int) -> Iterator[tuple[str, str]]:
    """Each draft, and the inside of its block. The blocks are canonical and use every key; a third follow a fence."""
    rng = Random(count)
    for number in range(1, count + 1):
        paths = f"app/part{number}.py, docs/{rng.choice(_WORDS[:20])}/*.md"
        lines = block_lines(rng.choice("SM"), rng.choice(_WORDS[:50]), paths, [number])
        lines += f"acceptance: {words(rng, 8)}\n"
        code = "```sh\nmake test\n```\n\n" if number % 3 == 0 else ""
        yield f"# {words(rng, 6)}\n\n{words(rng, 60)}.\n\n{code}<!-- dsh-plan\n{lines}-->\n", lines


def tasks(shape: str, count: int) -> Iterator[Task]:
    """`mixed`: 30% have one or two blockers, and half a block. `long`: the same, with ten paragraphs for one.

    `chain`: each waits for the last. `file`: all name one file.
    """
    rng = Random(count)
    for number in range(1, count + 1):
        blockers = [number - 1] if shape == "chain" and number > 1 else []
        if shape in ("mixed", "long") and number > 2 and rng.random() < 0.3:
            blockers = sorted(rng.sample(range(max(1, number - 300), number), rng.choice((1, 2))))
        body = "".join(words(rng, 60) + ".\n\n" for _ in range(10 if shape == "long" else 1))
        if shape == "file" or rng.random() < 0.5:
            path = "app/main.py" if shape == "file" else f"app/part{rng.randrange(count // 4)}.py"
            body += f"<!-- dsh-plan\n{block_lines(rng.choice('SSML'), rng.choice(_WORDS[:50]), path, blockers)}-->\n"
        elif blockers:
            body += "Blocked by " + " and ".join(f"#{blocker}" for blocker in blockers) + ".\n"
        yield Task(number, words(rng, 6), body, rng.choice(("P1", "P3", None, None, None, None)), blockers)
