from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from dsh_plan.block.given import checked_value
from dsh_plan.cli.console import ProgressBar, complain, show_document, stderr, stdout
from dsh_plan.cli.options import idle_offline_option, json_option, repo_option
from dsh_plan.cli.views.writing import AREAS_SHOWN, show_advice, show_notices
from dsh_plan.code.search import FileSearch
from dsh_plan.drafts.front_matter import with_fields
from dsh_plan.drafts.new import checked_target, checked_title, new_draft, read_source, save_draft
from dsh_plan.drafts.surroundings import look_around
from dsh_plan.errors import BlockError
from dsh_plan.model import Json
from dsh_plan.schemas import schema
from dsh_plan.text.wording import listed

_FLAGS = {"title": "--title", "areas": "--area", "size": "--size"}


def _about(key: str) -> str:
    words = str(schema("block")["properties"][key]["description"])
    return words[0].upper() + words[1:]


class _ListsOfValues(click.Command):
    """Reads `--file a b` as `--file a --file b`, which is what a shell's glob gives."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (one for one in self.params if isinstance(one, click.Option) and not one.is_flag)
        repeats = {flag: option.multiple for option in options for flag in option.opts}
        words: list[str] = []
        flag, is_value = "", False
        for word in args:
            if is_value:
                is_value = False
            elif word.startswith("-"):
                flag, is_value = word.partition("=")[0], word in repeats
            elif repeats.get(flag):
                words.append(flag)
            words.append(word)
        return super().parse_args(ctx, words)


@click.command("draft", cls=_ListsOfValues)
@click.option("--title", metavar="TEXT", help="The issue's title.")
@click.option("--area", "areas", metavar="WORD...", multiple=True, help=f"{_about('areas')}.")
@click.option("--size", metavar="SIZE", help=f"{_about('size')}.")
@click.option("--file", "files", metavar="PATH...", multiple=True, help=f"{_about('files')}.")
@click.option("--depends-on", "dependsOn", metavar="N...", multiple=True, help=f"{_about('dependsOn')}.")
@click.option("--acceptance", metavar="TEXT", help=f"{_about('acceptance')}.")
@click.option("--after", metavar="DRAFT...", multiple=True, help="Drafts to file first, which this one waits for.")
@click.option("--label", "labels", metavar="NAME...", multiple=True, help="Labels for publish to set.")
@click.option("--milestone", metavar="NAME", help="A milestone for publish to set.")
@click.option("--body-file", metavar="FILE", help="The text, or a draft to revise; - is stdin.")
@click.option("-o", "--output", metavar="FILE", help="Write a draft file, with the title in its front matter.")
@click.option("--force", is_flag=True, help="Let -o replace a file.")
@repo_option
@json_option
@idle_offline_option
def command(
    title: str | None,
    after: tuple[str, ...],
    labels: tuple[str, ...],
    milestone: str | None,
    body_file: str | None,
    output: str | None,
    force: bool,
    repo: str | None,
    as_json: bool,
    **values: Any,
) -> None:
    """Write an issue's body, ending in a valid block.

    It needs a title, an area and a size, and asks for them on a terminal. It warns of new areas and similar
    issues, and uses no network.
    """
    if "" in (output, body_file):
        raise click.UsageError("A FILE is empty. Name one, or give - for the standard stream.")
    target = checked_target(output, force) if output and output != "-" else None
    source = read_source(body_file, sys.stdin.buffer if body_file == "-" and sys.stdin else None)
    source = with_fields(source, labels, milestone)
    surroundings = look_around(repo, Path.cwd())
    vocabulary = [one.area for one in surroundings.vocabulary()]
    values["files"] = [surroundings.from_root(path) for path in values["files"]]
    values["dependsOn"] = [surroundings.as_number(name) for name in values["dependsOn"]]
    values = _completed({"title": title or source.title, **values}, vocabulary, may_ask=body_file != "-")
    title, after = values.pop("title"), after or source.after
    bar = ProgressBar(stderr())
    files = FileSearch(surroundings.repo, surroundings.folder, bar)
    try:
        draft = new_draft(title, source.body, values, surroundings, files, after)
    finally:
        bar.clear()
    if target:
        save_draft(target, draft, source, force)
    if as_json:
        fields = {"labels": list(source.labels), "milestone": source.milestone}
        stdout().json(draft.to_json() | {key: value for key, value in fields.items() if value})
    elif target:
        stderr().line(f"Wrote {target}.")
    else:
        # A body alone has no place for these.
        show_document(draft.file_text(source) if draft.after or labels or milestone or output else draft.body)
    show_notices(surroundings)
    for warning in draft.losses(source):
        complain("warning", warning)
    if not as_json:
        show_advice(draft)


def _completed(values: Json, vocabulary: Sequence[str], may_ask: bool) -> Json:
    missing = [key for key in _FLAGS if not values[key]]
    if missing and not (may_ask and sys.stdin and sys.stdin.isatty()):
        example = '--title "Renew tokens" --area auth --size S'
        raise click.UsageError(f"Give {listed([_FLAGS[key] for key in missing])}, as in: {example}")
    # A bad flag is reported before the questions, so that no answer is typed in vain.
    checks = {key: checked_title if key == "title" else partial(checked_value, key) for key in values}
    for key in values if missing else ():
        if key not in missing:
            checks[key](values[key])
    for key in missing:
        if key == "areas" and vocabulary:
            stderr().line(f"Areas in use: {listed(vocabulary, most=AREAS_SHOWN)}.")
        about = schema("block")["properties"].get(key)
        values[key] = _ask(key.capitalize() + (f", {about['description']}" if about else ""), checks[key])
    return values


def _ask(question: str, check: Callable[[str], object]) -> object:
    while True:
        stderr().write(f"{question}: ")
        if not (answer := sys.stdin.readline()):
            stderr().line()
            raise click.Abort
        try:
            if value := check(answer):
                return value
        except BlockError as error:
            complain("error", str(error))
