"""A made-up clone, as a stream for `git fast-import`. The same size always gives the same history."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from random import Random

from benchmarks.backlog import words

_FUNCTIONS = 20
_FIRST_DAY = 1_500_000_000


def _function(rng: Random) -> str:
    one = words(rng, 24).split()
    head = f"def {one[0]}_{one[1]}({one[2]}, {one[3]}):\n    # {' '.join(one[4:14])}\n"
    return head + f"    {one[14]} = {one[15]}.{one[16]}_{one[17]}({one[2]})\n    return {' + '.join(one[18:])}\n\n\n"


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"


def stream(files: int, commits: int) -> Iterator[str]:
    """The first commit adds every file, of about 5 KB. Each later one rewrites a function in one to three of them."""
    rng = Random(files)
    folders = ["app/" + words(rng, 2).replace(" ", "/") + str(number) for number in range(files // 20)]
    paths = [f"{rng.choice(folders)}/{words(rng, 2).replace(' ', '_')}{number}.py" for number in range(files)]
    code = {path: [_function(rng) for _ in range(_FUNCTIONS)] for path in paths}
    for number in range(commits):
        yield f"commit refs/heads/main\ncommitter B <b@b> {_FIRST_DAY + number * 3600} +0000\n"
        yield _data(f"{words(rng, 6)}\n\n{words(rng, 20)}.\n")
        for path in rng.sample(paths, rng.randint(1, 3)) if number else paths:
            code[path][rng.randrange(_FUNCTIONS)] = _function(rng)
            yield f"M 100644 inline {path}\n{_data(''.join(code[path]))}"


if __name__ == "__main__":
    sys.stdout.writelines(stream(*map(int, sys.argv[1:])))
