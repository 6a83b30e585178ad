"""A triage record, in three lines."""

from __future__ import annotations

from dsh_plan.cli.console import Console, Span
from dsh_plan.model import Json

_WHY_NO_MODEL = {
    "not_allowed": "allowExternalJudgment does not allow a model",
    "no_api_key": "no model or key is set",
    "timeout": "the model did not answer",
    "bad_json": "the model's answer was unusable",
    "offline": "the model was not asked",
}


def show_record(console: Console, record: Json) -> None:
    console.line("tier: ", Span(record["tier"], "bold"))
    console.line("source: ", record["source"], Span(_aside(record), "dim"))
    before = record["previous_tier"]
    change = f"; was {before}" if before not in (None, record["tier"]) else ""
    console.line("uncertain: " if record["uncertain"] else "reason: ", record["reason"], change)


def _aside(record: Json) -> str:
    if code := record.get("fallback_reason"):
        return f" ({code}: {_WHY_NO_MODEL.get(code, 'the request failed')}, so this is a guess by plain rules)"
    return f" ({record['model']})" if "model" in record else ""
