"""Fuzz one parser with atheris.

    pip install atheris
    python -m fuzz.mutate block -max_total_time=120

The names are those in `fuzz/parsers.py`, and later arguments go to libFuzzer. An input that fails is saved in the
folder that the first line of output names. Give that file as an argument to run it again, and make a test of it.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dsh_plan"]):
    from fuzz.parsers import PARSERS

# Coverage does not see into a regular expression, so the fuzzer would not find these by itself.
WORDS = (
    *("<!--", "-->", "<!-- dsh-plan\n", "```", "~~~", "<pre>", "<del>", "\n> ", "\n- ", "\n1. ", "\n  ", "\n## "),
    *("\n---\n", "\n| a | b |\n|-|-|\n", "[ ] ", "[a](b)", "**", "\r\n", "\t", "\ufeff", "\u3000", "\u2028", "\x85"),
    *("：", "、", "＃", "１", "²", "İ", "ß", "“", "”", "「", "」", "の", "待ち", "依赖", "\\u00e9", "&#35;"),
    *("&a ", "*a", "!!", "? ", "{a,b}", "../", "\\", "ssh://", "git@", ".git", "\n# ", "~~", "\n===\n"),
    *("#12", "#3-#5", "GH-4", "a/b#5", "https://github.com/acme/shop/issues/6", "closes ", "blocked by ", "not "),
    *("depends on ", " after ", " and ", " or ", " until it is merged", "files: ", "dependsOn: ", "batch:", "null"),
)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"Name a parser: {', '.join(PARSERS)}.")
    parse, start = PARSERS[sys.argv[1]]
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{sys.argv[1]}-"))
    print(folder, flush=True)
    (folder / "start").write_bytes(start.encode())
    spelled = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in spelled))
    options = [f"-seed_inputs={folder}/start", f"-dict={folder}/words", f"-artifact_prefix={folder}/"]
    arguments = [sys.argv[0], *options, "-max_len=600", "-timeout=10", "-print_final_stats=1", *sys.argv[2:]]
    atheris.Setup(arguments, lambda data: parse(data.decode(errors="ignore")))
    atheris.Fuzz()


main()
