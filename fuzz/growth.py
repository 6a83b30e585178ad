"""Time the parsers on 64 KiB and 256 KiB of hostile text. Linear time grows 4 times, and quadratic 16 times.

    python -m fuzz.growth [PARSER]...

It prints each parser's worst case, and every case that is slow or grows too fast. It exits 1 only if one
grows too fast, or never ends. Settings get 8 KiB and 32 KiB, as a larger file is refused unread. It needs Unix.
"""

from __future__ import annotations

import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator

from dsh_plan.settings.layers import MAX_FILE_BYTES
from fuzz.parsers import PARSERS

SIZES, USUAL_SIZE = {"settings": MAX_FILE_BYTES}, 256 * 1024
# Seconds of CPU time. Below `NOISE`, a ratio says nothing.
NOISE, SLOW, HOPELESS = 0.2, 3.0, 10.0
MOST_GROWTH = 8

RUNS = (
    *("<!--", "<!-- dsh-plan\n", "<!-- dsh-plan -->", "-->", "`", "`a``", "```\n", "#1, ", "closes #1 ", "*", "_", "~"),
    *("[", "[a](", "![", "(", "(a)", "{", "{a,", '"', "'", " 'a", " “", "\\", " ", "\t", "\n", " \n", "a", "1", "1."),
    *("- a\n", "- ", "> ", ">\n", "a\n", "a\n\n", "# a\n", "#", "a:\n", ":", "a: ", ",", "a, ", "a. ", "|a", "-", "/"),
    *("@", "a@", "<s>", "<img ", "https://", "の", "blocked ", "blocked by #1. ", "not ", "Files: a.b\n"),
    *("\u0301\u0316", "block\n", "# closes #1\n", "#1 (a) ", "[[[[[[[[[a]]]]]]]]],", "#\n", "a # b\n", "{a,b},"),
    *(
        "<a b='",
        '<a b="<a ',
        "<?",
        "<svg>",
        "[a]: b\n",
        "[a]: b '",
        "[a][",
        "[a](b (",
        "]",
        "[^a]: ",
        "a|b\n-|-\n",
        "\xa0",
    ),
    # The grammar's own words, as far before and after a reference as it looks.
    *(f"{word * 25}x blocked by #1 {word * 25}\n\n" for word in ("has to ", "an ", "still ", "not ", "blocked on ")),
    "需要" * 90 + "猫依赖#1\n\n",
    # A number that counts up stands for `N`, so that no cache or set makes the work small.
    *("## aN\n", "- aN\n", "aN: b\n", "aN.py ", "aN, ", "#N ", "needs: aN\n", "Done when: N\n"),
    "N{0,1,2,3,4,5,6,7,8,9}{0,1,2,3,4,5,6,7,8,9}" + "a" * 110 + ", ",
)
HEAD = "<!-- dsh-plan\nv: 1\nsize: S\n"
KEYS = (("areas: [a]\nfiles: ", ""), ("areas: [a]\nfiles: [", "]"), ("areas:\n", ""))
# Where a run stands: alone, in a value, or before what a parser looks for. A `short` one fits a block's 16 KiB.
PLACES = {
    "block": ["{run}\n{start}", "{start}{run}", *(f"{HEAD}{key}{{short}}x{end}\n-->" for key, end in KEYS)],
    "front-matter": ["---\nlabels: {run}x\n---\n# a", "---\ntitle: {run}x\n---\n", "# a{run}x"],
    "requirements": ["{start}{run}x", "## a\n\n## b{run}x", "## a\n\nDepends on: {run}x"],
    "settings": ["{run}x", "{start}{run}x", "{start}[{run}x]"],
    "prose": ["{start}{run}x", "Blocked by #1 {run}x"],
}
USUAL_PLACES = ["{run}x", "{start}{run}x"]


def repeated(run: str, size: int) -> str:
    times = size // len(run.replace("N", "10000").encode())
    return "".join(run.replace("N", str(10000 + at)) for at in range(times)) if "N" in run else run * times


def cases(name: str) -> Iterator[tuple[str, Callable[[int], str]]]:
    for place in PLACES.get(name, USUAL_PLACES):
        for run in RUNS:

            def text(size: int, place: str = place, run: str = run) -> str:
                return place.format(start=PARSERS[name][1], run=repeated(run, size), short=repeated(run, size // 17))

            yield f"{run!a} in {place!a}", text


def seconds(parse: Callable[[str], None], text: str, patience: float) -> float:
    gc.collect()
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, patience)
    try:
        parse(text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began


def give_up(*_: object) -> None:
    raise TimeoutError


def timed(parse: Callable[[str], None], text: Callable[[int], str], size: int) -> tuple[float, float]:
    """The large text gets as long as linear growth could need, however slow the machine."""
    small = seconds(parse, text(size // 4), HOPELESS)
    return small, seconds(parse, text(size), max(SLOW, MOST_GROWTH * small)) if small < HOPELESS else float("inf")


def is_linear(small: float, large: float) -> bool:
    return large < max(NOISE, MOST_GROWTH * small)


def measure(name: str) -> bool:
    parse, start = PARSERS[name]
    parse(start)
    worst, is_fine, size = (0.0, ""), True, SIZES.get(name, USUAL_SIZE)
    for label, text in cases(name):
        small, large = timed(parse, text, size)
        if not is_linear(small, large) and small < HOPELESS:
            # A busy machine can spoil one timing.
            small, large = timed(parse, text, size)
        row = f"{name}: {small:.2f} s, then {large:.2f} s, for {label}"
        # The large text may be past a limit, and refused.
        worst = max(worst, (max(small, large), row))
        if not is_linear(small, large):
            is_fine = False
            print("BAD  ", row, flush=True)
        elif large > SLOW:
            print("slow ", row, flush=True)
    print("worst", worst[1], flush=True)
    return is_fine


def main() -> None:
    names = sys.argv[1:] or list(PARSERS)
    if unknown := set(names) - PARSERS.keys():
        sys.exit(f"There is no parser {min(unknown)}. Name any of {', '.join(PARSERS)}.")
    signal.signal(signal.SIGPROF, give_up)
    # The modules would otherwise take up most of each collection.
    gc.freeze()
    sys.exit(not all(list(map(measure, names))))


main()
