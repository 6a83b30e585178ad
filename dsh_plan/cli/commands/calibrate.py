from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.cli.options import idle_offline_option, json_option, opened, repo_option
from dsh_plan.text.wording import listed, quoted


@click.group("calibrate")
def command() -> None:
    """See how other thresholds would have done on your corrections.

    It counts both kinds of error for each value. It uses no network and changes no setting.
    """


@command.command("judgments")
@repo_option
@json_option
@idle_offline_option
def judgments(repo: str | None, as_json: bool) -> None:
    """Try the planner's thresholds on answers from `feedback`."""
    from dsh_plan.calibrate.thresholds import replay_judgments
    from dsh_plan.cli.views.calibration import NO_JUDGMENTS, show_judgments

    with opened(repo) as workspace:
        replay = replay_judgments(workspace.corrected())
    if as_json:
        stdout().json(replay.to_json() | {"notes": [] if replay.sweeps else [NO_JUDGMENTS]})
    else:
        show_judgments(stdout(), replay)


@command.command("triage")
@click.option("--criteria", metavar="FILE", type=click.Path(path_type=Path), help="Replay these rules instead.")
@repo_option
@json_option
@idle_offline_option
def triage(criteria: Path | None, repo: str | None, as_json: bool) -> None:
    """Try triage's thresholds on tiers from `triage --set`."""
    from dsh_plan.calibrate.thresholds import replay_tiers
    from dsh_plan.cli.views.calibration import NO_TIERS, show_tiers
    from dsh_plan.triage.criteria import load_criteria

    rules = load_criteria(criteria)
    with opened(repo) as workspace:
        replay = replay_tiers(workspace.tiers().corrected, rules)
    if as_json:
        stdout().json(replay.to_json() | {"notes": [] if replay.groups or replay.skipped else [NO_TIERS]})
    else:
        show_tiers(stdout(), replay)


@command.command("search")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
@idle_offline_option
def search(file: Path, as_json: bool) -> None:
    """Try rules for "no good match" on cases from `similar --capture`.

    In FILE, first set each case's "relevant" to the issues that answer it, or to [].
    """
    from dsh_plan.calibrate.cases import MAX_CASES_BYTES
    from dsh_plan.calibrate.search import replay_search
    from dsh_plan.cli.views.calibration import NO_CASES, show_search
    from dsh_plan.disk import read_file
    from dsh_plan.triage.given import InputError

    if not file.exists():
        raise InputError(f"There is no {file}.", "`dsh-plan similar TEXT --capture FILE` starts a file of cases.")
    replay = replay_search(read_file(file, MAX_CASES_BYTES), str(file))
    if as_json:
        stdout().json(replay.to_json() | {"notes": [] if replay.rows else [NO_CASES]})
    else:
        show_search(stdout(), replay)
    if replay.repeated_ids:
        ids = listed([quoted(name) for name in replay.repeated_ids], most=5)
        complain("warning", f"Some cases share an id, and each of them is counted: {ids}.")
