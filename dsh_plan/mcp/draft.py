"""`issue_draft`."""

from __future__ import annotations

from dsh_plan.code.search import FileSearch
from dsh_plan.drafts.new import new_draft
from dsh_plan.drafts.records import Draft
from dsh_plan.drafts.surroundings import look_around
from dsh_plan.lint.pipeline import lint_new
from dsh_plan.mcp.rows import NOTICE, Rows, one_line
from dsh_plan.mcp.tool import SYNC_SECONDS, Target, Tool
from dsh_plan.model import Json
from dsh_plan.plan.records import PlanWarning
from dsh_plan.schemas import schema

_BLOCK = schema("block")
_MOST_AREAS, _MOST_WARNINGS, _LONGEST_PATH = 40, 20, 300
# Some hosts refuse a tool whose schema has these. The block's own check still applies them, in better words.
_LEFT_OUT = ("$comment", "allOf", "if", "then", "examples", "uniqueItems")


def _plain(rules: Json) -> Json:
    return {key: _plain(value) if key == "items" else value for key, value in rules.items() if key not in _LEFT_OUT}


def _draft(target: Target, arguments: Json) -> Json:
    around, rows = look_around(target.repo, target.folder), Rows()
    values = {key: value for key, value in arguments.items() if key in _BLOCK["properties"]}
    files = FileSearch(around.repo, around.folder, patience=SYNC_SECONDS)
    draft = new_draft(arguments["title"], arguments.get("body", ""), values, around, files)
    warnings = [PlanWarning("ignored-setting", message) for message in around.settings.warnings]
    if fault := around.search.fault:
        warnings.append(PlanWarning("damaged-store", str(fault)))
    findings = lint_new(draft.file_text(Draft()), around)
    warnings += [PlanWarning(finding.rule, finding.message) for finding in findings]
    return {
        "notice": f"{NOTICE} So are knownAreas.",
        "title": draft.title,
        "body": draft.body,
        "block": draft.block.to_json(),
        "knownAreas": [],
        **Rows(_MOST_AREAS).some_of("knownAreas", draft.known_areas, lambda area: one_line(area, rows.characters)),
        "newAreas": list(draft.new_areas),
        "similar": [
            {"issue": match.issue, "untrustedTitle": one_line(match.title, rows.characters), "score": match.score}
            for match in draft.similar
        ],
        "closed": [
            {
                "issue": one.issue,
                "untrustedTitle": one_line(one.title, rows.characters),
                "score": one.score,
                "ending": one.ending,
            }
            for one in draft.closed
        ],
        "likelyFiles": [
            {"path": one_line(one.path, _LONGEST_PATH), "untrustedReason": one_line(one.reason, rows.characters)}
            for one in draft.likely_files
        ],
        **Rows(_MOST_WARNINGS, _LONGEST_PATH).warnings(warnings),
    }


TOOL = Tool(
    name="issue_draft",
    title="Draft an issue",
    description=(
        "Make an issue's body that ends in a valid dsh-plan block, and name similar open and closed issues, the areas "
        "in use and likely files, which are guesses. It files nothing: pass the title and the body to `gh issue "
        "create`. It compares with the issues that issue_plan_read last synced."
    ),
    arguments={
        "title": {"type": "string", "description": "one line that names the outcome"},
        "body": {"type": "string", "description": "the Markdown above the block; any block in it is replaced"},
        **{key: _plain(rules) for key, rules in _BLOCK["properties"].items()},
    },
    required=("title", *(key for key in _BLOCK["required"] if "const" not in _BLOCK["properties"][key])),
    self_checked=tuple(_BLOCK["properties"]),
    read_only=True,
    asks_github=False,
    run=_draft,
)
